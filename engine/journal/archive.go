package journal

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"

	"cce/engine/chat"
	"cce/engine/journal/internal/checksums"
	"cce/engine/recent"
	"cce/engine/result"
)

// Archives keeps the sessions' folders and their records.
type Archives struct {
	journal *Journal
	sums    *checksums.List
	disk    *folder
	reader  *fileReader
	writer  *Checksums
	frames  *Frames
	recent  *recent.Cache[*recentArchive]
}

const (
	archiveDir = "archive"
	seenFile   = "seen.jsonl"
)

// Record is one line of a session's seen.jsonl.
type Record struct {
	Event   string    `json:"event"`
	At      chat.Time `json:"at"`
	Session string    `json:"session,omitempty"`
	Origin
	// File names the generation that the record is about.
	File string `json:"file,omitempty"`
	Frame
	Title string `json:"title,omitempty"`
	// Order is At, or later if the clock went back: it grows with each record of a source. It is stored only where it cannot be worked out.
	Order chat.Time `json:"order,omitzero"`
	// Revision grows whenever something is removed from the stored text.
	Revision int `json:"revision,omitzero"`
	// Thin is set on a first frame that is stored without some of its text. Like End, it holds in this journal alone.
	Thin *Thin `json:"thin,omitzero"`
	// Was names the file that a thinned generation had before.
	Was string `json:"was,omitempty"`
}

// The events of seen.jsonl.
const (
	// FrameEvent adds a frame to a generation. It commits the frame's bytes.
	FrameEvent = "frame"
	// TitleEvent gives a title that is kept outside the session's files.
	TitleEvent = "title"
	// MovedEvent says that a file now belongs to another workspace.
	MovedEvent = "moved"
	// PrunedEvent says that a generation was removed, as a newer one covers it.
	PrunedEvent = "pruned"
	// ThinnedEvent gives a generation a new file, in which its first frame is stored anew with the same text.
	ThinnedEvent = "thinned"
	// ComparedEvent says that a generation stays whole, as it has too little in common with a later one.
	ComparedEvent = "compared"
)

// Origin is the file that something was read from.
type Origin struct {
	Path string `json:"path,omitempty"`
	// Machine is the id of the journal that read it, if not this one.
	Machine   string         `json:"machine,omitempty"`
	Workspace chat.Workspace `json:"workspace,omitzero"`
	// Agent is the id of the agent that wrote it, and Role its part in the session; see the chat.Role constants.
	Agent string `json:"agent,omitempty"`
	Role  string `json:"role,omitempty"`
	// Imported means that the user brought the file; it was not being watched.
	Imported bool `json:"imported,omitzero"`
	// Embedded means that the session is one value inside the file.
	Embedded bool `json:"embedded,omitzero"`
}

// Frame describes one zstd frame. Offsets and Hash describe the source as it
// was, before anything private was removed.
type Frame struct {
	From int64 `json:"from,omitzero"`
	To   int64 `json:"to,omitzero"`
	// Lines counts the source's lines up to To.
	Lines int `json:"lines,omitzero"`
	// Hash is the XXH64 of the source up to To.
	Hash string `json:"xxh64,omitempty"`
	// Appends means that the source is a log, which a later frame can continue.
	Appends bool `json:"appends,omitzero"`
	// Recoded means that the source had a byte order mark, so no frame continues it.
	Recoded bool `json:"recoded,omitzero"`
	// Private means that the source so far bears on how what follows is redacted.
	Private bool `json:"private,omitzero"`
	// Secret means that a redacted secret was taken out as it was read, so that earlier lines may have the start of it.
	Secret bool `json:"secret,omitzero"`
	// Size and ModTime, in Unix nanoseconds, are the source's when it was read.
	Size    int64 `json:"size,omitzero"`
	ModTime int64 `json:"mtime_ns,omitzero"`
	// End is the size of the generation's file with this frame in it.
	End int64 `json:"end,omitzero"`
	// SHA256 is that of the frame as stored.
	SHA256 string `json:"sha256,omitempty"`
}

// Generation is one version of one source file, in one or more frames.
type Generation struct {
	File string
	Origin
	Frames []Record
	// Doubtful means that a damaged record may have been about it. It is neither continued nor pruned.
	Doubtful bool
	// Moved is the order of the record that gave it a workspace other than its last frame's, if one did.
	Moved chat.Time
	// start is the offset of its first frame, and cut means that its last is cut short. They are set on a part of a damaged one.
	start int64
	cut   bool
	// base has what a thin one leaves out, and compared is the number of the one that it was found to differ from.
	base     *Generation
	compared int
}

// Last returns the generation's newest frame.
func (g Generation) Last() Record { return g.Frames[len(g.Frames)-1] }

func generationNumber(file string) int {
	digits, _, _ := strings.Cut(file, ".")
	number, err := strconv.Atoi(digits)
	if err != nil {
		return 0
	}
	return number
}

// SeenAt returns when a line of the source was first archived.
func (g Generation) SeenAt(line int) chat.Time {
	at := sort.Search(len(g.Frames), func(i int) bool { return g.Frames[i].Lines >= line })
	return g.Frames[min(at, len(g.Frames)-1)].At
}

// Archive is what one session's folder holds.
type Archive struct {
	Folder  string
	Session string
	// Revision changes whenever the archive does.
	Revision int64
	// Generations lists those that are kept, oldest first.
	Generations []Generation
	// Titles lists the titles found outside the session's files, oldest first.
	Titles []Record
	Damage []result.Problem
	// hashes holds the source hash of every frame ever stored.
	hashes map[string]bool
	// pruned holds the files that are no longer needed.
	pruned map[string]bool
	// self is the journal's id, latest the order of each source's last record, and history the revision of every record.
	self    string
	latest  map[SourceID]chat.Time
	history map[RecordID]int
}

// Head returns the newest generation of a file on this machine.
func (a Archive) Head(path string) (Generation, bool) {
	for _, generation := range slices.Backward(a.Generations) {
		if generation.Path == path && generation.Machine == "" {
			return generation, true
		}
	}
	return Generation{}, false
}

// Holds reports whether content with this hash has ever been archived in a folder, unless only in generations that are damaged.
func (s *Archives) Holds(a Archive, hash string) bool {
	holders := slices.DeleteFunc(slices.Clone(a.Generations), func(g Generation) bool {
		return !slices.ContainsFunc(g.Frames, func(frame Record) bool { return frame.Hash == hash })
	})
	isSound := func(g Generation) bool { return s.frames.Inspect(a.Folder, g).Fault == nil }
	return hash != "" && a.hashes[hash] && (len(holders) == 0 || slices.ContainsFunc(holders, isSound))
}

// Title returns the latest outside title, or "".
func (a Archive) Title() string {
	var latest Record
	for _, title := range a.Titles {
		byTime := cmp.Or(cmp.Compare(title.ModTime, latest.ModTime), cmp.Compare(title.order(), latest.order()))
		if cmp.Or(byTime, cmp.Compare(title.Title, latest.Title)) > 0 {
			latest = title
		}
	}
	return latest.Title
}

func seenOf(folder string) string { return path.Join(archiveDir, folder, seenFile) }

// Get reads the records of one folder. A missing folder is an empty archive.
// If the records are damaged, it goes by the frames that are there.
func (s *Archives) Get(folder string) (Archive, error) {
	if archive, ok := s.getRecent(folder); ok {
		return archive, nil
	}
	archive := Archive{
		Folder: folder, Revision: s.Revision(folder), hashes: map[string]bool{}, pruned: map[string]bool{},
		self: s.journal.ID(), latest: map[SourceID]chat.Time{}, history: map[RecordID]int{},
	}
	var records []Record
	file, err := s.reader.load(seenOf(folder))
	if err == nil {
		err = scanLines(s.journal, file, func(record Record) {
			records = append(records, archive.apply(record))
		}, func(damage result.Problem) { archive.Damage = append(archive.Damage, damage) })
	}
	if len(archive.Damage) == 0 {
		archive.Damage = s.reader.lossOf(file)
	}
	if err == nil && !file.exists && file.condition == sound && s.hasFrames(folder) && s.disk.stamp(file.name) == "" {
		archive.Damage = s.reader.damageOf(file.name, fs.ErrNotExist)
	}
	if err == nil && len(archive.Damage) > 0 {
		archive.Revision, archive.hashes, archive.history = s.DamagedRevision(folder), map[string]bool{}, map[RecordID]int{}
		err = s.salvage(&archive, append(records, archive.frameRecords()...))
		for _, record := range append(archive.frameRecords(), archive.Titles...) {
			archive.hashes[record.Hash], archive.history[archive.IDOf(record)] = true, record.Revision
		}
	}
	if err == nil && len(archive.Damage) == 0 {
		s.remember(archive, file)
	}
	archive.sortCopies()
	archive.linkBases()
	return archive, err
}

func (s *Archives) hasFrames(folder string) bool {
	files, _ := s.generationFiles(folder) // a folder that cannot be listed has none to offer
	return len(files) > 0
}

// apply returns the record with its order.
func (a *Archive) apply(record Record) Record {
	if record.Event != PrunedEvent && record.Event != ThinnedEvent && record.Event != ComparedEvent {
		a.place(&record)
	}
	if a.Session == "" {
		a.Session = record.Session
	}
	at := len(a.Generations) - 1
	for at >= 0 && a.Generations[at].File != cmp.Or(record.Was, record.File) {
		at--
	}
	switch {
	case record.Event == TitleEvent:
		a.Titles = append(a.Titles, record)
	case record.Event == FrameEvent && at < 0 && record.File == path.Base(record.File):
		a.hashes[record.Hash] = true
		a.Generations = append(a.Generations,
			Generation{File: record.File, Origin: record.Origin, Frames: []Record{record}, Doubtful: record.From > 0})
	case record.Event == PrunedEvent:
		a.pruned[record.File] = true
		if at >= 0 {
			a.Generations = slices.Delete(a.Generations, at, at+1)
		}
	case record.Event == ThinnedEvent && record.File == path.Base(record.File):
		a.pruned[record.Was], a.pruned[record.File] = true, false
		if at >= 0 {
			a.Generations[at].restate(record)
		}
	case at < 0:
	case record.Event == ComparedEvent && record.Thin != nil:
		a.Generations[at].compared = record.Thin.Base
	case record.Event == FrameEvent:
		a.hashes[record.Hash] = true
		a.Generations[at].Origin, a.Generations[at].Frames = record.Origin, append(a.Generations[at].Frames, record)
		a.Generations[at].Moved = 0
	case record.Event == MovedEvent:
		a.Generations[at].Workspace, a.Generations[at].Moved = record.Workspace, record.order()
	}
	return record
}

// ArchivePath returns a folder's path from the top of the journal.
func ArchivePath(folder string) string { return path.Join(archiveDir, folder) }

// Folders lists the folders that the archive has, or should have.
func (s *Archives) Folders() ([]string, error) {
	names, err := s.reader.names(archiveDir)
	return slices.DeleteFunc(names, func(name string) bool {
		info, err := os.Stat(s.journal.Path(archiveDir, name))
		return err == nil && !info.IsDir()
	}), err
}

// Prune removes generations that a newer one covers. A damaged one is kept in lost+found.
// Those that were thinned against them are thinned against the newest of their file.
func (s *Archives) Prune(folder string, generations []Generation, now chat.Time) (err error) {
	archive, err := s.Get(folder)
	if err != nil {
		return err
	}
	t := s.frames.newThinning(archive, now)
	defer func() { err = errors.Join(err, t.discard()) }()
	goes := func(number int) bool {
		return slices.ContainsFunc(generations, func(g Generation) bool { return g.Number() == number })
	}
	left := slices.DeleteFunc(slices.Clone(archive.Generations), func(g Generation) bool { return goes(g.Number()) })
	for i, generation := range left {
		if generation.IsThin() && (generation.base == nil || goes(generation.base.Number())) {
			if err := t.rebase(generation, newestOf(left[i+1:], generation)); err != nil {
				return err
			}
		}
	}
	for _, generation := range generations {
		t.records, t.unused = append(t.records, Record{Event: PrunedEvent, At: now, File: generation.File}), append(t.unused, generation.File)
		if !s.frames.Intact(folder, generation) {
			err = s.frames.keepGeneration(folder, generation)
		}
		if err = errors.Join(err, s.journal.Cache.dropReading(folder, generation)); err != nil {
			return err
		}
	}
	return t.commit(nil)
}

// newestOf returns the last of some generations that is a version of another's file, or nil.
func newestOf(generations []Generation, of Generation) *Generation {
	for _, generation := range slices.Backward(generations) {
		if generation.SameFile(of) && !generation.Doubtful {
			return &generation
		}
	}
	return nil
}

// SameFile reports whether two generations of an archive are versions of one file.
func (g Generation) SameFile(other Generation) bool {
	return g.Path == other.Path && g.Machine == other.Machine
}

package journal

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"slices"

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

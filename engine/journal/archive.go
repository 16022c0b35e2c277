package journal

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"cce/engine/chat"
)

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
)

// Origin is the file that something was read from.
type Origin struct {
	Path string `json:"path,omitempty"`
	// Machine is the id of the journal that read it, if not this one.
	Machine   string         `json:"machine,omitempty"`
	Workspace chat.Workspace `json:"workspace,omitzero"`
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
	at, _ := slices.BinarySearchFunc(g.Frames, line, func(frame Record, line int) int { return frame.Lines - line })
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
	Damage []Damage
	// hashes holds the source hash of every frame ever stored.
	hashes map[string]bool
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

// Has reports whether content with this hash has ever been archived here.
func (a Archive) Has(hash string) bool { return a.hashes[hash] }

// Title returns the latest outside title, or "".
func (a Archive) Title() string {
	var latest Record
	for _, title := range a.Titles {
		if title.ModTime >= latest.ModTime {
			latest = title
		}
	}
	return latest.Title
}

// Archive reads the records of one folder. A missing folder is an empty archive.
func (j *Journal) Archive(folder string) (Archive, error) {
	archive := Archive{Folder: folder, Revision: j.revision(folder), hashes: map[string]bool{}}
	err := scanLines(j, path.Join(archiveDir, folder, seenFile), archive.apply, func(damage Damage) {
		archive.Damage = append(archive.Damage, damage)
		for i := range archive.Generations {
			archive.Generations[i].Doubtful = true
		}
	})
	return archive, err
}

func (a *Archive) apply(record Record) {
	if a.Session == "" {
		a.Session = record.Session
	}
	at := len(a.Generations) - 1
	for at >= 0 && a.Generations[at].File != record.File {
		at--
	}
	switch {
	case record.Event == TitleEvent:
		a.Titles = append(a.Titles, record)
	case record.Event == FrameEvent && at < 0 && record.File == path.Base(record.File):
		a.hashes[record.Hash] = true
		a.add(Generation{File: record.File, Origin: record.Origin, Frames: []Record{record}, Doubtful: record.From > 0})
	case at < 0:
	case record.Event == FrameEvent:
		a.hashes[record.Hash] = true
		a.Generations[at].Origin, a.Generations[at].Frames = record.Origin, append(a.Generations[at].Frames, record)
	case record.Event == MovedEvent:
		a.Generations[at].Workspace = record.Workspace
	case record.Event == PrunedEvent:
		a.Generations = slices.Delete(a.Generations, at, at+1)
	}
}

// add puts a generation last, unless it is from an older copy of another journal than one imported before.
func (a *Archive) add(generation Generation) {
	at := slices.IndexFunc(a.Generations, func(other Generation) bool {
		return generation.Machine != "" && other.SameFile(generation) && other.Last().At > generation.Last().At
	})
	if at < 0 {
		at = len(a.Generations)
	}
	a.Generations = slices.Insert(a.Generations, at, generation)
}

func (j *Journal) revision(folder string) int64 {
	// Only a stat, so it need not pay for the root's walk of the path.
	info, err := os.Stat(j.Path(archiveDir, folder, seenFile))
	if err != nil {
		return 0
	}
	return info.Size()
}

// Revisions returns the revision of every archive, by folder.
func (j *Journal) Revisions() (map[string]int64, error) {
	entries, err := j.list(archiveDir)
	revisions := make(map[string]int64, len(entries))
	for _, entry := range entries {
		if revision := j.revision(entry.Name()); revision > 0 {
			revisions[entry.Name()] = revision
		}
	}
	return revisions, err
}

// ArchivePath returns a folder's path from the top of the journal.
func ArchivePath(folder string) string { return path.Join(archiveDir, folder) }

// RemoveArchive deletes a session's folder for good.
func (j *Journal) RemoveArchive(folder string) error {
	if _, err := j.root.Stat(ArchivePath(folder)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := j.root.RemoveAll(ArchivePath(folder)); err != nil {
		return err
	}
	return j.syncFoldersOf([]string{ArchivePath(folder)})
}

// Prune removes generations that a newer one covers.
func (j *Journal) Prune(folder string, generations []Generation, now chat.Time) error {
	records := make([]Record, len(generations))
	for i, generation := range generations {
		records[i] = Record{Event: PrunedEvent, At: now, File: generation.File}
	}
	err := appendLines(j, path.Join(archiveDir, folder, seenFile), records)
	for _, generation := range generations {
		if err == nil {
			err = j.root.RemoveAll(path.Join(archiveDir, folder, generation.File))
		}
	}
	return err
}

// HasArchive reports whether anything is stored in a folder.
func (j *Journal) HasArchive(folder string) bool { return j.revision(folder) > 0 }

// SameFile reports whether two generations of an archive are versions of one file.
func (g Generation) SameFile(other Generation) bool {
	return g.Path == other.Path && g.Machine == other.Machine
}

package journal

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"cce/engine/chat"
)

// Entry is something to add to a session's archive.
type Entry struct {
	Record
	// Staged holds the bytes of a FrameEvent. If the record names a File, they
	// continue that generation; otherwise they start a new one.
	Staged *Staged
	// After is the hash at the head of the file's archive when the source was
	// read, or "" if there was none. It is checked for watched files only.
	After string
	// Stale is set by Commit if the entry was not stored, as when another writer got
	// there first. Again is then set too, unless the archive is known to have its bytes.
	Stale, Again bool
	// run is set if Staged holds several frames, of which the record is the first.
	run *Run
}

// Commit stores entries, and fills in the File of each new generation. Bytes are
// made durable before the records that commit them, so a crash leaves at most an
// uncommitted tail, which the next writer cuts off.
func (s *Frames) Commit(entries []*Entry) error {
	entries, err := s.redactEntries(entries)
	if err != nil {
		return fmt.Errorf("read the redactions: %w", err)
	}
	byFolder := map[string][]*Entry{}
	for _, entry := range entries {
		folder := chat.FileName(entry.Session)
		byFolder[folder] = append(byFolder[folder], entry)
	}
	folders := slices.Sorted(maps.Keys(byFolder))
	err = inParallel(folders, func(folder string) error { return s.storeFrames(folder, byFolder[folder]) })
	if err != nil {
		return fmt.Errorf("write the archive: %w", err)
	}
	var created []string
	for _, folder := range folders {
		if slices.ContainsFunc(byFolder[folder], func(entry *Entry) bool { return entry.From == 0 }) {
			created = append(created, seenOf(folder))
		}
	}
	if err = s.disk.syncFoldersOf(created); err == nil {
		edits := map[string]edit{}
		for _, folder := range folders {
			var records []Record
			for _, entry := range byFolder[folder] {
				if !entry.Stale {
					records = append(records, entry.records()...)
				}
			}
			if len(records) > 0 {
				edits[seenOf(folder)] = appending(records)
			}
		}
		err = s.writer.update(edits)
	}
	if err != nil {
		return fmt.Errorf("write the archive: %w", err)
	}
	return nil
}

func (s *Frames) storeFrames(folder string, entries []*Entry) error {
	dir := ArchivePath(folder)
	if err := s.root.MkdirAll(dir, folderMode); err != nil {
		return err
	}
	archive, err := s.archives.Get(folder)
	if err != nil {
		return err
	}
	// With this there, a first frame is known to be uncommitted rather than to have lost its record.
	if len(archive.Damage) == 0 {
		seen, err := s.root.OpenFile(seenOf(folder), os.O_RDONLY|os.O_CREATE, fileMode)
		if err != nil {
			return err
		}
		if err := seen.Close(); err != nil {
			return err
		}
	}
	number, err := s.lastNumber(archive)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Stale = s.outdates(archive, entry); entry.Stale {
			entry.Again = entry.run != nil || (!entry.Imported && !entry.Embedded)
			continue
		}
		switch {
		case entry.Staged == nil:
		case entry.File != "" && entry.run != nil:
			err = s.continueGeneration(dir, entry.run.base.Last().End, entry)
		case entry.File != "":
			head, _ := archive.Head(entry.Path)
			err = s.continueGeneration(dir, head.Last().End, entry)
		default:
			number++
			err = s.startGeneration(dir, number, entry)
		}
		if err != nil {
			return err
		}
		for _, record := range entry.records() {
			if !entry.Stale {
				archive.apply(record)
			}
		}
	}
	return nil
}

// lastNumber returns the highest number that a generation has had. A file that no record
// names is never overwritten: its record may be what is damaged.
func (s *Frames) lastNumber(archive Archive) (number int, err error) {
	files, err := s.archives.generationFiles(archive.Folder)
	for _, generation := range archive.Generations {
		files = append(files, generation.File)
	}
	for _, file := range slices.AppendSeq(files, maps.Keys(archive.pruned)) {
		number = max(number, generationNumber(file))
	}
	return number, err
}

func (s *Frames) outdates(a Archive, entry *Entry) bool {
	if entry.Event != FrameEvent {
		return false
	}
	if entry.run != nil {
		return entry.File != "" && !a.stillHas(entry.run.base)
	}
	if entry.Imported || entry.Embedded {
		return s.archives.Holds(a, entry.Hash)
	}
	head, ok := a.Head(entry.Path)
	if !ok {
		return entry.After != ""
	}
	return head.Last().Hash != entry.After || (entry.File != "" && entry.File != head.File)
}

func (s *Frames) startGeneration(dir string, number int, entry *Entry) error {
	extension := ".json.zst"
	if entry.Appends {
		extension = ".jsonl.zst"
	}
	entry.File, entry.Thin = fmt.Sprintf("%04d%s", number, extension), nil
	var err error
	if entry.run == nil {
		err = entry.Staged.addLabel(entry.Record)
	}
	entry.End, entry.SHA256 = entry.Staged.size, entry.Staged.digest()
	if err = errors.Join(err, syncAndClose(entry.Staged.file)); err != nil {
		return err
	}
	err = s.disk.rename(entry.Staged.name, path.Join(dir, entry.File))
	// The scratch file is gone if the cache was deleted meanwhile.
	if errors.Is(err, fs.ErrNotExist) {
		entry.Stale, entry.Again = true, true
		return nil
	}
	return err
}

func (s *Frames) continueGeneration(dir string, committed int64, entry *Entry) error {
	file, err := s.root.OpenFile(path.Join(dir, entry.File), os.O_RDWR, fileMode)
	if err != nil {
		return err
	}
	entry.End, entry.SHA256 = committed+entry.Staged.size, entry.Staged.digest()
	err = writeFrom(file, committed, io.NewSectionReader(entry.Staged.file, 0, entry.Staged.size))
	return errors.Join(err, syncAndClose(file))
}

// Continuable reports whether a frame can safely be added to a generation.
func (s *Frames) Continuable(archive Archive, generation Generation) bool {
	info, err := s.root.Stat(path.Join(archiveDir, archive.Folder, generation.File))
	last := generation.Last()
	return err == nil && info.Size() >= last.End && last.Appends && last.To > 0 && !generation.Doubtful
}

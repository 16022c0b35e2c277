package journal

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"cce/engine/journal/internal/checksums"
	"cce/engine/textfile"
)

// Upgrader brings a journal of an earlier format to this release's.
type Upgrader struct {
	journal  *Journal
	root     textfile.Root
	sums     *checksums.List
	disk     *folder
	reader   *fileReader
	writer   *Checksums
	archives *Archives
}

// Needed reports whether the journal is not known to have this release's format. Such a one can be read as it is.
func (s *Upgrader) Needed() bool {
	found := s.journal.header.Load()
	return found.FormatVersion < FormatVersion || found.Upgrading
}

// Run brings a journal of format 1 to this release's, and calls revise once its files have checksums.
// Every step can be repeated, so after a crash it starts again. The caller keeps all writers out.
func (s *Upgrader) Run(revise func() error) error {
	if err := s.journal.refreshHeader(); err != nil || !s.Needed() {
		return err
	}
	for _, step := range []func() error{s.listUnlisted, s.recordAllFrames, revise} {
		if err := step(); err != nil {
			return err
		}
	}
	if err := s.writer.writeJSON(headerFile, header{FormatVersion: FormatVersion, ID: s.journal.ID()}); err != nil {
		return err
	}
	return s.journal.refreshHeader()
}

// beginUpgrade goes before the first checksum, as it stops a process of the earlier release from writing.
func (s *Upgrader) beginUpgrade() error {
	if s.journal.header.Load().FormatVersion == FormatVersion {
		return nil
	}
	if err := s.journal.refreshHeader(); err != nil || s.journal.header.Load().FormatVersion == FormatVersion {
		return err
	}
	text, err := indented(header{FormatVersion, s.journal.ID(), true})
	if err == nil {
		err = s.disk.replace(headerFile, text)
	}
	if err != nil {
		return err
	}
	return errors.Join(s.disk.syncFoldersOf([]string{headerFile}), s.journal.refreshHeader())
}

// listUnlisted gives a checksum to each covered file that has none.
func (s *Upgrader) listUnlisted() error {
	return s.writer.holdingChecksums(func() error {
		names, err := s.reader.coveredFiles()
		var lines []checksums.Line
		for _, name := range names {
			// Verify names a file that cannot be read.
			if file, err := s.reader.load(name); err == nil && name != headerFile && file.entry.Is.Size == 0 && !file.entry.Pending {
				sum := checksums.Of(file.content)
				if text, _ := decode(file.raw); bytes.Contains(text, []byte("\x00\x00")) {
					sum = checksums.Unknown
				}
				lines = append(lines, checksums.Line{Verb: checksums.Is, Name: name, Sum: sum})
			}
		}
		for _, name := range s.lostManifests() {
			lines = append(lines, checksums.Line{Verb: checksums.Is, Name: name, Sum: checksums.Unknown})
		}
		if err != nil {
			return err
		}
		return s.sums.Add(lines, true)
	})
}

// lostManifests returns those that are missing beside a window's exports.
func (s *Upgrader) lostManifests() (names []string) {
	exports, _ := fs.Glob(s.root.FS(), "*/windows/*/*.md") // the pattern is valid
	for _, export := range exports {
		var own struct {
			WindowID string `json:"window_id"`
		}
		dir := path.Dir(export)
		name := path.Join(dir, manifestFile)
		if slices.Contains(names, name) || s.disk.stamp(name)+s.disk.stamp(path.Join(dir, openFile)) != "" {
			continue
		}
		if s.reader.readJSON(strings.TrimSuffix(export, ".md")+".json", &own) == nil && own.WindowID == path.Base(dir) {
			names = append(names, name)
		}
	}
	return names
}

// NoteLostArchive records that a folder of a journal of format 1 should have been there.
func (s *Upgrader) NoteLostArchive(folder string) error {
	return s.writer.holdingChecksums(func() error {
		return s.sums.Add([]checksums.Line{{Verb: checksums.Is, Name: seenOf(folder), Sum: checksums.Unknown}}, true)
	})
}

// EarlierCatalogs returns the folders of the catalogs that were made while the journal had format 1.
func (s *Upgrader) EarlierCatalogs() (dirs []string) {
	found, _ := fs.Glob(s.root.FS(), path.Join(cacheDir, derivedPrefix+"3.*")) // the pattern is valid
	for _, dir := range found {
		dirs = append(dirs, s.journal.Path(dir))
	}
	return dirs
}

func (s *Upgrader) recordAllFrames() error {
	folders, err := s.archives.Folders()
	for _, folder := range folders {
		if recordErr := s.recordFrames(folder); !isUnreadable(recordErr) {
			err = errors.Join(err, recordErr)
		}
	}
	return err
}

// unreadableError is a fault of one archive, which verify names, and no reason to stop.
type unreadableError struct{ error }

func isUnreadable(err error) bool {
	_, unreadable := errors.AsType[unreadableError](err)
	return unreadable
}

// recordFrames adds records for the whole frames that an archive has beyond its records.
// Without a checksum, seen.jsonl may have been cut and shown no sign of it.
func (s *Upgrader) recordFrames(folder string) error {
	archive, err := s.archives.Get(folder)
	if err != nil {
		return unreadableError{err}
	}
	if len(archive.Damage) > 0 || !s.hasUnrecordedBytes(archive) {
		return nil
	}
	salvaged, ends := archive, map[string]int64{}
	var known, more []Record
	for _, generation := range archive.Generations {
		known, ends[generation.File] = append(known, generation.Frames...), generation.Last().End
	}
	if err := s.archives.salvage(&salvaged, known); err != nil {
		return unreadableError{err}
	}
	for _, frame := range salvaged.frameRecords() {
		if frame.End > ends[frame.File] {
			more = append(more, frame)
		}
	}
	if len(more) == 0 {
		return nil
	}
	return appendLines(s.journal, seenOf(folder), more)
}

func (s *Upgrader) hasUnrecordedBytes(archive Archive) bool {
	files, _ := s.archives.generationFiles(archive.Folder) // if they cannot be listed, none can be recorded
	return slices.ContainsFunc(files, func(file string) bool {
		at := slices.IndexFunc(archive.Generations, func(g Generation) bool { return g.File == file })
		info, err := s.root.Stat(ArchivePath(archive.Folder) + "/" + file)
		return err == nil && !archive.pruned[file] && (at < 0 || info.Size() > archive.Generations[at].Last().End)
	})
}

// frameRecords returns the records that would give an archive its generations.
func (a Archive) frameRecords() (records []Record) {
	for _, generation := range a.Generations {
		for _, frame := range generation.Frames {
			frame.Session, frame.Origin = a.Session, generation.Origin
			records = append(records, frame)
		}
	}
	return records
}

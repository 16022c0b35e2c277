package journal

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"cce/engine/journal/internal/checksums"
)

// NeedsUpgrade reports whether the journal is not known to have this release's format. Such a one can be read as it is.
func (j *Journal) NeedsUpgrade() bool {
	found := j.header.Load()
	return found.FormatVersion < FormatVersion || found.Upgrading
}

// Upgrade brings a journal of format 1 to this release's, and calls revise once its files have checksums.
// Every step can be repeated, so after a crash it starts again. The caller keeps all writers out.
func (j *Journal) Upgrade(revise func() error) error {
	if err := j.refreshHeader(); err != nil || !j.NeedsUpgrade() {
		return err
	}
	for _, step := range []func() error{j.listUnlisted, j.recordAllFrames, revise} {
		if err := step(); err != nil {
			return err
		}
	}
	if err := j.writeJSON(headerFile, header{FormatVersion: FormatVersion, ID: j.ID()}); err != nil {
		return err
	}
	return j.refreshHeader()
}

// beginUpgrade goes before the first checksum, as it stops a process of the earlier release from writing.
func (j *Journal) beginUpgrade() error {
	if j.header.Load().FormatVersion == FormatVersion {
		return nil
	}
	if err := j.refreshHeader(); err != nil || j.header.Load().FormatVersion == FormatVersion {
		return err
	}
	text, err := indented(header{FormatVersion, j.ID(), true})
	if err == nil {
		err = j.replace(headerFile, text)
	}
	if err != nil {
		return err
	}
	return errors.Join(j.syncFoldersOf([]string{headerFile}), j.refreshHeader())
}

// listUnlisted gives a checksum to each covered file that has none.
func (j *Journal) listUnlisted() error {
	return j.holdingChecksums(func() error {
		names, err := j.coveredFiles()
		var lines []checksums.Line
		for _, name := range names {
			// Verify names a file that cannot be read.
			if file, err := j.load(name); err == nil && name != headerFile && file.entry.Is.Size == 0 && !file.entry.Pending {
				sum := checksums.Of(file.content)
				if text, _ := decode(file.raw); bytes.Contains(text, []byte("\x00\x00")) {
					sum = checksums.Unknown
				}
				lines = append(lines, checksums.Line{Verb: checksums.Is, Name: name, Sum: sum})
			}
		}
		for _, name := range j.lostManifests() {
			lines = append(lines, checksums.Line{Verb: checksums.Is, Name: name, Sum: checksums.Unknown})
		}
		if err != nil {
			return err
		}
		return j.sums.Add(lines, true)
	})
}

// lostManifests returns those that are missing beside a window's exports.
func (j *Journal) lostManifests() (names []string) {
	exports, _ := fs.Glob(j.root.FS(), "*/windows/*/*.md") // the pattern is valid
	for _, export := range exports {
		var own struct {
			WindowID string `json:"window_id"`
		}
		dir := path.Dir(export)
		name := path.Join(dir, manifestFile)
		if slices.Contains(names, name) || j.stamp(name)+j.stamp(path.Join(dir, openFile)) != "" {
			continue
		}
		if j.readJSON(strings.TrimSuffix(export, ".md")+".json", &own) == nil && own.WindowID == path.Base(dir) {
			names = append(names, name)
		}
	}
	return names
}

// NoteLostArchive records that a folder of a journal of format 1 should have been there.
func (j *Journal) NoteLostArchive(folder string) error {
	return j.holdingChecksums(func() error {
		return j.sums.Add([]checksums.Line{{Verb: checksums.Is, Name: seenOf(folder), Sum: checksums.Unknown}}, true)
	})
}

// EarlierCatalogs returns the folders of the catalogs that were made while the journal had format 1.
func (j *Journal) EarlierCatalogs() (dirs []string) {
	found, _ := fs.Glob(j.root.FS(), path.Join(cacheDir, derivedPrefix+"3.*")) // the pattern is valid
	for _, dir := range found {
		dirs = append(dirs, j.Path(dir))
	}
	return dirs
}

func (j *Journal) recordAllFrames() error {
	folders, err := j.ArchiveFolders()
	for _, folder := range folders {
		if recordErr := j.recordFrames(folder); !isUnreadable(recordErr) {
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
func (j *Journal) recordFrames(folder string) error {
	archive, err := j.Archive(folder)
	if err != nil {
		return unreadableError{err}
	}
	if len(archive.Damage) > 0 || !j.hasUnrecordedBytes(archive) {
		return nil
	}
	salvaged, ends := archive, map[string]int64{}
	var known, more []Record
	for _, generation := range archive.Generations {
		known, ends[generation.File] = append(known, generation.Frames...), generation.Last().End
	}
	if err := j.salvage(&salvaged, known); err != nil {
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
	return appendLines(j, seenOf(folder), more)
}

func (j *Journal) hasUnrecordedBytes(archive Archive) bool {
	files, _ := j.generationFiles(archive.Folder) // if they cannot be listed, none can be recorded
	return slices.ContainsFunc(files, func(file string) bool {
		at := slices.IndexFunc(archive.Generations, func(g Generation) bool { return g.File == file })
		info, err := j.root.Stat(ArchivePath(archive.Folder) + "/" + file)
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

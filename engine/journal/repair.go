package journal

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"cce/engine/journal/internal/checksums"
	"cce/engine/result"
)

// Repair mends a journal's files, and keeps each damaged one that it replaces in lost+found.
// The caller keeps all writers out.
type Repair struct {
	Journal *Journal
	// Other is a backup or another machine's journal, or nil.
	Other *Journal
	// AcceptLoss makes what could be saved of a file count as all of it.
	AcceptLoss bool
	// Done says what became of each file.
	Done []result.Problem
}

func (r *Repair) note(name, message string) {
	r.Done = append(r.Done, result.Problem{Path: r.Journal.Path(name), Message: message})
}

// Files mends the checksums and the files that they cover.
func (r *Repair) Files() error {
	j := r.Journal
	if err := r.checksums(); err != nil {
		return err
	}
	names, err := j.reader.coveredFiles()
	for _, name := range names {
		err = errors.Join(err, r.file(name))
	}
	folders, listErr := j.Archives.Folders()
	for _, folder := range folders {
		if j.disk.stamp(seenOf(folder)) == "" && !j.reader.expects(seenOf(folder)) {
			err = errors.Join(err, r.records(storedFile{name: seenOf(folder)}))
		}
	}
	return errors.Join(err, listErr)
}

func (r *Repair) checksums() error {
	j := r.Journal
	header, bad, err := j.sums.Reread()
	if err != nil || (len(bad) == 0 && header != checksums.Header{}) {
		return err
	}
	return j.Checksums.sumsLock.Do(background, func() error {
		if err := j.Checksums.restoreChecksums(); err != nil || j.disk.stamp(spareOf(checksums.File)) != "" {
			r.note(checksums.File, "restored from the cache's spare copy")
			return err
		}
		r.note(checksums.File, "written anew from the files as they are, so it cannot tell of any that were lost with it")
		raw, err := j.reader.readFile(checksums.File)
		if err == nil {
			err = j.Checksums.keep(checksums.File, raw)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return j.Checksums.rewriteChecksums()
	})
}

func (r *Repair) file(name string) error {
	j := r.Journal
	file, err := j.reader.load(name)
	if err != nil {
		return err
	}
	isSeen := path.Base(name) == seenFile
	if _, bad := j.reader.badLines(file); len(bad) == 0 && file.intact() {
		switch file.condition {
		case spared:
			return r.mend(file, file.content, true, "restored from the cache's spare copy")
		case unlisted:
			if err = r.mend(file, file.content, true, "given its checksum"); err == nil && isSeen {
				err = j.Upgrader.recordFrames(path.Base(path.Dir(name)))
			}
		}
		return err
	}
	if r.isNewerThanItsChecksum(file) {
		return r.mend(file, file.content, true, "given its checksum")
	}
	content, whole, err := r.recover(file)
	switch {
	case err != nil:
		return err
	case whole || (file.entry.Is == checksums.Unknown && r.otherIsSound(name)):
		return r.mend(file, content, true, "restored from another copy")
	case isSeen:
		return r.records(file)
	case name == headerFile:
		content, err = indented(j.header.Load())
		return errors.Join(err, r.mend(file, content, true, "written anew"))
	case matches(tagsPattern, name):
		return r.mend(file, content, true, "written anew from the windows")
	case path.Base(name) == manifestFile && content == nil:
		if content, err = j.Windows.manifestFromExports(file); err != nil {
			return err
		}
	}
	if r.AcceptLoss {
		return r.mend(file, content, true, "what could be read of it is kept, and the rest given up")
	}
	// Lines that cannot be read stay, where they are the only sign of the loss.
	if content == nil || bytes.Equal(content, file.content) || file.intact() {
		return nil
	}
	return r.mend(file, content, false, "restored in part")
}

func (r *Repair) otherIsSound(name string) bool {
	if r.Other == nil || path.Base(name) == seenFile {
		return false
	}
	theirs, err := r.Other.reader.load(name)
	_, bad := r.Other.reader.badLines(theirs)
	return err == nil && len(theirs.content) > 0 && theirs.intact() && len(bad) == 0
}

// isNewerThanItsChecksum reports whether the other journal has a file as it is here, and has had it as the checksum says.
func (r *Repair) isNewerThanItsChecksum(file storedFile) bool {
	if r.Other == nil || file.condition != damaged || len(file.entry.Lost) > 0 {
		return false
	}
	theirs, loadErr := r.Other.reader.load(file.name)
	history, err := r.Other.reader.readFile(checksums.File)
	return loadErr == nil && err == nil && theirs.condition == sound && theirs.exists && bytes.Equal(theirs.content, file.content) &&
		bytes.Contains(history, []byte(file.entry.Is.SHA256))
}

// recover returns the best content for a damaged file, and whether that is known to be all of it.
func (r *Repair) recover(file storedFile) (content []byte, whole bool, err error) {
	kind, _ := kindOf(file.name)
	var theirs []byte
	if r.Other != nil {
		theirs, _ = r.Other.reader.readText(file.name) // it need not have the file
	}
	content, textErr := file.text()
	kept, err := r.Journal.Checksums.keptOf(file.name)
	copies := slices.Concat(kept, [][]byte{theirs, content})
	wanted := slices.Clone(file.entry.Lost)
	if file.condition == damaged {
		wanted = append(wanted, file.entry.Is)
	}
	if kind.lines {
		content = unionOfLines(content, theirs)
		copies = append(copies, content, unionOfLines(theirs, content))
	} else if !isJSON(content) {
		content = nil
		if isJSON(theirs) {
			content = theirs
		}
	}
	whole = len(wanted) > 0
	for _, sum := range slices.Backward(wanted) {
		at := slices.IndexFunc(copies, func(text []byte) bool { return sum.Matches(text) || (kind.lines && sum.Starts(text)) })
		switch {
		case at >= 0 && kind.lines:
			content = unionOfLines(copies[at][:sum.Size], content)
		case at >= 0 && (sum == file.entry.Is || path.Base(file.name) == manifestFile || bytes.Equal(copies[at], content)):
			content = copies[at]
		default:
			whole = false
		}
	}
	// Records have no ids to tell an altered one by, so only the very file will do.
	if path.Base(file.name) == seenFile {
		at := slices.IndexFunc(copies, file.entry.Is.Starts)
		if whole = whole && len(file.entry.Lost) == 0; whole {
			content = copies[at][:file.entry.Is.Size]
		}
	}
	return content, whole, errors.Join(err, textErr)
}

// unionOfLines returns the lines that can be read, each once. Of two with one id, the earlier text's wins.
func unionOfLines(texts ...[]byte) []byte {
	union, seen := []byte{}, map[string]bool{}
	for _, text := range texts {
		for line := range bytes.Lines(text) {
			var ids struct {
				ID      string `json:"id"`
				EventID string `json:"event_id"`
			}
			line = bytes.TrimSpace(line)
			err := json.Unmarshal(line, &ids, encoding)
			key := ids.ID + ids.EventID
			if key == "" {
				key = string(line)
			}
			if err == nil && !seen[key] {
				union, seen[key] = append(append(union, line...), '\n'), true
			}
		}
	}
	return union
}

// records writes a seen.jsonl anew from the frames in its folder.
func (r *Repair) records(file storedFile) error {
	folder := path.Base(path.Dir(file.name))
	archive, err := r.Journal.Archives.Get(folder)
	if err != nil {
		return err
	}
	if r.Other != nil {
		theirs, _ := r.Other.Archives.Get(folder) // the import of it reports what cannot be read
		known := slices.DeleteFunc(archive.frameRecords(), func(frame Record) bool { return frame.Hash == "" })
		archive.Generations = slices.DeleteFunc(archive.Generations, func(g Generation) bool {
			return g.Path == r.Journal.Path(ArchivePath(folder), g.File)
		})
		if err := r.Journal.Archives.salvage(&archive, append(theirs.frameRecords(), known...)); err != nil {
			return err
		}
	}
	// What came from a window's exports need not be all that the session had.
	hasOwn := slices.ContainsFunc(archive.Generations, func(g Generation) bool {
		return !strings.HasPrefix(g.Path, r.Journal.Path()) || strings.HasPrefix(g.Path, r.Journal.Path(archiveDir))
	})
	if !hasOwn && (!r.AcceptLoss || file.intact()) {
		return nil
	}
	content, err := encodeLines(append(archive.frameRecords(), archive.Titles...))
	if err != nil {
		return err
	}
	if !hasOwn {
		return r.mend(file, content, true, "the rest of its session is given up")
	}
	return r.mend(file, content, true, "written anew from the archive's frames, which do not hold a title from outside the chat's file")
}

// mend gives a file new content, and takes back its losses if that counts as all of it.
func (r *Repair) mend(file storedFile, content []byte, whole bool, how string) error {
	j := r.Journal
	if !bytes.HasPrefix(content, file.raw) {
		if err := j.Checksums.keep(file.name, file.raw); err != nil {
			return err
		}
	}
	if err := j.Checksums.update(map[string]edit{file.name: replaceWith(content)}); err != nil {
		return err
	}
	r.note(file.name, how)
	if !whole {
		return nil
	}
	return j.Checksums.holdingChecksums(func() error {
		now, err := j.reader.load(file.name)
		if err != nil {
			return err
		}
		return j.sums.Add(foundLines(now), true)
	})
}

const acceptedFile = "accepted-losses.json"

// AcceptedLosses returns what no longer counts as damage: frames that were rescued or given up,
// and sessions and turns that marks or manifests name.
func (j *Journal) AcceptedLosses() (refs []string, err error) {
	if err = j.reader.readJSON(acceptedFile, &refs); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return refs, err
}

// AcceptLosses replaces that list.
func (j *Journal) AcceptLosses(refs []string) error {
	return j.Checksums.writeJSON(acceptedFile, slices.Compact(slices.SortedFunc(slices.Values(refs), strings.Compare)))
}

package journal

import (
	"errors"
	"io/fs"
	"path"
)

// Notes returns the folder of what one process tells the next, and that may be lost.
func (j *Journal) Notes() Dir { return Dir{j, cacheDir + "/notes"} }

// Dir is a folder of the journal in which a feature keeps whole files. Names
// use slashes. The feature keeps its own writers apart.
type Dir struct {
	journal *Journal
	dir     string
}

const knowledgeDir = "knowledge"

// Knowledge returns the folder of cards and of what was learned.
func (j *Journal) Knowledge() Dir { return Dir{j, knowledgeDir} }

// ModelCache returns the folder of a model's answers, which can be deleted at any time.
func (j *Journal) ModelCache() Dir { return Dir{j, cacheDir + "/model"} }

// Beside returns the folder of an archive's folder, for files that no record names.
func (j *Journal) Beside(folder string) Dir { return Dir{j, ArchivePath(folder)} }

// Path returns the full path of a name.
func (s Dir) Path(name string) string { return s.journal.Path(s.dir, name) }

// Has reports whether there is a file or a folder of a name.
func (s Dir) Has(name string) bool {
	_, err := s.journal.root.Stat(path.Join(s.dir, name))
	return err == nil || s.journal.reader.expects(path.Join(s.dir, name))
}

// Read returns the text of a file.
func (s Dir) Read(name string) ([]byte, error) {
	return s.journal.reader.readText(path.Join(s.dir, name))
}

// Write replaces a file whole or not at all, durably.
func (s Dir) Write(name string, content []byte) error {
	return s.journal.Checksums.writeFiles(map[string][]byte{path.Join(s.dir, name): content})
}

// Remove removes a file or a folder, if it is there.
func (s Dir) Remove(name string) error { return s.journal.Checksums.removeAll(path.Join(s.dir, name)) }

// Walk visits the files below a folder, in order. A missing folder has none.
func (s Dir) Walk(dir string, visit func(name string, info fs.FileInfo)) error {
	return fs.WalkDir(s.journal.root.FS(), path.Join(s.dir, dir), func(name string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil && !entry.IsDir() {
			if info, err = entry.Info(); err == nil {
				visit(name[len(s.dir)+1:], info)
			}
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}

// ReadJSON decodes a file.
func (s Dir) ReadJSON(name string, into any) error {
	return s.journal.reader.readJSON(path.Join(s.dir, name), into)
}

// WriteJSON is Write for a value.
func (s Dir) WriteJSON(name string, value any) error {
	return s.journal.Checksums.writeJSON(path.Join(s.dir, name), value)
}

// Sound reports whether a file is there as it was written.
func (s Dir) Sound(name string) bool {
	file, err := s.journal.reader.load(path.Join(s.dir, name))
	return err == nil && file.exists && file.condition == sound
}

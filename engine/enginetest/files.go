package enginetest

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
)

// Path returns the full path of a name under the user's home. A full path stays as it is.
func (w *World) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(w.User, name)
}

// InJournal returns a path in the journal.
func (w *World) InJournal(names ...string) string {
	return filepath.Join(w.HomeDir, "journals", filepath.Join(names...))
}

// Write makes a file with the clock's time, and returns its full path.
func (w *World) Write(path string, content ...string) string {
	w.T.Helper()
	path = w.Path(path)
	w.OK(os.MkdirAll(filepath.Dir(path), 0o700))
	w.OK(os.WriteFile(path, []byte(strings.Join(content, "")), 0o600))
	now := w.Pass(time.Second)
	w.OK(os.Chtimes(path, now, now))
	return path
}

// Extend appends to a file.
func (w *World) Extend(path string, content ...string) {
	w.T.Helper()
	w.Write(path, w.Read(path), strings.Join(content, ""))
}

// Read returns the content of a file.
func (w *World) Read(name string) string { return string(Must(os.ReadFile(w.Path(name)))) }

// Flip inverts one byte of a file.
func (w *World) Flip(file string, at int) {
	data := []byte(w.Read(file))
	data[at] ^= 0xff
	w.Write(file, string(data))
}

// StoredFiles returns every file under the home by its path, archives decompressed.
func (w *World) StoredFiles() map[string]string {
	w.T.Helper()
	files := map[string]string{}
	decoder := Must(zstd.NewReader(nil))
	defer decoder.Close()
	w.OK(filepath.WalkDir(w.HomeDir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path) //nolint:gosec // it is the test's own folder
		if err == nil && filepath.Ext(path) == ".zst" {
			data, err = decoder.DecodeAll(data, nil)
		}
		files[path] = string(data)
		return err
	}))
	return files
}

// Stored returns the content of every file below a folder of CCE's home, run together.
func (w *World) Stored(folder string) string {
	var all strings.Builder
	for path, content := range w.StoredFiles() {
		if strings.HasPrefix(path, filepath.Join(w.HomeDir, folder)) {
			all.WriteString(content)
		}
	}
	return all.String()
}

// Durable returns the journal's files, without the cache.
func (w *World) Durable() map[string]string {
	w.T.Helper()
	w.Shut()
	files := w.StoredFiles()
	w.Open()
	maps.DeleteFunc(files, func(path, _ string) bool {
		return !strings.HasPrefix(path, w.InJournal()) || strings.HasPrefix(path, w.InJournal("cache"))
	})
	return files
}

// Generations returns the archive files of a session.
func (w *World) Generations(id string) []string {
	return Must(filepath.Glob(w.InJournal("archive", id, "*.zst")))
}

// TwoFrames archives the session "s" in two steps, and returns its file and the size of its first frame.
func (w *World) TwoFrames() (file string, first int64) {
	w.Save("s", "apple")
	w.Sync()
	file = w.Generations("s")[0]
	first = int64(len(w.Read(file)))
	w.Extend(w.LogPath("s"), Push(w.Turn("banana")))
	w.Sync()
	return file, first
}

// SixPrompts are the prompts of SixFrames.
var SixPrompts = []string{"apple", "banana", "cherry", "damson", "elder", "fig"}

// SixFrames archives the session "s" turn by turn, and removes its source. It returns where each frame ends.
func (w *World) SixFrames() (file string, ends []int) {
	w.Write(w.LogPath("s"), Opening("s"))
	for _, prompt := range SixPrompts {
		w.Extend(w.LogPath("s"), Push(w.Turn(prompt)))
		w.Sync()
		file = w.Generations("s")[0]
		ends = append(ends, len(w.Read(file)))
	}
	w.OK(os.Remove(w.LogPath("s")))
	w.Sync()
	return file, ends
}

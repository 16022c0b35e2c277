package journal

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"cce/engine/textfile"
)

const (
	folderMode = 0o700
	fileMode   = 0o600

	// parallelSyncs lets the file system put many fsyncs in one commit.
	parallelSyncs = 16
)

var encoding = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

func inParallel[T any](items []T, do func(T) error) error {
	var group errgroup.Group
	group.SetLimit(parallelSyncs)
	for _, item := range items {
		group.Go(func() error { return do(item) })
	}
	return group.Wait()
}

// readText reads a file that a person may have saved with an editor.
func (j *Journal) readText(name string) ([]byte, error) {
	data, err := j.root.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(textfile.Decode(bytes.NewReader(data)))
}

func (j *Journal) readJSON(name string, into any) error {
	text, err := j.readText(name)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, into, encoding); err != nil {
		return fmt.Errorf("%s: %w", j.Path(name), err)
	}
	return nil
}

func indented(value any) ([]byte, error) {
	data, err := json.Marshal(value, encoding, jsontext.WithIndent("  "))
	return append(data, '\n'), err
}

func (j *Journal) writeJSON(name string, value any) error {
	data, err := indented(value)
	if err != nil {
		return fmt.Errorf("encode %s: %w", name, err)
	}
	return j.writeFiles(map[string][]byte{name: data})
}

// writeFiles replaces each file whole or not at all, and returns once all are durable.
func (j *Journal) writeFiles(files map[string][]byte) error {
	names := slices.Sorted(maps.Keys(files))
	err := inParallel(names, func(name string) error {
		temp, file, err := j.createScratch()
		if err != nil {
			return err
		}
		_, err = file.Write(files[name])
		if err = errors.Join(err, syncAndClose(file)); err == nil {
			err = j.root.MkdirAll(path.Dir(name), folderMode)
		}
		if err == nil {
			err = j.root.Rename(temp, name)
		}
		if err != nil {
			return fmt.Errorf("write %s: %w", j.Path(name), errors.Join(err, j.root.Remove(temp)))
		}
		return nil
	})
	if err != nil {
		return err
	}
	return j.syncFoldersOf(names)
}

func (j *Journal) createScratch() (name string, file *os.File, err error) {
	name = scratchDir + "/" + NewID()
	file, err = j.root.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, fileMode)
	if errors.Is(err, fs.ErrNotExist) && j.root.MkdirAll(scratchDir, folderMode) == nil {
		file, err = j.root.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, fileMode)
	}
	return name, file, err
}

func syncAndClose(file *os.File) error { return errors.Join(file.Sync(), file.Close()) }

// syncFoldersOf makes the entries of names durable, with those of the folders above.
func (j *Journal) syncFoldersOf(names []string) error {
	if runtime.GOOS == "windows" {
		return nil // NTFS journals its folders, and they cannot be flushed
	}
	folders := map[string]bool{}
	for _, name := range names {
		for ; name != "."; name = path.Dir(name) {
			folders[path.Dir(name)] = true
		}
	}
	return inParallel(slices.Collect(maps.Keys(folders)), func(name string) error {
		folder, err := j.root.Open(name)
		if err != nil {
			return err
		}
		return syncAndClose(folder)
	})
}

// list returns the entries of a folder in order; a missing folder has none.
func (j *Journal) list(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(j.root.FS(), name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}

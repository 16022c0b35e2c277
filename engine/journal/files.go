package journal

import (
	"errors"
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

// folder does the plain work on the journal's files, with no thought of checksums.
type folder struct {
	journal *Journal
	root    textfile.Root
}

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

func indented(value any) ([]byte, error) {
	data, err := json.Marshal(value, encoding, jsontext.WithIndent("  "))
	return append(data, '\n'), err
}

// replace puts a durable file in a name's place. The caller syncs its folder.
func (s *folder) replace(name string, content []byte) error {
	temp, file, err := s.createScratch()
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, syncAndClose(file)); err == nil {
		err = s.root.MkdirAll(path.Dir(name), folderMode)
	}
	if err == nil {
		err = s.rename(temp, name)
	}
	if err != nil {
		return errors.Join(err, s.remove(temp))
	}
	return nil
}

func (s *folder) createScratch() (name string, file *os.File, err error) {
	name = scratchDir + "/" + NewID()
	file, err = s.root.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, fileMode)
	if errors.Is(err, fs.ErrNotExist) {
		if err = s.root.MkdirAll(scratchDir, folderMode); err == nil {
			file, err = s.root.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, fileMode)
		}
	}
	return name, file, err
}

func syncAndClose(file *os.File) error { return errors.Join(file.Sync(), file.Close()) }

// syncFoldersOf makes the entries of names durable, with those of the folders above.
func (s *folder) syncFoldersOf(names []string) error {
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
		folder, err := s.root.Open(name)
		if err != nil {
			return err
		}
		return syncAndClose(folder)
	})
}

// list returns the entries of a folder in order; a missing folder has none.
func (s *folder) list(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(s.root.FS(), name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}

// quote spells text as the journal's files do.
func quote(text string) []byte {
	quoted, _ := jsontext.AppendQuote(nil, text) // the only error is invalid UTF-8, which is replaced
	return quoted
}

// stamp changes when a file does, and is empty if there is none. It is only a stat, so it need not pay for the root's walk of the path.
func (s *folder) stamp(name string) string { return textfile.Stamp(s.journal.Path(name)) }

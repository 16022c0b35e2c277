package index

import (
	"fmt"
	"path/filepath"

	"github.com/blevesearch/bleve/v2"
	bleveindex "github.com/blevesearch/bleve_index_api"
)

// medium says where an index is.
type medium int

const (
	inFiles medium = iota
	inReadOnlyFiles
	inMemory
)

// OpenReadOnly is Open for a disk that takes no writes. The index takes no change until
// it is ResetInMemory, as one that cannot be read is at once.
func OpenReadOnly(cacheDir string) (*Index, error) {
	x := &Index{dir: filepath.Join(cacheDir, "index"), medium: inReadOnlyFiles}
	if err := guarded(x.openExisting); err != nil {
		return x, x.ResetInMemory("")
	}
	return x, nil
}

// OpenInMemory returns an empty index that leaves the files under cacheDir alone.
func OpenInMemory(cacheDir string) (*Index, error) {
	x := &Index{dir: filepath.Join(cacheDir, "index")}
	return x, x.ResetInMemory("")
}

// ResetInMemory starts an empty index for a catalog's epoch, and leaves the files as they are.
func (x *Index) ResetInMemory(epoch string) error {
	x.open.Lock()
	defer x.open.Unlock()
	x.discard(inMemory)
	if err := x.create("", epoch); err != nil {
		return fmt.Errorf("create the search index in memory: %w", err)
	}
	return nil
}

// Reopen goes back to the files, for writing.
func (x *Index) Reopen() error {
	x.open.Lock()
	x.discard(inFiles)
	err := guarded(x.openExisting)
	x.open.Unlock()
	if err != nil {
		return x.Reset("")
	}
	return nil
}

// discard closes bleve, to open it afresh in a medium. The caller holds x.open.
func (x *Index) discard(next medium) {
	// A failure to close an index that is being thrown away changes nothing.
	_ = guarded(x.closeBleve)
	x.medium = next
}

// create makes an empty index in dir or, with none, in memory. The caller holds x.open.
func (x *Index) create(dir, epoch string) error {
	created, err := bleve.NewUsing(dir, bleve.NewIndexMapping(),
		bleve.Config.DefaultIndexType, bleve.Config.DefaultKVStore, runtimeConfig())
	if err != nil {
		return err
	}
	x.bleve = created
	if x.inner, err = created.Advanced(); err != nil {
		return err
	}
	return x.write(bleveindex.NewBatch(), state{Version: Version, Position: Position{Epoch: epoch}})
}

func (x *Index) isIn(wanted medium) bool {
	x.open.RLock()
	defer x.open.RUnlock()
	return x.medium == wanted
}

// InMemory reports whether closing the index loses it.
func (x *Index) InMemory() bool { return x.isIn(inMemory) }

// WritesFiles reports whether changes go to the disk.
func (x *Index) WritesFiles() bool { return x.isIn(inFiles) }

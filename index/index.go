// Package index is CCE's full-text search, and the only importer of bleve. It is
// derived from the catalog, and starts over whenever it cannot be trusted.
//
// bleve keeps the postings and the dictionaries. Tokens and scores are ours: its
// analysers split no identifiers, and its scorer neither weighs fields as BM25F
// does nor says which of them matched.
package index

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"

	"github.com/blevesearch/bleve/v2"
	bleveindex "github.com/blevesearch/bleve_index_api"
	"github.com/go-json-experiment/json"

	"cce/engine/chat"
	"cce/index/segment"
)

// Version covers the tokens and the fields. Raising it rebuilds every index.
const Version = 5

// ErrDamaged means that the index has to be Reset.
var ErrDamaged = errors.New("the search index is damaged")

// Index is an open index. Only one process may have it open, which the caller
// sees to. It is safe for concurrent use, with one writer at a time.
type Index struct {
	dir string

	// open is held to use bleve, and exclusively to replace it.
	open   sync.RWMutex
	bleve  bleve.Index
	inner  bleveindex.Index
	medium medium

	mu    sync.Mutex
	state state

	rows segment.Rows
}

// Position is the last change of the catalog that the index has applied.
type Position struct {
	Epoch string
	Seq   int64
}

// state is stored with each batch.
type state struct {
	Version  int
	Position Position
}

var stateKey = []byte("cce")

// runtimeConfig has bleve merge small segments, as single turns and marks make, but
// leave those of full batches alone: rewriting them cost more than writing them.
func runtimeConfig() map[string]any {
	config := segment.Config()
	config["bolt_timeout"] = "10s"
	config["scorchMergePlanOptions"] = map[string]any{"MaxSegmentSize": 500, "FloorSegmentSize": 50}
	return config
}

// Open opens the index under cacheDir. One that is missing, damaged or of another
// version is replaced by an empty one.
func Open(cacheDir string) (*Index, error) {
	x := &Index{dir: filepath.Join(cacheDir, "index")}
	if err := guarded(x.openExisting); err != nil {
		return x, x.Reset("")
	}
	return x, nil
}

func (x *Index) openExisting() (err error) {
	config := runtimeConfig()
	config["read_only"] = x.medium == inReadOnlyFiles
	// bleve would wait for ever to open a pipe.
	err = filepath.WalkDir(x.dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type()&fs.ModeNamedPipe != 0 {
			return ErrDamaged
		}
		return err
	})
	if err != nil {
		return err
	}
	opened, err := bleve.OpenUsing(x.dir, config)
	if err != nil {
		return err
	}
	x.bleve = opened
	if x.inner, err = x.bleve.Advanced(); err != nil {
		return err
	}
	stored, err := x.bleve.GetInternal(stateKey)
	if err == nil {
		err = json.Unmarshal(stored, &x.state)
	}
	if err == nil && x.state.Version != Version {
		err = errors.New("another version")
	}
	return err
}

// Reset deletes every file of the index and starts an empty one for a catalog's epoch.
func (x *Index) Reset(epoch string) error {
	x.open.Lock()
	defer x.open.Unlock()
	x.discard(inFiles)
	if err := os.RemoveAll(x.dir); err != nil {
		return fmt.Errorf("remove the search index: %w", err)
	}
	err := x.create(x.dir, epoch)
	if err == nil {
		err = os.Chmod(filepath.Join(x.dir, "index_meta.json"), 0o600)
	}
	if err != nil {
		return fmt.Errorf("create the search index: %w", err)
	}
	return nil
}

func (x *Index) closeBleve() error {
	opened := x.bleve
	x.bleve, x.inner = nil, nil
	if opened == nil {
		return nil
	}
	return opened.Close()
}

// Close closes the index.
func (x *Index) Close() error {
	x.open.Lock()
	defer x.open.Unlock()
	return guarded(x.closeBleve)
}

// Exists is false once the index's files have been deleted.
func (x *Index) Exists() bool {
	_, err := os.Stat(x.dir)
	return err == nil || x.InMemory()
}

func (x *Index) current() state {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.state
}

// Position returns how far the index has followed the catalog.
func (x *Index) Position() Position { return x.current().Position }

// Apply durably adds, replaces and removes docs, which are in order of Seq.
// It returns why it left out those that it could not analyse, by row.
func (x *Index) Apply(docs []chat.Doc) (skipped map[int64]error, err error) {
	next := x.current()
	if len(docs) > 0 {
		next.Position.Seq = docs[len(docs)-1].Seq
	}
	analysed, skipped := analyse(docs)
	batch, err := analysed.Finish()
	if err != nil {
		return nil, fmt.Errorf("build the search index: %w", err)
	}
	return skipped, x.use(func() error { return x.write(batch, next) })
}

func (x *Index) write(batch *bleveindex.Batch, next state) error {
	stored, err := json.Marshal(next)
	if err != nil {
		return err
	}
	batch.SetInternal(stateKey, stored)
	if err := x.inner.Batch(batch); err != nil {
		return fmt.Errorf("write the search index: %w", err)
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.state = next
	return nil
}

func (x *Index) use(work func() error) error {
	x.open.RLock()
	defer x.open.RUnlock()
	if x.inner == nil {
		return ErrDamaged
	}
	return guarded(work)
}

// guarded turns the panic that a damaged segment causes into an error.
func guarded(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", ErrDamaged, cause)
		}
	}()
	return work()
}

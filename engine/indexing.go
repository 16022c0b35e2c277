package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"sync"
	"time"

	"cce/engine/disk"
	"cce/engine/journal"
	"cce/engine/logs"
	"cce/engine/peer"
	"cce/index"
)

// indexHolder shares the index within a process. bleve admits one process, so a
// server keeps it open, and any other opens it only while it has a use for it.
// One in memory needs no lock, and is kept until the cache goes back to its files.
type indexHolder struct {
	lock *journal.Lock

	mu    sync.Mutex
	open  *index.Index
	users int
	// locked means that this process has the lock.
	locked bool
	// writing lets one goroutine at a time bring it up to date.
	writing sync.Mutex
}

// errServerHasIndex means that the server is the one to ask.
var errServerHasIndex = errors.New("the server holds the index")

const (
	indexPatience = 2 * time.Minute
	indexRetry    = 15 * time.Millisecond
	// indexBatchBytes is the text of one batch, which bounds bleve's memory.
	indexBatchBytes = 1400 << 10
	// indexLag is how many changes a long sync lets gather, so that batches are full.
	indexLag = 700
)

func (e *Engine) acquireIndex(ctx context.Context) (*index.Index, error) {
	for deadline := time.Now().Add(indexPatience); ; {
		opened, err := e.tryIndex(ctx)
		if opened != nil || err != nil {
			return opened, err
		}
		if time.Now().After(deadline) {
			return nil, &journal.LockedError{Path: "the search index"}
		}
		select {
		case <-time.After(indexRetry):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// tryIndex returns nil if another process has the index, and is worth waiting for.
func (e *Engine) tryIndex(ctx context.Context) (*index.Index, error) {
	h := &e.indexing
	h.mu.Lock()
	defer h.mu.Unlock()
	var err error
	switch {
	case h.open == nil:
		h.open, err = e.openIndex(ctx)
	case !h.open.WritesFiles() && !e.cacheInMemory():
		err = e.reopenIndex(ctx)
	}
	if h.open == nil || err != nil {
		return nil, errors.Join(err, h.closeIfUnused())
	}
	h.users++
	return h.open, nil
}

func (e *Engine) openIndex(ctx context.Context) (opened *index.Index, err error) {
	h := &e.indexing
	if h.locked, err = h.lock.Try(); err != nil {
		return nil, err
	}
	if !h.locked {
		if _, running := e.otherServer(); running {
			return nil, errServerHasIndex
		}
		// On a disk that takes no writes, the holder may be a server that could not publish its address.
		if refusal := e.CheckSaving(); disk.Refuses(refusal) {
			if err := e.catalog.MoveToMemory(ctx, refusal); err != nil {
				return nil, err
			}
			return index.OpenInMemory(e.derivedDir())
		}
		return nil, nil
	}
	if !e.cacheInMemory() {
		if opened, err = index.Open(e.derivedDir()); err == nil {
			return opened, nil
		}
		if err := errors.Join(opened.Close(), e.catalog.MoveToMemory(ctx, err)); err != nil {
			return nil, err
		}
	}
	return index.OpenReadOnly(e.derivedDir())
}

// reopenIndex follows the catalog back to the files, unless another process has them.
func (e *Engine) reopenIndex(ctx context.Context) (err error) {
	h := &e.indexing
	h.writing.Lock()
	defer h.writing.Unlock()
	// A lock that was taken on a read-only disk may have had no file.
	if err = h.unlock(); err == nil {
		h.locked, err = h.lock.Try()
	}
	if !h.locked {
		return err
	}
	if err := h.open.Reopen(); err != nil {
		return e.catalog.MoveToMemory(ctx, err)
	}
	return nil
}

func (e *Engine) releaseIndex() error {
	h := &e.indexing
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.users--; h.users == 0 && h.open.InMemory() {
		return h.unlock()
	}
	return h.closeIfUnused()
}

func (h *indexHolder) closeIfUnused() (err error) {
	if h.users > 0 {
		return nil
	}
	if h.open != nil {
		err, h.open = h.open.Close(), nil
	}
	return errors.Join(err, h.unlock())
}

func (h *indexHolder) unlock() error {
	if !h.locked {
		return nil
	}
	h.locked = false
	return h.lock.Release()
}

// withIndex runs use on an index that is up with the catalog. If that turns out
// to be damaged, it is rebuilt and use runs again.
func (e *Engine) withIndex(ctx context.Context, use func(*index.Index) error) (err error) {
	opened, err := e.acquireIndex(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, e.releaseIndex()) }()
	for _, afresh := range []bool{false, true} {
		if err = e.updateIndex(ctx, opened, afresh); err == nil {
			err = use(opened)
		}
		if !errors.Is(err, index.ErrDamaged) {
			break
		}
		e.log.Write(ctx, slog.LevelWarn, logs.Cache, "the search index is damaged; rebuilding it")
	}
	return err
}

// updateIndex applies the changes that the catalog had when it was called.
func (e *Engine) updateIndex(ctx context.Context, opened *index.Index, afresh bool) error {
	target, err := e.catalog.State(ctx)
	for err == nil {
		var more bool
		if more, err = e.indexBatch(ctx, opened, afresh); !more || opened.Position().Seq >= target.Seq {
			break
		}
		afresh = false
	}
	return err
}

func (e *Engine) indexBatch(ctx context.Context, opened *index.Index, afresh bool) (more bool, err error) {
	e.indexing.writing.Lock()
	defer e.indexing.writing.Unlock()
	state, err := e.catalog.State(ctx)
	if err != nil {
		return false, err
	}
	onDisk := opened.WritesFiles() && !e.cacheInMemory()
	if at := opened.Position(); afresh || at.Epoch != state.Epoch || at.Seq > state.Seq || !opened.Exists() {
		if !onDisk {
			err = opened.ResetInMemory(state.Epoch)
		} else if err := opened.Reset(state.Epoch); err != nil {
			return true, e.indexInMemory(ctx, opened, err)
		}
	}
	if err != nil {
		return false, err
	}
	docs, err := e.catalog.ChangedDocs(ctx, opened.Position().Seq, indexBatchBytes)
	if err != nil || len(docs) == 0 {
		return false, err
	}
	if !onDisk && !opened.InMemory() {
		return true, opened.ResetInMemory(state.Epoch)
	}
	skipped, err := opened.Apply(docs)
	if err != nil && onDisk && !errors.Is(err, index.ErrDamaged) {
		return true, e.indexInMemory(ctx, opened, err)
	}
	if err != nil {
		return false, err
	}
	return true, e.catalog.NoteIndexed(ctx, docs, skipped)
}

// indexInMemory moves the cache to memory because the index's files could not be written. The next batch starts it over.
func (e *Engine) indexInMemory(ctx context.Context, opened *index.Index, cause error) error {
	return errors.Join(e.catalog.MoveToMemory(ctx, cause), opened.ResetInMemory(""))
}

// follow keeps the index close behind the commits, and level with them once
// the channel closes. If a server has the index, that catches up before its next search.
func (e *Engine) follow(ctx context.Context, committed <-chan struct{}) error {
	err := e.withIndex(ctx, func(opened *index.Index) error {
		for range committed {
			state, err := e.catalog.State(ctx)
			for more := true; more && err == nil && state.Seq-opened.Position().Seq >= indexLag; {
				more, err = e.indexBatch(ctx, opened, false)
			}
			if err != nil {
				return err
			}
		}
		return e.updateIndex(ctx, opened, false)
	})
	if errors.Is(err, errServerHasIndex) {
		return nil
	}
	return err
}

// RefreshIndex brings the index up with the catalog, whichever process has it.
func (e *Engine) RefreshIndex(ctx context.Context) error {
	_, err := hereOrThere(ctx, e, http.MethodPost, "/index", nil, func(*index.Index) (struct{}, error) { return struct{}{}, nil })
	return err
}

// hereOrThere runs use on the index or, if a server has it, asks that server.
func hereOrThere[T any](ctx context.Context, e *Engine, method, path string, query url.Values, use func(*index.Index) (T, error)) (data T, err error) {
	for range maxRounds {
		err = e.withIndex(ctx, func(opened *index.Index) (err error) {
			data, err = use(opened)
			return err
		})
		if !errors.Is(err, errServerHasIndex) {
			return data, err
		}
		token, tokenErr := e.journal.Token(ctx)
		if tokenErr != nil {
			return data, fmt.Errorf("read the server's token: %w", tokenErr)
		}
		server, _ := e.otherServer()
		if data, err = peer.Call[T](ctx, server, token, method, path, query); !errors.Is(err, peer.ErrUnreachable) {
			return data, err
		}
		time.Sleep(stoppingServer)
	}
	return data, err
}

// stoppingServer is how long a server that does not answer gets to let go of the index.
const stoppingServer = 200 * time.Millisecond

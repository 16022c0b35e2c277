// Package indexer keeps the search index up with the catalog.
package indexer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"sync"
	"time"

	"cce/engine/catalog"
	"cce/engine/disk"
	"cce/engine/home"
	"cce/engine/journal"
	"cce/engine/logs"
	"cce/engine/peer"
	"cce/engine/store"
	"cce/index"
)

// Indexer keeps the search index up with the catalog, and shares it within a process.
type Indexer struct {
	Journal *journal.Journal
	Home    *home.Home
	Catalog *catalog.Catalog
	Store   *store.Store
	Server  *store.Server
	Lock    *journal.Lock

	holder holder
}

// holder shares the index within a process. bleve admits one process, so a
// server keeps it open, and any other opens it only while it has a use for it.
// One in memory needs no lock, and is kept until the cache goes back to its files.
type holder struct {
	mu    sync.Mutex
	open  *index.Index
	users int
	// locked means that this process has the lock.
	locked bool
	// writing lets one goroutine at a time bring it up to date.
	writing sync.Mutex
}

// ErrServerHasIndex means that the server is the one to ask.
var ErrServerHasIndex = errors.New("the server holds the index")

const (
	patience   = 2 * time.Minute
	retryEvery = 15 * time.Millisecond
	// BatchBytes is the text of one batch, which bounds bleve's memory.
	BatchBytes = 2 << 20
	// maxLag is how many changes a long sync lets gather, so that batches are full.
	maxLag = 700
)

// Acquire opens the index, or waits for the process that has it. The caller calls Release afterwards.
func (x *Indexer) Acquire(ctx context.Context) (*index.Index, error) {
	for deadline := time.Now().Add(patience); ; {
		opened, err := x.tryAcquire(ctx)
		if opened != nil || err != nil {
			return opened, err
		}
		if time.Now().After(deadline) {
			return nil, &journal.LockedError{Path: "the search index"}
		}
		select {
		case <-time.After(retryEvery):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// tryAcquire returns nil if another process has the index, and is worth waiting for.
func (x *Indexer) tryAcquire(ctx context.Context) (*index.Index, error) {
	h := &x.holder
	h.mu.Lock()
	defer h.mu.Unlock()
	var err error
	switch {
	case h.open == nil:
		h.open, err = x.open(ctx)
	case !h.open.WritesFiles() && !x.Store.CacheInMemory():
		err = x.reopen(ctx)
	}
	if h.open == nil || err != nil {
		return nil, errors.Join(err, h.closeIfUnused(x.Lock))
	}
	h.users++
	return h.open, nil
}

func (x *Indexer) open(ctx context.Context) (opened *index.Index, err error) {
	h := &x.holder
	if h.locked, err = x.Lock.Try(); err != nil {
		return nil, err
	}
	if !h.locked {
		if _, running := x.Server.Other(); running {
			return nil, ErrServerHasIndex
		}
		// On a disk that takes no writes, the holder may be a server that could not publish its address.
		if refusal := x.Store.CheckSaving(); disk.Refuses(refusal) {
			if err := x.Catalog.MoveToMemory(ctx, refusal); err != nil {
				return nil, err
			}
			return index.OpenInMemory(x.dir())
		}
		return nil, nil
	}
	if !x.Store.CacheInMemory() {
		if opened, err = index.Open(x.dir()); err == nil {
			return opened, nil
		}
		if err := errors.Join(opened.Close(), x.Catalog.MoveToMemory(ctx, err)); err != nil {
			return nil, err
		}
	}
	return index.OpenReadOnly(x.dir())
}

// dir returns the folder of the index, which meets, and gets round, a failure to make it.
func (x *Indexer) dir() string {
	dir, _ := x.Journal.Cache.DerivedDir(store.CacheVersion)
	return dir
}

// reopen follows the catalog back to the files, unless another process has them.
func (x *Indexer) reopen(ctx context.Context) (err error) {
	h := &x.holder
	h.writing.Lock()
	defer h.writing.Unlock()
	// A lock that was taken on a read-only disk may have had no file.
	if err = h.unlock(x.Lock); err == nil {
		h.locked, err = x.Lock.Try()
	}
	if !h.locked {
		return err
	}
	if err := h.open.Reopen(); err != nil {
		return x.Catalog.MoveToMemory(ctx, err)
	}
	return nil
}

// Release ends one use of the index. The last one closes it, unless it is in memory.
func (x *Indexer) Release() error {
	h := &x.holder
	h.mu.Lock()
	defer h.mu.Unlock()
	h.users--
	if h.users == 0 && h.open.InMemory() {
		return h.unlock(x.Lock)
	}
	return h.closeIfUnused(x.Lock)
}

func (h *holder) closeIfUnused(lock *journal.Lock) (err error) {
	if h.users > 0 {
		return nil
	}
	if h.open != nil {
		err, h.open = h.open.Close(), nil
	}
	return errors.Join(err, h.unlock(lock))
}

func (h *holder) unlock(lock *journal.Lock) error {
	if !h.locked {
		return nil
	}
	h.locked = false
	return lock.Release()
}

// withIndex runs use on an index that is up with the catalog. If that turns out
// to be damaged, it is rebuilt and use runs again.
func (x *Indexer) withIndex(ctx context.Context, use func(*index.Index) error) (err error) {
	opened, err := x.Acquire(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, x.Release()) }()
	for _, afresh := range []bool{false, true} {
		if err = x.update(ctx, opened, afresh); err == nil {
			err = use(opened)
		}
		if !errors.Is(err, index.ErrDamaged) {
			break
		}
		x.Home.Log.Write(ctx, slog.LevelWarn, logs.Cache, "the search index is damaged; rebuilding it")
	}
	return err
}

// update applies the changes that the catalog had when it was called.
func (x *Indexer) update(ctx context.Context, opened *index.Index, afresh bool) error {
	target, err := x.Catalog.State(ctx)
	for err == nil {
		var more bool
		if more, err = x.applyBatch(ctx, opened, afresh); !more || opened.Position().Seq >= target.Seq {
			break
		}
		afresh = false
	}
	return err
}

func (x *Indexer) applyBatch(ctx context.Context, opened *index.Index, afresh bool) (more bool, err error) {
	x.holder.writing.Lock()
	defer x.holder.writing.Unlock()
	state, err := x.Catalog.State(ctx)
	if err != nil {
		return false, err
	}
	onDisk := opened.WritesFiles() && !x.Store.CacheInMemory()
	if at := opened.Position(); afresh || at.Epoch != state.Epoch || at.Seq > state.Seq || !opened.Exists() {
		if !onDisk {
			err = opened.ResetInMemory(state.Epoch)
		} else if err := opened.Reset(state.Epoch); err != nil {
			return true, x.moveToMemory(ctx, opened, err)
		}
	}
	if err != nil {
		return false, err
	}
	docs, err := x.Catalog.Docs.Changed(ctx, opened.Position().Seq, BatchBytes)
	if err != nil || len(docs) == 0 {
		return false, err
	}
	if !onDisk && !opened.InMemory() {
		return true, opened.ResetInMemory(state.Epoch)
	}
	skipped, err := opened.Apply(docs)
	if err != nil && onDisk && !errors.Is(err, index.ErrDamaged) {
		return true, x.moveToMemory(ctx, opened, err)
	}
	if err != nil {
		return false, err
	}
	return true, x.Catalog.Docs.NoteIndexed(ctx, docs, skipped)
}

// moveToMemory moves the cache to memory because the index's files could not be written. The next batch starts it over.
func (x *Indexer) moveToMemory(ctx context.Context, opened *index.Index, cause error) error {
	return errors.Join(x.Catalog.MoveToMemory(ctx, cause), opened.ResetInMemory(""))
}

// Follow keeps the index close behind the commits, and level with them once
// the channel closes. If a server has the index, that catches up before its next search.
func (x *Indexer) Follow(ctx context.Context, committed <-chan struct{}) error {
	err := x.withIndex(ctx, func(opened *index.Index) error {
		for range committed {
			state, err := x.Catalog.State(ctx)
			for more := true; more && err == nil && state.Seq-opened.Position().Seq >= maxLag; {
				more, err = x.applyBatch(ctx, opened, false)
			}
			if err != nil {
				return err
			}
		}
		return x.update(ctx, opened, false)
	})
	if errors.Is(err, ErrServerHasIndex) {
		return nil
	}
	return err
}

// Refresh brings the index up with the catalog, whichever process has it.
func (x *Indexer) Refresh(ctx context.Context) error {
	_, err := LocalOrServer(ctx, x, http.MethodPost, "/index", nil, func(*index.Index) (struct{}, error) { return struct{}{}, nil })
	return err
}

// LocalOrServer runs use on the index or, if a server has it, asks that server.
func LocalOrServer[T any](ctx context.Context, x *Indexer, method, path string,
	query url.Values, use func(*index.Index) (T, error)) (data T, err error) {
	for range maxTries {
		err = x.withIndex(ctx, func(opened *index.Index) (err error) {
			data, err = use(opened)
			return err
		})
		if !errors.Is(err, ErrServerHasIndex) {
			return data, err
		}
		token, tokenErr := x.Journal.Token(ctx)
		if tokenErr != nil {
			return data, fmt.Errorf("read the server's token: %w", tokenErr)
		}
		server, _ := x.Server.Other()
		if data, err = peer.Call[T](ctx, server, token, method, path, query); !errors.Is(err, peer.ErrUnreachable) {
			return data, err
		}
		time.Sleep(stoppingServer)
	}
	return data, err
}

// stoppingServer is how long a server that does not answer gets to let go of the index.
const stoppingServer = 200 * time.Millisecond

// maxTries is how often a search is tried while servers keep coming and going.
const maxTries = 5

// Close releases the index, unless it is in use.
func (x *Indexer) Close() error { return x.holder.closeIfUnused(x.Lock) }

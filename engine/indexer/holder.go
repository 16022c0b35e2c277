package indexer

import (
	"context"
	"errors"
	"sync"
	"time"

	"cce/engine/disk"
	"cce/engine/journal"
	"cce/engine/store"
	"cce/index"
)

// holder shares the index within a process. bleve admits one process, so a
// server keeps it open, and any other opens it only while it has a use for it.
// One in memory needs no lock, and is kept until the cache goes back to its files.
type holder struct {
	mu    sync.Mutex
	open  *index.Index
	users int
	// locked means that this process has the lock.
	locked bool
	// queued is there while a goroutine waits for the lock for all, and is closed when it stops.
	queued chan struct{}
	// writing lets one goroutine at a time bring it up to date, and purging purge it.
	writing, purging sync.Mutex
}

// ErrServerHasIndex means that the server is the one to ask.
var ErrServerHasIndex = errors.New("the server holds the index")

// Acquire opens the index, or waits for the process that has it. The caller calls Release afterwards.
func (x *Indexer) Acquire(ctx context.Context) (*index.Index, error) {
	h := &x.holder
	for {
		h.mu.Lock()
		opened, err := x.use(ctx)
		if opened != nil || err != nil {
			h.mu.Unlock()
			return opened, err
		}
		queued := h.queued
		if queued == nil {
			h.queued = make(chan struct{})
			h.mu.Unlock()
			return x.acquireInTurn(ctx)
		}
		h.mu.Unlock()
		select {
		case <-queued:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// serverCheck is how often one who waits for the index looks whether a server has come, which would keep it.
const serverCheck = 100 * time.Millisecond

func (x *Indexer) acquireInTurn(ctx context.Context) (*index.Index, error) {
	waiting, stop := context.WithCancelCause(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		for waiting.Err() == nil {
			select {
			case <-waiting.Done():
			case <-time.After(serverCheck):
				if _, running := x.Server.Other(); running {
					stop(ErrServerHasIndex)
				}
			}
		}
	})
	err := x.Lock.Take(waiting)
	stop(nil)
	watching.Wait()

	h := &x.holder
	h.mu.Lock()
	defer h.mu.Unlock()
	close(h.queued)
	h.queued = nil
	if err != nil {
		return nil, err
	}
	h.locked = true
	return x.use(ctx)
}

// tryAcquire is Acquire that returns nil rather than wait.
func (x *Indexer) tryAcquire(ctx context.Context) (*index.Index, error) {
	x.holder.mu.Lock()
	defer x.holder.mu.Unlock()
	return x.use(ctx)
}

// use returns nil if another process has the index, and is worth waiting for. The caller holds the holder's mutex.
func (x *Indexer) use(ctx context.Context) (*index.Index, error) {
	h := &x.holder
	var err error
	switch {
	case h.queued != nil:
		return nil, nil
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

// giveWay returns ErrServerHasIndex if a server is waiting for the index, so that its pages need not.
func (x *Indexer) giveWay() error {
	if x.Lock.Waiting() == 0 || x.Store.CacheInMemory() {
		return nil
	}
	if _, running := x.Server.Other(); running {
		return ErrServerHasIndex
	}
	return nil
}

func (x *Indexer) open(ctx context.Context) (opened *index.Index, err error) {
	h := &x.holder
	if !h.locked {
		if h.locked, err = x.Lock.Try(); err != nil {
			return nil, err
		}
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

// Close releases the index, unless it is in use.
func (x *Indexer) Close() error { return x.holder.closeIfUnused(x.Lock) }

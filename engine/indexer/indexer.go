// Package indexer keeps the search index up with the catalog.
package indexer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"cce/engine/catalog"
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
	keeper atomic.Pointer[keeper]
}

const (
	// BatchBytes is the text of one batch, which bounds bleve's memory.
	BatchBytes = 2 << 20
	// maxLag is how many changes a long sync lets gather, so that batches are full.
	maxLag = 700
)

// withIndex runs use on an index that is up with the catalog.
func (x *Indexer) withIndex(ctx context.Context, use func(*index.Index) error) error {
	opened, err := x.Acquire(ctx)
	if err != nil {
		return err
	}
	return errors.Join(x.whenLevel(ctx, opened, use), x.Release())
}

// whenLevel runs use once the index is up with the catalog. If that turns out to be damaged, it is rebuilt and use runs again.
func (x *Indexer) whenLevel(ctx context.Context, opened *index.Index, use func(*index.Index) error) error {
	err := x.catchUp(ctx, opened)
	if err == nil {
		err = use(opened)
	}
	if !errors.Is(err, index.ErrDamaged) {
		return err
	}
	x.Home.Log.Write(ctx, slog.LevelWarn, logs.Cache, "the search index is damaged; rebuilding it")
	if err := x.update(ctx, opened, true); err != nil {
		return err
	}
	return use(opened)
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
	if err := x.giveWay(); err != nil {
		return false, err
	}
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

// Follow keeps the index close behind the commits, and level with them once the channel closes.
// It leaves that to any other process that has the index, and to a server that wants it.
func (x *Indexer) Follow(ctx context.Context, committed <-chan struct{}) error {
	opened, err := x.tryAcquire(ctx)
	for more := true; opened == nil && err == nil && more; {
		_, more = <-committed
		opened, err = x.tryAcquire(ctx)
	}
	if opened != nil {
		err = x.whenLevel(ctx, opened, func(*index.Index) error { return x.follow(ctx, opened, committed) })
	}
	if errors.Is(err, ErrServerHasIndex) {
		err = nil
	}
	if opened != nil {
		err = errors.Join(err, x.Release())
	}
	return err
}

// wayCheck is how often Follow looks for a server while nothing is committed.
const wayCheck = 20 * time.Millisecond

func (x *Indexer) follow(ctx context.Context, opened *index.Index, committed <-chan struct{}) (err error) {
	for err == nil {
		select {
		case <-time.After(wayCheck):
			err = x.giveWay()
		case _, open := <-committed:
			if !open {
				return x.update(ctx, opened, false)
			}
			var state catalog.State
			state, err = x.Catalog.State(ctx)
			for more := true; more && err == nil && state.Seq-opened.Position().Seq >= maxLag; {
				more, err = x.applyBatch(ctx, opened, false)
			}
		}
	}
	return err
}

// Refresh brings the index up with the catalog, whichever process has it.
func (x *Indexer) Refresh(ctx context.Context) error {
	_, err := LocalOrServer(ctx, x, http.MethodPost, "/index", nil, func(*index.Index) (struct{}, error) { return struct{}{}, nil })
	return err
}

// Purge is Refresh that also rids the index's files of what the catalog no longer has, if the journal has a sign of a purge.
func (x *Indexer) Purge(ctx context.Context) error {
	_, err := LocalOrServer(ctx, x, http.MethodPost, "/index", nil, func(opened *index.Index) (struct{}, error) {
		return struct{}{}, x.purge(ctx, opened)
	})
	return err
}

func (x *Indexer) purge(ctx context.Context, opened *index.Index) error {
	if signs, _, err := x.Journal.Cache.Purges(); err != nil || len(signs) == 0 {
		return err
	}
	x.holder.purging.Lock()
	defer x.holder.purging.Unlock()
	if purged, err := opened.Purge(ctx, &x.holder.writing); purged || err != nil {
		return err
	}
	return x.update(ctx, opened, true)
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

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

	"cce/engine/journal"
	"cce/engine/logs"
	"cce/engine/peer"
	"cce/index"
)

// indexHolder shares the index within a process. bleve admits one process, so a
// server keeps it open, and any other opens it only while it has a use for it.
type indexHolder struct {
	lock *journal.Lock

	mu    sync.Mutex
	open  *index.Index
	users int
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
		opened, err := e.tryIndex()
		if opened != nil || err != nil {
			return opened, err
		}
		if _, running := e.otherServer(); running {
			return nil, errServerHasIndex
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

// tryIndex returns nil if another process has the index.
func (e *Engine) tryIndex() (*index.Index, error) {
	h := &e.indexing
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.open == nil {
		if taken, err := h.lock.Try(); !taken {
			return nil, err
		}
		cacheDir, err := e.journal.DerivedDir(cacheVersion)
		if err == nil {
			h.open, err = index.Open(cacheDir)
		}
		if err != nil {
			h.open = nil
			return nil, errors.Join(err, h.lock.Release())
		}
	}
	h.users++
	return h.open, nil
}

func (e *Engine) releaseIndex() error {
	h := &e.indexing
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.users--; h.users > 0 {
		return nil
	}
	opened := h.open
	h.open = nil
	return errors.Join(opened.Close(), h.lock.Release())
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
	if at := opened.Position(); err == nil && (afresh || at.Epoch != state.Epoch || at.Seq > state.Seq || !opened.Exists()) {
		err = opened.Reset(state.Epoch)
	}
	if err != nil {
		return false, err
	}
	docs, err := e.catalog.ChangedDocs(ctx, opened.Position().Seq, indexBatchBytes)
	if err != nil || len(docs) == 0 {
		return false, err
	}
	skipped, err := opened.Apply(docs)
	if err != nil {
		return false, err
	}
	return true, e.catalog.NoteIndexed(ctx, docs, skipped)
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

package indexer

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"cce/index"
)

// keeper brings a lasting process's index up to date while searches go on.
type keeper struct {
	wanted chan struct{}
	// failing means that its last round failed.
	failing atomic.Bool
}

// Keep holds the index until stop is called, so that other processes ask this one. It does not wait for it.
func (x *Indexer) Keep(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	k := &keeper{wanted: make(chan struct{}, 1)}
	x.keeper.Store(k)
	var running sync.WaitGroup
	running.Go(func() { x.keep(ctx, k) })
	return func() {
		x.keeper.Store(nil)
		k.failing.Store(true)
		cancel()
		running.Wait()
	}
}

func (x *Indexer) keep(ctx context.Context, k *keeper) {
	_, err := x.Acquire(ctx)
	held := err == nil
	for ctx.Err() == nil {
		if k.failing.Store(err != nil); !errors.Is(err, ErrServerHasIndex) {
			x.Home.LogFault(ctx, err)
		}
		select {
		case <-ctx.Done():
			continue
		case <-k.wanted:
		}
		if !held {
			_, err = x.Acquire(ctx)
			held = err == nil
		}
		if held {
			err = x.Refresh(ctx)
		}
	}
	if held {
		x.Home.LogFault(context.WithoutCancel(ctx), x.Release())
	}
}

// RefreshSoon has Keep bring the index up with the catalog, and returns at once.
func (x *Indexer) RefreshSoon() {
	if k := x.keeper.Load(); k != nil {
		select {
		case k.wanted <- struct{}{}:
		default:
		}
	}
}

type hurryKey struct{}

// InAHurry returns a context in which a search does not wait for much indexing, in a process that keeps the index.
// Afterwards, partial reports whether one went without some changes.
func InAHurry(ctx context.Context) (_ context.Context, partial func() bool) {
	missed := new(atomic.Bool)
	return context.WithValue(ctx, hurryKey{}, missed), missed.Load
}

const (
	// shortLag is how many changes a search in a hurry waits for: those of a mark or a few turns, but not a sync's.
	shortLag = 64
	lagCheck = 2 * time.Millisecond
)

// catchUp is update, but in a hurry it leaves the work to the keeper, and waits only while little is left.
func (x *Indexer) catchUp(ctx context.Context, opened *index.Index) error {
	k := x.keeper.Load()
	missed, hurried := ctx.Value(hurryKey{}).(*atomic.Bool)
	target, err := x.Catalog.State(ctx)
	for now := target; err == nil && hurried && k != nil && !k.failing.Load(); now, err = x.Catalog.State(ctx) {
		// The rows of another epoch are other turns'.
		if at := opened.Position(); at.Epoch == now.Epoch && at.Seq <= now.Seq && opened.Exists() {
			// A change that is to no doc leaves the index where it is.
			pending, err := x.Catalog.Docs.CountChanged(ctx, at.Seq, shortLag+1)
			if err != nil || pending == 0 || (at.Epoch == target.Epoch && at.Seq >= target.Seq) {
				return err
			}
			if pending > shortLag {
				missed.Store(true)
				x.RefreshSoon()
				return nil
			}
		}
		x.RefreshSoon()
		time.Sleep(lagCheck)
	}
	if err != nil {
		return err
	}
	return x.update(ctx, opened, false)
}

package marks

import (
	"context"
	"sync"
	"sync/atomic"

	"cce/engine/home"
	"cce/engine/store"
	"cce/engine/window"
)

// Amender brings the windows up to date with new marks. In a server it does not make the user wait
// for a sync or a forget to let it. The catalog notes which are outdated, so any later command makes up for a crash.
type Amender struct {
	Home    *home.Home
	Store   *store.Store
	Updater *window.Updater

	// due is there from Start until its stop.
	due atomic.Pointer[chan struct{}]
}

// fewWindows is how many a user is made to wait for.
const fewWindows = 4

// Amend amends the windows. After Start, it leaves that to the background when there are many, or another writer is at work.
func (a *Amender) Amend(ctx context.Context) error {
	if due := a.due.Load(); due != nil {
		// UpdateAll meets the same errors.
		busy, _ := a.Store.Deriving.Held()
		if stale, _ := a.Store.Catalog.Windows.Stale(ctx); busy || len(stale) > fewWindows {
			select {
			case *due <- struct{}{}:
			default:
			}
			return nil
		}
	}
	return a.Store.RetryLater(ctx, a.Updater.UpdateAll(ctx))
}

// Start does what Amend leaves, in the background, until stop is called.
func (a *Amender) Start(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	due := make(chan struct{}, 1)
	a.due.Store(&due)
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-due:
				a.Home.LogFault(ctx, a.Store.RetryLater(ctx, a.Updater.UpdateAll(ctx)))
			}
		}
	})
	return func() {
		a.due.Store(nil)
		cancel()
		running.Wait()
	}
}

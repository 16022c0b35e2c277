package mcp

import (
	"context"
	"sync"
	"time"

	"cce/engine/ingest"
	"cce/engine/reply"
	"cce/engine/store"
)

// syncPatience is how long a call waits for new chats. Only a first sync takes longer, and it goes on.
const syncPatience = 20 * time.Second

// chatReader reads new chats for a process that has no watcher.
type chatReader struct {
	store  *store.Store
	syncer *ingest.Syncer
	// ctx outlives the call that starts a sync.
	ctx     context.Context //nolint:containedctx // it lives for one ServeStdio
	one     sync.Mutex
	running sync.WaitGroup
}

// freshen syncs, and returns a note if the call has to be answered from what was there before.
func (r *chatReader) freshen(ctx context.Context) (note string) {
	done := make(chan error, 1)
	r.running.Go(func() {
		r.one.Lock()
		defer r.one.Unlock()
		traced := reply.Begin(r.ctx, "sync", reply.TraceID(ctx))
		done <- r.store.Retry(traced, func() error {
			_, err := r.syncer.Sync(traced)
			return err
		})
	})
	select {
	case err := <-done:
		if err != nil {
			return "New chats could not be read: " + err.Error()
		}
	case <-time.After(syncPatience):
		return "Chats are still being read, newest first, so older ones may be missing."
	case <-ctx.Done():
	}
	return ""
}

package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"cce/engine/result"
)

// activity tells listeners what the engine is doing, and that its data changed.
type activity struct {
	mu        sync.Mutex
	tasks     []*result.Progress
	listeners map[chan struct{}]bool
	// failure is why the watcher's last round failed, if it did.
	failure string
	// touches counts the changes that are not the catalog's.
	touches int
}

// The long tasks.
const (
	taskReading    = "Reading chats"
	taskRebuilding = "Rebuilding the cache"
	taskScanning   = "Scanning turns"
)

// begin starts a task of total steps. Call advance for the steps done, then end.
func (a *activity) begin(name string, total int) (advance func(steps int), end func()) {
	task := &result.Progress{Task: name, Total: total}
	a.change(func() { a.tasks = append(a.tasks, task) })
	return func(steps int) { a.change(func() { task.Done += steps }) },
		func() {
			a.change(func() { a.tasks = slices.DeleteFunc(a.tasks, func(t *result.Progress) bool { return t == task }) })
		}
}

func (a *activity) change(apply func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	apply()
	for listener := range a.listeners {
		select {
		case listener <- struct{}{}:
		default:
		}
	}
}

func (a *activity) notify() { a.change(func() {}) }

// Progress returns the latest long task, and why the watcher is failing, if it is.
func (e *Engine) Progress() (task result.Progress, failure string) {
	a := &e.activity
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.tasks) > 0 {
		task = *a.tasks[len(a.tasks)-1]
	}
	return task, a.failure
}

// Changes returns a channel that has a value whenever the progress or the data
// may have changed, until ctx ends. Changes that come close together give one.
func (e *Engine) Changes(ctx context.Context) <-chan struct{} {
	a, listener := &e.activity, make(chan struct{}, 1)
	a.change(func() {
		if a.listeners == nil {
			a.listeners = map[chan struct{}]bool{}
		}
		a.listeners[listener] = true
	})
	context.AfterFunc(ctx, func() { a.change(func() { delete(a.listeners, listener) }) })
	return listener
}

// Revision changes whenever anything that a page shows does.
func (e *Engine) Revision(ctx context.Context) (string, error) {
	state, err := e.catalog.State(ctx)
	e.activity.mu.Lock()
	defer e.activity.mu.Unlock()
	return fmt.Sprintf("%.6s-%d-%d", state.Epoch, state.Seq, e.activity.touches), err
}

// Touch tells the open pages that something outside the catalog has changed.
func (e *Engine) Touch() { e.activity.change(func() { e.activity.touches++ }) }

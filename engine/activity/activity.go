// Package activity tells open pages and terminals what a process is doing, and that its data changed.
package activity

import (
	"context"
	"slices"
	"sync"

	"cce/engine/result"
)

// Tracker tells listeners what the engine is doing, and that its data changed.
type Tracker struct {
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
	TaskReading    = "Reading chats"
	TaskRebuilding = "Rebuilding the cache"
	TaskFetching   = "Fetching from the remote"
	TaskSending    = "Sending to the remote"
	TaskScanning   = "Scanning turns"
	TaskSecrets    = "Looking for secrets"
	TaskRedacting  = "Redacting"
)

// Begin starts a task of total steps. Call advance for the steps done, then end.
func (t *Tracker) Begin(name string, total int) (advance func(steps int), end func()) {
	task := &result.Progress{Task: name, Total: total}
	t.change(func() { t.tasks = append(t.tasks, task) })
	return func(steps int) { t.change(func() { task.Done += steps }) },
		func() {
			t.change(func() {
				t.tasks = slices.DeleteFunc(t.tasks, func(other *result.Progress) bool { return other == task })
			})
		}
}

func (t *Tracker) change(apply func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	apply()
	for listener := range t.listeners {
		select {
		case listener <- struct{}{}:
		default:
		}
	}
}

// Notify tells the listeners that the catalog has changed.
func (t *Tracker) Notify() { t.change(func() {}) }

// Progress returns the latest long task, and why the watcher is failing, if it is.
func (t *Tracker) Progress() (task result.Progress, failure string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.tasks) > 0 {
		task = *t.tasks[len(t.tasks)-1]
	}
	return task, t.failure
}

// Changes returns a channel that has a value whenever the progress or the data
// may have changed, until ctx ends. Changes that come close together give one.
func (t *Tracker) Changes(ctx context.Context) <-chan struct{} {
	listener := make(chan struct{}, 1)
	t.change(func() {
		if t.listeners == nil {
			t.listeners = map[chan struct{}]bool{}
		}
		t.listeners[listener] = true
	})
	context.AfterFunc(ctx, func() { t.change(func() { delete(t.listeners, listener) }) })
	return listener
}

// Touch tells the open pages that something outside the catalog has changed.
func (t *Tracker) Touch() { t.change(func() { t.touches++ }) }

// Touches counts the calls of Touch.
func (t *Tracker) Touches() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.touches
}

// SetFailure says why the watcher's last round failed. It is empty if that did not.
func (t *Tracker) SetFailure(failure string) { t.change(func() { t.failure = failure }) }

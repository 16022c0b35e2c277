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
	TaskScanning   = "Scanning turns"
)

// Begin starts a task of total steps. Call advance for the steps done, then end.
func (a *Tracker) Begin(name string, total int) (advance func(steps int), end func()) {
	task := &result.Progress{Task: name, Total: total}
	a.change(func() { a.tasks = append(a.tasks, task) })
	return func(steps int) { a.change(func() { task.Done += steps }) },
		func() {
			a.change(func() { a.tasks = slices.DeleteFunc(a.tasks, func(t *result.Progress) bool { return t == task }) })
		}
}

func (a *Tracker) change(apply func()) {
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

// Notify tells the listeners that the catalog has changed.
func (a *Tracker) Notify() { a.change(func() {}) }

// Progress returns the latest long task, and why the watcher is failing, if it is.
func (a *Tracker) Progress() (task result.Progress, failure string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.tasks) > 0 {
		task = *a.tasks[len(a.tasks)-1]
	}
	return task, a.failure
}

// Changes returns a channel that has a value whenever the progress or the data
// may have changed, until ctx ends. Changes that come close together give one.
func (a *Tracker) Changes(ctx context.Context) <-chan struct{} {
	listener := make(chan struct{}, 1)
	a.change(func() {
		if a.listeners == nil {
			a.listeners = map[chan struct{}]bool{}
		}
		a.listeners[listener] = true
	})
	context.AfterFunc(ctx, func() { a.change(func() { delete(a.listeners, listener) }) })
	return listener
}

// Touch tells the open pages that something outside the catalog has changed.
func (a *Tracker) Touch() { a.change(func() { a.touches++ }) }

// Touches counts the calls of Touch.
func (a *Tracker) Touches() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.touches
}

// SetFailure says why the watcher's last round failed. It is empty if that did not.
func (a *Tracker) SetFailure(failure string) { a.change(func() { a.failure = failure }) }

package journal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"cce/engine/disk"
)

// A holder that others wait for shows every so many ticks that it runs, and they give up on one that does not.
const (
	lockTick      = time.Second
	beatTicks     = 15
	patienceTicks = 120
)

// Locks that say by being held that a process is running.
const (
	ServerLock = "server"
	workerLock = "worker"
)

// LockedError means that a lock is held by a process that does not run.
type LockedError struct{ Path string }

func (e *LockedError) Error() string {
	return fmt.Sprintf("another CCE process holds %s but does nothing; if it is suspended, resume it or end it", e.Path)
}

// Lock excludes other goroutines and other processes, which get it in the order that they asked. It is not reentrant.
// The system's lock on its file does the excluding, and the queue only the ordering.
type Lock struct {
	journal *Journal
	path    string
	queue   lockQueue
	tick    time.Duration
	beats   atomic.Int64

	// turn is held with the file, and guards letGo.
	turn  chan struct{}
	letGo func() error
}

// NewLock returns the lock called name. Its file lies outside the cache, which
// may be deleted while the lock is held.
func (j *Journal) NewLock(name string) *Lock {
	return &Lock{
		journal: j, path: j.Path("." + name + ".lock"), queue: lockQueue{j, path.Join(queuesDir, name)}, tick: lockTick,
		turn: make(chan struct{}, 1),
	}
}

// Do runs work while holding the lock, unless the journal has become a later release's.
func (l *Lock) Do(ctx context.Context, work func() error) (err error) {
	if err := l.Take(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.Release()) }()
	if err := l.journal.stillOurs(); err != nil {
		return err
	}
	return work()
}

// Take waits for the lock, for as long as those who are ahead keep running.
func (l *Lock) Take(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	taken, err := l.Try()
	if !taken && err == nil {
		err = l.wait(ctx)
	}
	if _, stalled := errors.AsType[*LockedError](err); err == nil || stalled || ctx.Err() != nil {
		return err
	}
	return fmt.Errorf("lock the journal: %w", err)
}

// Try takes the lock if it is free and nobody waits for it.
func (l *Lock) Try() (bool, error) {
	if l.Waiting() > 0 {
		return false, nil
	}
	select {
	case l.turn <- struct{}{}:
	default:
		return false, nil
	}
	file := lockFile(l.path, os.O_CREATE)
	taken, err := file.TryLock()
	if !taken && !l.hasNoFile(err) {
		<-l.turn
		return false, err
	}
	l.hold(file)
	return true, nil
}

func (l *Lock) wait(ctx context.Context) error {
	// Where no ticket can be stored, as on a full disk, the system decides who is next.
	ticket, leave := l.queue.join()
	defer leave()
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	stalled := make(chan string)
	go func() { giveUp(l.watch(ctx, ticket, stalled)) }()
	if err := l.queue.awaitFront(ctx, ticket, stalled); err != nil {
		return err
	}
	select {
	case l.turn <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	file := lockFile(l.path, os.O_CREATE)
	var err error
	select {
	case err = <-whenLocked(ctx, file, file.Lock):
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil && !l.hasNoFile(err) {
		<-l.turn
		return err
	}
	l.hold(file)
	return nil
}

// watch looks out for a suspended process. If it is at the front of the queue and leaves the lock
// free, its ticket is sent to stalled. If it holds the lock, watch returns a LockedError.
func (l *Lock) watch(ctx context.Context, ticket string, stalled chan<- string) error {
	type sighting struct {
		front          string
		touched, beats int64
		free           bool
	}
	ticker := time.NewTicker(l.tick)
	defer ticker.Stop()
	var last sighting
	for passed, quiet := "", 0; quiet < patienceTicks; quiet++ {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return nil
		}
		now := sighting{beats: l.beats.Load()}
		if ahead := l.queue.between(passed, ticket); len(ahead) > 0 {
			now.front, now.free = ahead[0], isFree(lockFile(l.path, os.O_CREATE))
		}
		if info, err := os.Stat(l.path); err == nil {
			now.touched = info.ModTime().UnixNano()
		}
		if now != last {
			last, quiet = now, 0
		} else if now.free {
			select {
			case stalled <- now.front:
				passed = now.front
			default:
			}
		}
	}
	return &LockedError{l.path}
}

// hold is called with the turn and the file taken.
func (l *Lock) hold(file *flock.Flock) {
	released := make(chan struct{})
	beating := time.AfterFunc(beatTicks*l.tick, func() {
		for {
			l.beats.Add(1)
			if l.Waiting() > 0 {
				_ = os.Chtimes(l.path, time.Time{}, time.Now()) // at worst the others give up
			}
			select {
			case <-time.After(beatTicks * l.tick):
			case <-released:
				return
			}
		}
	})
	l.letGo = func() error {
		beating.Stop()
		close(released)
		return file.Unlock()
	}
}

// hasNoFile reports whether a full or read-only disk kept the lock's file from being
// made. No other process can have it then, so it is enough to exclude other goroutines.
func (l *Lock) hasNoFile(err error) bool {
	if !disk.Refuses(err) {
		return false
	}
	_, err = os.Lstat(l.path)
	return errors.Is(err, fs.ErrNotExist)
}

// Held reports whether anyone has the lock, or is about to. It takes it for an instant to find out.
func (l *Lock) Held() (bool, error) {
	free, err := l.Try()
	if free {
		err = l.Release()
	}
	return !free && err == nil, err
}

// Waiting counts those who wait for the lock, in any process.
func (l *Lock) Waiting() int { return l.queue.length() }

// Release gives up a lock taken with Take or Try.
func (l *Lock) Release() error {
	defer func() { <-l.turn }()
	return l.letGo()
}

// lockFile returns a handle of its own on a file, so that it also excludes the others of this process.
func lockFile(name string, flag int) *flock.Flock {
	// Should a pipe have its name, opening that must not wait.
	return flock.New(name, flock.SetPermissions(fileMode), flock.SetFlag(flag|os.O_RDONLY|syscall.O_NONBLOCK))
}

func isFree(file *flock.Flock) bool {
	free, _ := file.TryLock() // one that cannot be locked is not free
	return free && file.Unlock() == nil
}

// whenLocked calls lock, which no system lets be cancelled. If ctx ends before the result is received, it unlocks the file again.
func whenLocked(ctx context.Context, file *flock.Flock, lock func() error) <-chan error {
	result := make(chan error)
	go func() {
		err := lock()
		for errors.Is(err, syscall.EINTR) {
			err = lock()
		}
		select {
		case result <- err:
		case <-ctx.Done():
			_ = file.Unlock() // nobody is left to tell
		}
	}()
	return result
}

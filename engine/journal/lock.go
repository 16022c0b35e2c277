package journal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"cce/engine/disk"
)

const (
	lockPatience = 2 * time.Minute
	lockRetry    = 2 * time.Millisecond
)

// Locks that say by being held that a process is running.
const (
	ServerLock = "server"
	workerLock = "worker"
)

// LockedError means that a lock stayed in other hands for too long.
type LockedError struct{ Path string }

func (e *LockedError) Error() string {
	return fmt.Sprintf("another CCE process has held %s for over %s", e.Path, lockPatience)
}

// Lock excludes other goroutines and other processes. It is not reentrant.
type Lock struct {
	turn    chan struct{}
	file    *flock.Flock
	journal *Journal
}

// NewLock returns the lock called name. Its file lies outside the cache, which
// may be deleted while the lock is held.
func (j *Journal) NewLock(name string) *Lock {
	// Should a pipe have its name, opening that must not wait.
	file := flock.New(j.Path("."+name+".lock"), flock.SetPermissions(fileMode), flock.SetFlag(os.O_CREATE|os.O_RDONLY|syscall.O_NONBLOCK))
	return &Lock{make(chan struct{}, 1), file, j}
}

// Do runs work while holding the lock, unless the journal has become a later release's.
func (l *Lock) Do(ctx context.Context, work func() error) (err error) {
	wait, cancel := context.WithTimeoutCause(ctx, lockPatience, &LockedError{l.file.Path()})
	defer cancel()
	select {
	case l.turn <- struct{}{}:
	case <-wait.Done():
		return context.Cause(wait)
	}
	if _, err := l.file.TryLockContext(wait, lockRetry); err != nil && !l.hasNoFile(err) {
		<-l.turn
		if wait.Err() != nil {
			return context.Cause(wait)
		}
		return fmt.Errorf("lock the journal: %w", err)
	}
	defer func() { err = errors.Join(err, l.Release()) }()
	if err := l.journal.stillOurs(); err != nil {
		return err
	}
	return work()
}

// Try takes the lock if it is free.
func (l *Lock) Try() (bool, error) {
	select {
	case l.turn <- struct{}{}:
	default:
		return false, nil
	}
	taken, err := l.file.TryLock()
	if l.hasNoFile(err) {
		return true, nil
	}
	if !taken {
		<-l.turn
	}
	return taken, err
}

// hasNoFile reports whether a full or read-only disk kept the lock's file from being
// made. No other process can have it then, so it is enough to exclude other goroutines.
func (l *Lock) hasNoFile(err error) bool {
	if !disk.Refuses(err) {
		return false
	}
	_, err = os.Lstat(l.file.Path())
	return errors.Is(err, fs.ErrNotExist)
}

// Held reports whether anyone has the lock. It takes it for an instant to find out.
func (l *Lock) Held() (bool, error) {
	free, err := l.Try()
	if free {
		err = l.Release()
	}
	return !free && err == nil, err
}

// Release gives up a lock taken with Try.
func (l *Lock) Release() error {
	defer func() { <-l.turn }()
	return l.file.Unlock()
}

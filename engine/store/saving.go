package store

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"cce/engine/disk"
	"cce/engine/logs"
	"cce/engine/reply"
)

// On a full or read-only disk the catalog and the index move to memory together, so every read
// still works, and only a write to the journal itself fails. CatchUp moves them back.

// CheckSaving returns why the journal takes no writes, or nil if it does.
func (s *Store) CheckSaving() error {
	dir, err := s.Journal.Cache.ScratchDir()
	if err == nil {
		err = disk.Probe(dir)
	}
	if disk.Refuses(err) {
		return &disk.Refusal{Folder: s.Journal.Path(), Err: err}
	}
	return err
}

// Explain puts the error of a write to a full or read-only journal in words that name the
// cause and the remedy. It returns any other as it is.
func (s *Store) Explain(err error) error {
	if _, worded := errors.AsType[*reply.Error](err); worded || !disk.Refuses(err) {
		return err
	}
	// The journal's own paths are relative to it.
	failure, hasPath := errors.AsType[*fs.PathError](err)
	if hasPath && filepath.IsAbs(failure.Path) && !strings.HasPrefix(failure.Path, s.Home.Config.Home) {
		return err
	}
	// A disk may have room for the probe but not for the write. A right, though, may be lacking for one file alone.
	if hasPath && disk.IsFull(err) {
		return &disk.Refusal{Folder: s.Journal.Path(), Err: err}
	}
	if refusal := s.CheckSaving(); disk.Refuses(refusal) && disk.IsFull(refusal) == disk.IsFull(err) {
		return refusal
	}
	return err
}

// UnlessRefused returns nil for the error of a full or read-only disk.
func UnlessRefused(err error) error {
	if disk.Refuses(err) {
		return nil
	}
	return err
}

// CacheInMemory reports whether the cache has left its files.
func (s *Store) CacheInMemory() bool { return s.Catalog.FileError() != nil }

// The wait before the cache's files are tried again doubles, as a disk with a little room takes a probe and then fills.
const (
	firstReturnWait = time.Second
	maxReturnWait   = 5 * time.Minute
)

// returnSchedule says when a cache in memory may next go back to its files.
type returnSchedule struct {
	mu   sync.Mutex
	wait time.Duration
	next time.Time
}

// due reports whether to try now. It asks ready only once the wait is over.
func (s *returnSchedule) due(now time.Time, ready func() bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	first := s.next.IsZero()
	if !first && (now.Before(s.next) || !ready()) {
		return false
	}
	if now.Sub(s.next) > maxReturnWait {
		s.wait = 0
	}
	s.wait = min(max(2*s.wait, firstReturnWait), maxReturnWait)
	s.next = now.Add(s.wait)
	return !first
}

// returnToDisk moves a cache in memory back to its files once they take writes. Its error is not the disk's.
func (s *Store) returnToDisk(ctx context.Context) error {
	if !s.CacheInMemory() || !s.returning.due(time.Now(), func() bool { return s.CheckSaving() == nil }) {
		return nil
	}
	return s.Exclusively(ctx, func() error {
		return s.Opening.Do(ctx, func() error {
			if !s.CacheInMemory() {
				return nil
			}
			if err := s.Catalog.ReturnToFile(ctx); err != nil {
				s.Home.Log.Write(ctx, slog.LevelWarn, logs.Cache, "the cache stays in memory", "error", err)
			}
			return nil
		})
	})
}

package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"time"

	"cce/engine/catalog"
	"cce/engine/logs"
	"cce/engine/reply"
	"cce/index"
)

// Past these ages a scratch file is taken for a killed process's, and another release's cache for unused.
const (
	staleScratch = 10 * time.Minute
	staleCache   = 24 * time.Hour
)

var CacheVersion = fmt.Sprintf("%d.%d", catalog.Version, index.Version)

// DerivedDir returns the folder of the catalog and the index. They meet, and get round, a failure to make it.
func (s *Store) DerivedDir() string {
	dir, _ := s.Journal.Cache.DerivedDir(CacheVersion)
	return dir
}

func (s *Store) OpenCatalog(ctx context.Context, discard bool) error {
	return s.Opening.Do(ctx, func() error {
		// Another goroutine may have just opened it, and be using it.
		if !discard && s.Catalog.Usable() {
			return nil
		}
		return s.Catalog.Open(ctx, discard)
	})
}

// Step is a part of catching up.
type Step func(context.Context) error

// Steps are the parts of catching up that the services above the store supply, in their order.
type Steps struct {
	Upgrade, FinishForgets, MergeArchives Step
	// Upkeep finishes what a crash interrupted. A step that fails on a file is tried again the next time.
	Upkeep []Step
}

func (s *Store) clearOldFiles(context.Context) error {
	return errors.Join(s.Journal.Cache.ClearScratch(staleScratch), s.Journal.Cache.ClearOtherVersions(CacheVersion, staleCache))
}

// CatchUp makes the cache agree with the journal. It rebuilds one that is
// missing, damaged or outdated, and finishes what a crash interrupted.
func (s *Store) CatchUp(ctx context.Context) error {
	began := time.Now()
	if err := s.returnToDisk(ctx); err != nil {
		return err
	}
	if !s.Catalog.Usable() {
		s.Home.Log.Write(ctx, slog.LevelWarn, logs.Cache, "the catalog is missing or damaged; rebuilding it")
		if err := s.OpenCatalog(ctx, false); err != nil {
			return err
		}
	}
	// A journal that takes no writes is read in the format that it has.
	if err := s.Steps.Upgrade(ctx); UnlessRefused(err) != nil {
		return err
	}
	if err := s.RetryLater(ctx, s.Journal.Checksums.FinishWrites()); err != nil {
		return err
	}
	if err := s.Catalog.Files.RetryFaults(ctx, s.Home.Config.Version); err != nil {
		return err
	}
	for _, step := range []Step{s.CatchUpMarks, s.CatchUpWindows} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if err := s.RetryLater(ctx, s.Steps.FinishForgets(ctx)); err != nil {
		return err
	}
	if err := s.Steps.MergeArchives(ctx); err != nil {
		return err
	}
	for _, step := range append(slices.Clip(s.Steps.Upkeep), s.clearOldFiles) {
		if err := s.RetryLater(ctx, step(ctx)); err != nil {
			return err
		}
	}
	s.mu.Lock()
	s.caughtUp = began
	s.mu.Unlock()
	return nil
}

// RetryLater logs the failure of upkeep on a file, which the next catch-up tries again, and returns any other.
// A file that another program holds open must keep no chat from being read or stored.
func (s *Store) RetryLater(ctx context.Context, err error) error {
	if !OnFilesAlone(err) {
		return err
	}
	s.Home.Log.Write(ctx, slog.LevelWarn, logs.Cache, "a file could not be brought up to date; it will be tried again", "error", err)
	return nil
}

// OnFilesAlone reports whether there is an error, and every one joined in it is about a file.
func OnFilesAlone(err error) bool {
	switch err := err.(type) { //nolint:errorlint // errors.As would settle for one of several
	case *fs.PathError, *os.LinkError:
		return true
	case interface{ Unwrap() []error }:
		return !slices.ContainsFunc(err.Unwrap(), func(joined error) bool { return !OnFilesAlone(joined) })
	}
	return err != nil && OnFilesAlone(errors.Unwrap(err))
}

// catchUpEvery is how often a lasting process looks for what a killed one left undone.
const catchUpEvery = 5 * time.Minute

func (s *Store) CatchUpIfDue(ctx context.Context) error {
	s.mu.Lock()
	// No other process keeps up a catalog that is in memory.
	due := time.Since(s.caughtUp) > catchUpEvery || s.CacheInMemory()
	s.mu.Unlock()
	if state, err := s.Catalog.State(ctx); due || err != nil || !state.Complete || !s.Catalog.Usable() {
		return s.CatchUp(ctx)
	}
	return s.CatchUpMarks(ctx)
}

// Retry runs operation, and once more on a rebuilt cache if it met one that was
// damaged, or was replaced under it, unless it has noted a write that must not be repeated.
// Its error has been through Explain.
func (s *Store) Retry(ctx context.Context, operation func() error) error {
	opened, writes := s.Catalog.Openings(), reply.Writes(ctx)
	err := operation()
	if err != nil && (!s.Catalog.Usable() || s.Catalog.Openings() != opened) {
		switch failure := s.CatchUp(ctx); {
		case reply.Writes(ctx) > writes:
			err = errors.Join(fmt.Errorf("the cache failed while the change was being stored; see whether it is there before you make it again: %w", err), failure)
		case failure != nil:
			err = failure
		default:
			err = operation()
		}
	}
	return s.Explain(err)
}

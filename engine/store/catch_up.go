package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"cce/engine/catalog"
	"cce/engine/logs"
	"cce/index"
)

// Past these ages a scratch file counts as a killed process's, and another release's cache as unused.
const (
	staleScratch = 10 * time.Minute
	staleCache   = 24 * time.Hour
)

// CacheVersion names the folder of the catalog and the index.
var CacheVersion = fmt.Sprintf("%d.%d", catalog.Version, index.Version)

// OpenCatalog opens the catalog unless it is usable. With discard it starts an empty one.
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

// catchUpEvery is how often a lasting process looks for what a killed one left undone.
const catchUpEvery = 5 * time.Minute

// CatchUpIfDue is CatchUp for a lasting process. Most calls look only at the marks.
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

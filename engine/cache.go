package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"slices"
	"time"

	"cce/engine/catalog"
	"cce/engine/logs"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/index"
)

// Past these ages a scratch file is taken for a killed process's, and another release's cache for unused.
const (
	staleScratch = 10 * time.Minute
	staleCache   = 24 * time.Hour
)

var cacheVersion = fmt.Sprintf("%d.%d", catalog.Version, index.Version)

// derivedDir returns the folder of the catalog and the index. They meet, and get round, a failure to make it.
func (e *Engine) derivedDir() string {
	dir, _ := e.journal.DerivedDir(cacheVersion)
	return dir
}

func (e *Engine) openCatalog(ctx context.Context, discard bool) error {
	return e.opening.Do(ctx, func() error {
		// Another goroutine may have just opened it, and be using it.
		if !discard && e.catalog.Usable() {
			return nil
		}
		return e.catalog.Open(ctx, discard)
	})
}

// CatchUp makes the cache agree with the journal. It rebuilds one that is
// missing, damaged or outdated, and finishes what a crash interrupted.
func (e *Engine) CatchUp(ctx context.Context) error {
	began := time.Now()
	if err := e.returnToDisk(ctx); err != nil {
		return err
	}
	if !e.catalog.Usable() {
		e.log.Write(ctx, slog.LevelWarn, logs.Cache, "the catalog is missing or damaged; rebuilding it")
		if err := e.openCatalog(ctx, false); err != nil {
			return err
		}
	}
	// A journal that takes no writes is read in the format that it has.
	if err := e.upgrade(ctx); unlessRefused(err) != nil {
		return err
	}
	if err := e.putOff(ctx, e.journal.FinishWrites()); err != nil {
		return err
	}
	if err := e.catalog.RetryFaults(ctx, e.config.Version); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{e.catchUpMarks, e.catchUpWindows, e.catchUpArchives} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	for _, err := range []error{
		e.withholdForkedTurns(ctx), e.finishPurges(ctx), e.finishCloses(ctx), e.settleWindows(ctx),
		e.journal.ClearScratch(staleScratch), e.journal.ClearOtherVersions(cacheVersion, staleCache),
	} {
		if err := e.putOff(ctx, err); err != nil {
			return err
		}
	}
	e.mu.Lock()
	e.caughtUp = began
	e.mu.Unlock()
	return nil
}

// putOff logs the failure of upkeep on a file, which the next catch-up tries again, and returns any other.
// A file that another program holds open must keep no chat from being read or stored.
func (e *Engine) putOff(ctx context.Context, err error) error {
	if !onFilesAlone(err) {
		return err
	}
	e.log.Write(ctx, slog.LevelWarn, logs.Cache, "a file could not be brought up to date; it will be tried again", "error", err)
	return nil
}

// onFilesAlone reports whether there is an error, and every one joined in it is about a file.
func onFilesAlone(err error) bool {
	switch err := err.(type) { //nolint:errorlint // errors.As would settle for one of several
	case *fs.PathError, *os.LinkError:
		return true
	case interface{ Unwrap() []error }:
		return !slices.ContainsFunc(err.Unwrap(), func(joined error) bool { return !onFilesAlone(joined) })
	}
	return err != nil && onFilesAlone(errors.Unwrap(err))
}

// catchUpEvery is how often a lasting process looks for what a killed one left undone.
const catchUpEvery = 5 * time.Minute

func (e *Engine) catchUpIfDue(ctx context.Context) error {
	e.mu.Lock()
	// No other process keeps up a catalog that is in memory.
	due := time.Since(e.caughtUp) > catchUpEvery || e.cacheInMemory()
	e.mu.Unlock()
	if state, err := e.catalog.State(ctx); due || err != nil || !state.Complete || !e.catalog.Usable() {
		return e.CatchUp(ctx)
	}
	return e.catchUpMarks(ctx)
}

// Retry runs operation, and once more on a rebuilt cache if it met one that was
// damaged, or was replaced under it, unless it has noted a write that must not be repeated.
// Its error has been through Explain.
func (e *Engine) Retry(ctx context.Context, operation func() error) error {
	opened, writes := e.catalog.Openings(), reply.Writes(ctx)
	err := operation()
	if err != nil && (!e.catalog.Usable() || e.catalog.Openings() != opened) {
		switch failure := e.CatchUp(ctx); {
		case reply.Writes(ctx) > writes:
			err = errors.Join(fmt.Errorf("the cache failed while the change was being stored; see whether it is there before you make it again: %w", err), failure)
		case failure != nil:
			err = failure
		default:
			err = operation()
		}
	}
	return e.Explain(err)
}

// catchUpArchives reads the archives that changed without the catalog.
func (e *Engine) catchUpArchives(ctx context.Context) error {
	state, stateErr := e.catalog.State(ctx)
	known, knownErr := e.catalog.Revisions(ctx)
	stored, storedErr := e.journal.Revisions(known)
	if err := errors.Join(stateErr, knownErr, storedErr); err != nil {
		return err
	}
	if err := e.putOff(ctx, e.finishForgets(ctx, stored, known)); err != nil {
		return err
	}
	either := maps.Clone(stored)
	maps.Copy(either, known)
	var jobs []job
	for _, folder := range slices.Sorted(maps.Keys(either)) {
		if known[folder] != stored[folder] {
			jobs = append(jobs, func(context.Context) (intake, error) { return e.reread(folder) })
		}
	}
	if err := e.ingest(ctx, taskRebuilding, jobs, &result.Sync{}); err != nil || state.Complete {
		return err
	}
	if err := e.putOff(ctx, e.journal.RefreshSpares()); err != nil {
		return err
	}
	return e.update(ctx, (*catalog.Tx).Complete)
}

// Rebuild remakes the catalog and the index from the journal.
func (e *Engine) Rebuild(ctx context.Context) (result.Rebuild, error) {
	var damage []result.Problem
	err := e.deriving.Do(ctx, func() (err error) {
		if e.catalog.Check(ctx) != nil || !e.catalog.Usable() {
			return e.openCatalog(ctx, true)
		}
		if damage, err = e.rescue(ctx); err != nil {
			return err
		}
		return e.update(ctx, (*catalog.Tx).Clear)
	})
	if err == nil {
		err = e.CatchUp(ctx)
	}
	if err == nil {
		err = e.RefreshIndex(ctx)
	}
	if err == nil && e.cacheInMemory() {
		err = cmp.Or(e.CheckSaving(), fmt.Errorf("the cache cannot be stored; free some space: %w", e.catalog.FileError()))
	}
	if err != nil {
		return result.Rebuild{}, err
	}
	sessions, turns, err := e.catalog.Counts(ctx)
	return result.Rebuild{Sessions: sessions, Turns: turns, Warnings: damage}, err
}

package engine

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"slices"
	"strings"

	"cce/engine/catalog"
	"cce/engine/journal"
	"cce/engine/logs"
	"cce/engine/result"
)

// Windows lists the windows, newest first.
func (e *Engine) Windows(ctx context.Context) (result.Windows, error) {
	book, err := e.currentLedger(ctx)
	if err != nil {
		return result.Windows{}, err
	}
	var list result.Windows
	for _, window := range book.Windows {
		list.Windows = append(list.Windows, book.window(window))
	}
	return list, nil
}

// window finds a window by its id, a unique prefix of that, a name that only it has, or Last.
func (e *Engine) window(ctx context.Context, id string) (catalog.Window, error) {
	windows, err := e.catalog.Windows(ctx)
	if err != nil {
		return catalog.Window{}, err
	}
	if id == Last && len(windows) > 0 {
		return windows[0], nil
	}
	at, err := ByPrefix("Window", id, windows, func(w catalog.Window) string { return w.ID })
	if err == nil {
		return windows[at], nil
	}
	var ids []string
	named := slices.DeleteFunc(windows, func(w catalog.Window) bool { return id == "" || !strings.EqualFold(w.Name, id) })
	for _, window := range named {
		ids = append(ids, window.ID)
	}
	if len(named) == 1 {
		return named[0], nil
	} else if len(named) > 1 {
		err = ambiguous("Window", id, ids)
	}
	return catalog.Window{}, err
}

// isClosing reports whether a window's close began and has not ended.
func isClosing(w catalog.Window) bool { return !w.Open() && !journal.HasManifest(w.Revision) }

// outdatedWindows compares the journal's windows with the catalog's. It returns
// those to read again, and the ids of those that are gone.
func (e *Engine) outdatedWindows(ctx context.Context) (changed []catalog.Window, gone []string, err error) {
	known, knownErr := e.catalog.Windows(ctx)
	revisions, err := e.journal.WindowRevisions()
	if err = errors.Join(err, knownErr); err != nil {
		return nil, nil, err
	}
	for _, window := range known {
		ref := journal.RefOf(window.Window).Folded()
		switch revisions[ref] {
		case "":
			gone = append(gone, window.ID)
		case window.Revision:
			delete(revisions, ref)
		}
	}
	for ref := range revisions {
		window, err := e.readWindow(ref)
		switch {
		case err == nil:
			window.Stale = 1
			changed = append(changed, window)
		case !errors.Is(err, journal.ErrForeign):
			// The rest of the journal stays usable; verify names this file.
			e.log.Write(ctx, slog.LevelWarn, logs.Cache, "a window cannot be read", "window_id", ref.ID, "workspace_key", ref.Workspace)
		}
	}
	return changed, gone, nil
}

func (e *Engine) readWindow(ref journal.WindowRef) (catalog.Window, error) {
	revision := e.journal.WindowRevision(ref)
	manifest, err := e.journal.Manifest(ref)
	if !errors.Is(err, fs.ErrNotExist) {
		return catalog.Window{Window: manifest.Window.Window, Revision: revision, Errors: len(manifest.Errors)}, err
	}
	open, err := e.journal.OpenWindow(ref)
	if err == nil && journal.RefOf(open.Window).Folded() != ref.Folded() {
		err = journal.ErrForeign
	}
	return catalog.Window{Window: open.Window, Revision: revision}, err
}

// catchUpWindows reads the windows that changed without the catalog.
func (e *Engine) catchUpWindows(ctx context.Context) error {
	if changed, gone, err := e.outdatedWindows(ctx); err != nil || len(changed)+len(gone) == 0 {
		return err
	}
	return e.deriving.Do(ctx, func() error { return e.reloadWindows(ctx) })
}

// reloadWindows is catchUpWindows for a caller that holds the derive lock.
func (e *Engine) reloadWindows(ctx context.Context) error {
	changed, gone, err := e.outdatedWindows(ctx)
	if err != nil || len(changed)+len(gone) == 0 {
		return err
	}
	return e.update(ctx, func(tx *catalog.Tx) {
		for _, id := range gone {
			tx.RemoveWindow(id)
		}
		for _, window := range changed {
			tx.PutWindow(window)
		}
	})
}

// changeOf describes a window after a change to it.
func (e *Engine) changeOf(ctx context.Context, id string, change result.WindowChange) (result.WindowChange, error) {
	window, err := e.window(ctx, id)
	if err != nil {
		return change, err
	}
	change.Window = describeWindow(window)
	if change.Window.SessionCount, change.Window.TurnCount, err = e.catalog.MemberCounts(ctx, id); err != nil || !journal.HasManifest(window.Revision) {
		return change, err
	}
	ref := journal.RefOf(window.Window)
	manifest, err := e.journal.Manifest(ref)
	change.ManifestPath, change.Errors = e.journal.ManifestPath(ref), manifestProblems(manifest)
	return change, err
}

func manifestProblems(manifest journal.Manifest) (found []result.Problem) {
	for _, failure := range manifest.Errors {
		found = append(found, result.Problem{Path: failure.Path, Message: failure.Message})
	}
	return found
}

package store

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"

	"cce/engine/catalog"
	"cce/engine/journal"
	"cce/engine/logs"
)

// IsClosing reports whether a window's close began and has not ended.
func IsClosing(w catalog.Window) bool { return !w.Open() && !journal.HasManifest(w.Revision) }

// outdatedWindows compares the journal's windows with the catalog's. It returns
// those to read again, and the ids of those that are gone.
func (s *Store) outdatedWindows(ctx context.Context) (changed []catalog.Window, gone []string, err error) {
	known, knownErr := s.Catalog.Windows.All(ctx)
	revisions, err := s.Journal.Windows.Revisions()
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
		window, err := s.ReadWindow(ref)
		switch {
		case err == nil:
			window.Stale = 1
			changed = append(changed, window)
		case !errors.Is(err, journal.ErrForeign):
			// The rest of the journal stays usable; verify names this file.
			s.Home.Log.Write(ctx, slog.LevelWarn, logs.Cache, "a window cannot be read",
				"window_id", ref.ID, "workspace_key", ref.Workspace)
		}
	}
	return changed, gone, nil
}

// ReadWindow reads a window from the journal, as the catalog would hold it.
func (s *Store) ReadWindow(ref journal.WindowRef) (catalog.Window, error) {
	revision := s.Journal.Windows.Revision(ref)
	manifest, err := s.Journal.Windows.Manifest(ref)
	if !errors.Is(err, fs.ErrNotExist) {
		return catalog.Window{Window: manifest.Window.Window, Revision: revision, Errors: len(manifest.Errors)}, err
	}
	open, err := s.Journal.Windows.OpenWindow(ref)
	if err == nil && journal.RefOf(open.Window).Folded() != ref.Folded() {
		err = journal.ErrForeign
	}
	return catalog.Window{Window: open.Window, Revision: revision}, err
}

// CatchUpWindows reads the windows that changed without the catalog.
func (s *Store) CatchUpWindows(ctx context.Context) error {
	if changed, gone, err := s.outdatedWindows(ctx); err != nil || len(changed)+len(gone) == 0 {
		return err
	}
	return s.Deriving.Do(ctx, func() error { return s.ReloadWindows(ctx) })
}

// ReloadWindows is CatchUpWindows for a caller that holds the derive lock.
func (s *Store) ReloadWindows(ctx context.Context) error {
	changed, gone, err := s.outdatedWindows(ctx)
	if err != nil || len(changed)+len(gone) == 0 {
		return err
	}
	return s.Update(ctx, func(tx *catalog.Tx) {
		for _, id := range gone {
			tx.RemoveWindow(id)
		}
		for _, window := range changed {
			tx.PutWindow(window)
		}
	})
}

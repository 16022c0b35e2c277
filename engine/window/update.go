package window

import (
	"context"
	"errors"
	"slices"
	"sync"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/home"
	"cce/engine/journal"
	"cce/engine/query"
	"cce/engine/store"
)

// Updater works out which turns a window has, and writes its files.
type Updater struct {
	Home      *home.Home
	Journal   *journal.Journal
	Catalog   *catalog.Catalog
	Store     *store.Store
	Snapshots *query.Snapshots

	mu sync.Mutex
	// baselines holds those of the windows that are not closed yet, which never change.
	baselines map[string]*baseline
}

// UpdateAll brings up to date the windows that a change may bear on: the
// turns of an open one, and the manifest and exports of a closed one.
func (u *Updater) UpdateAll(ctx context.Context) error {
	if stale, err := u.Catalog.Windows.Stale(ctx); err != nil || len(stale) == 0 {
		return err
	}
	return u.Store.Deriving.Do(ctx, func() error { return u.UpdateStale(ctx) })
}

// UpdateStale is UpdateAll for a caller that holds the derive lock.
func (u *Updater) UpdateStale(ctx context.Context) error {
	// In the middle of a rebuild, turns that are only not read yet would seem gone.
	if state, err := u.Catalog.State(ctx); err != nil || !state.Complete {
		return err
	}
	if err := u.Store.ReloadWindows(ctx); err != nil {
		return err
	}
	stale, err := u.Catalog.Windows.Stale(ctx)
	if err == nil {
		err = u.restoreListed(ctx, stale)
	}
	if err != nil {
		return err
	}
	marksIntact := u.Journal.Marks.Intact()
	for _, window := range slices.Backward(stale) {
		if !store.IsClosing(window) {
			err = errors.Join(err, u.updateFromFiles(ctx, window, marksIntact))
		}
	}
	return err
}

// restoreListed gives closed windows the turns that their manifests list, which
// the catalog lacks after a rebuild. Otherwise the first to be updated could get another's.
func (u *Updater) restoreListed(ctx context.Context, windows []catalog.Window) error {
	closed := slices.DeleteFunc(slices.Clone(windows), func(w catalog.Window) bool { return !journal.HasManifest(w.Revision) })
	if len(closed) < 2 {
		return nil
	}
	members := map[string][]catalog.Member{}
	for _, window := range closed {
		manifest, err := u.Journal.Windows.Manifest(journal.RefOf(window.Window))
		if err != nil {
			continue // verify names the damage
		}
		listed, err := u.listedMembers(ctx, window.Window, manifest)
		if err != nil {
			return err
		}
		members[window.ID] = listed.members()
	}
	return u.Store.Update(ctx, func(tx *catalog.Tx) {
		for id, listed := range members {
			tx.SetMembers(id, listed)
		}
	})
}

// updateFromFiles updates a window from its own files. If those cannot be read, it goes
// by what can; verify names the damage.
func (u *Updater) updateFromFiles(ctx context.Context, window catalog.Window, marksIntact bool) error {
	if window.Open() {
		if err := u.followProject(ctx, &window.Window); err != nil {
			return err
		}
		since, _ := u.baseline(window.Window)
		untimed, err := u.untimed(ctx, window.Window)
		if err != nil {
			return err
		}
		return u.updateWindow(ctx, window, journal.Manifest{Unexported: untimed}, since)
	}
	manifest, err := u.Journal.Windows.Manifest(journal.RefOf(window.Window))
	if err != nil {
		window.Stale = -window.Stale
		return u.Store.Update(ctx, func(tx *catalog.Tx) { tx.PutWindow(window) })
	}
	if !marksIntact {
		// Its files may have the last copy of some marks, so they stay as they are until a repair.
		turns, err := u.membersOf(ctx, window.Window, manifest, nil)
		window.Stale = -window.Stale
		if err != nil {
			return err
		}
		return u.Store.Update(ctx, func(tx *catalog.Tx) {
			tx.PutWindow(window)
			tx.SetMembers(window.ID, turns.members())
		})
	}
	return u.updateWindow(ctx, window, manifest, nil)
}

// followProject gives a window the workspaces that its project now has.
func (u *Updater) followProject(ctx context.Context, window *chat.Window) error {
	if window.Workspace.Key == chat.AllKey {
		return nil
	}
	snapshot, err := u.Snapshots.Current(ctx)
	if err == nil {
		window.Workspaces = snapshot.ProjectAround(window.Workspace).Workspaces
	}
	return err
}

// updateWindow works out a window's turns and, unless it is open, writes its files
// around manifest. The caller holds the derive lock.
func (u *Updater) updateWindow(ctx context.Context, window catalog.Window, manifest journal.Manifest, since *baseline) error {
	turns, err := u.membersOf(ctx, window.Window, manifest, since)
	if err != nil {
		return err
	}
	updated, retry := window, 0
	if !window.Open() {
		if retry, err = u.writeWindow(ctx, manifest, turns); err != nil {
			if window.Revision == "" {
				return err
			}
			// It stays stale, but shows its turns though the disk refused the write.
			return errors.Join(err, u.Store.Update(ctx, func(tx *catalog.Tx) { tx.SetMembers(window.ID, turns.members()) }))
		}
		if updated, err = u.Store.ReadWindow(journal.RefOf(window.Window)); err != nil {
			return err
		}
	}
	// Only the changes seen so far are struck off: a mark may have come meanwhile.
	updated.Stale = retry - window.Stale
	return u.Store.Update(ctx, func(tx *catalog.Tx) {
		tx.PutWindow(updated)
		tx.SetMembers(window.ID, turns.members())
		if store.IsClosing(window) {
			tx.OutdateWindowsAfter(window.Window)
		}
	})
}

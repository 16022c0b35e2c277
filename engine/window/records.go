package window

import (
	"context"
	"errors"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/home"
	"cce/engine/journal"
	"cce/engine/reply"
	"cce/engine/store"
)

// Records stores what the user decides about a window, and can take it back. Each
// decision is one write, from which the Updater can make the rest after a crash. Callers hold the derive lock.
type Records struct {
	Home    *home.Home
	Journal *journal.Journal
	Catalog *catalog.Catalog
	Store   *store.Store
	Updater *Updater
}

// record is a window's own files: its manifest or, until it has one, its open record and its baseline.
type record struct {
	manifest *journal.Manifest
	open     *journal.OpenWindow
	baseline journal.Baseline
	// err is why they could not be read. Such a window can still be closed or deleted, but for good.
	err error
}

func (r *Records) read(window catalog.Window) record {
	ref := journal.RefOf(window.Window)
	if journal.HasManifest(window.Revision) {
		manifest, err := r.Journal.Windows.Manifest(ref)
		return record{manifest: &manifest, err: err}
	}
	open, err := r.Journal.Windows.OpenWindow(ref)
	since, baselineErr := r.Updater.baseline(window.Window)
	return record{open: &open, baseline: since.stored, err: errors.Join(err, baselineErr)}
}

// stamp gives a window a time of change that is later than its last one, and than any removal of it.
func (r *Records) stamp(ctx context.Context, window *chat.Window) error {
	if err := r.Store.CatchUpMarks(ctx); err != nil {
		return err
	}
	removals, err := r.Catalog.Marks.OfKind(ctx, chat.WindowRemovedMark)
	window.Changed = max(r.Home.Now(), window.LastChange()+1, chat.WindowRemovals(removals)[window.ID]+1)
	return err
}

// saveChange stamps and stores a change to a window that has no manifest yet.
func (r *Records) saveChange(ctx context.Context, window *chat.Window) error {
	if err := r.stamp(ctx, window); err != nil {
		return err
	}
	return r.saveUnclosed(ctx, *window)
}

func (r *Records) saveUnclosed(ctx context.Context, window chat.Window) error {
	stored, err := r.Journal.Windows.OpenWindow(journal.RefOf(window))
	if err != nil {
		return err
	}
	if window.Started != stored.Started && !stored.BaselineAt.Known() {
		stored.BaselineAt = stored.Started
	}
	if window.Started != stored.Started || (window.Closed != stored.Closed && len(stored.Untimed) > 0) {
		moved := journal.Manifest{Unexported: stored.Untimed}
		moved.Window.Window = window
		if err := r.Updater.moveSpan(ctx, &moved, stored.Window); err != nil {
			return err
		}
		stored.Untimed = moved.Unexported
	}
	stored.Window = window
	return r.write(ctx, window, func() error { return r.Journal.Windows.SaveOpenWindow(stored) })
}

// saveManifest stamps and stores a change to a closed window.
func (r *Records) saveManifest(ctx context.Context, manifest *journal.Manifest) error {
	if err := r.stamp(ctx, &manifest.Window.Window); err != nil {
		return err
	}
	// A window whose deletion is being undone has no former manifest.
	if former, err := r.Journal.Windows.Manifest(journal.RefOf(manifest.Window.Window)); err == nil {
		manifest.NoteEdit(former)
	}
	return r.write(ctx, manifest.Window.Window, func() error { return r.Journal.Windows.SaveManifest(*manifest) })
}

// write runs a write to a window's files, and notes in the catalog that its turns and its neighbours' have to be worked out again.
func (r *Records) write(ctx context.Context, window chat.Window, write func() error) error {
	if err := r.Journal.Locked(ctx, write); err != nil {
		return err
	}
	stored, err := r.Store.ReadWindow(journal.RefOf(window))
	if err != nil {
		return err
	}
	stored.Stale = 1
	return r.Store.Update(ctx, func(tx *catalog.Tx) {
		tx.PutWindow(stored)
		tx.OutdateWindowsAround(window.ID)
	})
}

// markRemoved keeps another journal's copy of a closed window from bringing it back.
func (r *Records) markRemoved(ctx context.Context, window chat.Window) error {
	if window.Open() {
		return nil
	}
	return r.Store.AddMarks(ctx, []chat.Mark{{Kind: chat.WindowRemovedMark, Window: window.ID, At: window.LastChange() + 1}})
}

func (r *Records) remove(ctx context.Context, window chat.Window) error {
	if err := r.markRemoved(ctx, window); err != nil {
		return err
	}
	if err := r.removeFiles(ctx, window); err != nil {
		return err
	}
	reply.NoteWrite(ctx)
	return r.Store.Update(ctx, func(tx *catalog.Tx) { tx.RemoveWindow(window.ID) })
}

func (r *Records) removeFiles(ctx context.Context, window chat.Window) error {
	return r.Journal.Locked(ctx, func() error { return r.Journal.Windows.Remove(journal.RefOf(window)) })
}

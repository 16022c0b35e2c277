package window

import (
	"context"
	"fmt"
	"slices"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/reply"
)

// step is a change to one window. Before is empty for a new one, and after is nil for a deleted one.
type step struct {
	before record
	after  *chat.Window
}

func (s step) window() chat.Window {
	switch {
	case s.before.manifest != nil:
		return s.before.manifest.Window.Window
	case s.before.open != nil:
		return s.before.open.Window
	}
	return *s.after
}

// undoer returns what takes back the steps of one act. A start may have a second, the close that it caused.
// What they replaced is kept in memory alone, so that a deleted window leaves no text on disk.
func (r *Records) undoer(steps ...step) func(context.Context) error {
	return func(ctx context.Context) error {
		if err := r.Store.Deriving.Do(ctx, func() error { return r.undo(ctx, steps) }); err != nil {
			return err
		}
		return r.Store.RetryLater(ctx, r.Updater.UpdateAll(ctx))
	}
}

func (r *Records) undo(ctx context.Context, steps []step) error {
	if err := r.Store.ReloadWindows(ctx); err != nil {
		return err
	}
	windows, err := r.Catalog.Windows.All(ctx)
	if err != nil {
		return err
	}
	byID := map[string]*catalog.Window{}
	for i := range windows {
		byID[windows[i].ID] = &windows[i]
	}
	for _, step := range steps {
		was := step.window()
		rival := slices.IndexFunc(windows, func(w catalog.Window) bool {
			return w.Open() && w.ID != was.ID && w.ID != steps[0].window().ID && SameProject(w.Window, was)
		})
		switch now := byID[was.ID]; {
		case step.before.err != nil:
			return fmt.Errorf("this cannot be undone, as the window's files could not be read: %w", step.before.err)
		case (now == nil) != (step.after == nil), now != nil && !sameChoices(now.Window, *step.after):
			return reply.Errorf(reply.StaleEdit, "“%s” has changed since, so nothing was undone.", was.Title())
		case was.Open() && rival >= 0:
			return reply.Errorf(reply.StaleEdit, "“%s” has been started since, so nothing was undone.", windows[rival].Title())
		}
	}
	for _, step := range steps {
		if err := r.restore(ctx, step.before, byID[step.window().ID]); err != nil {
			return err
		}
	}
	reply.NoteWrite(ctx)
	return nil
}

// sameChoices compares what the user decides of a window.
func sameChoices(a, b chat.Window) bool {
	return a.Name == b.Name && a.Note == b.Note && a.Started == b.Started && a.Closed == b.Closed && slices.Equal(a.LeftOut, b.LeftOut)
}

// restore makes a window, which is nil if it was deleted, as an earlier record has it.
func (r *Records) restore(ctx context.Context, earlier record, now *catalog.Window) error {
	var last chat.Time
	if now != nil {
		last = now.LastChange()
	}
	switch {
	case earlier.manifest != nil:
		manifest := *earlier.manifest
		manifest.Window.Changed = max(manifest.Window.LastChange(), last)
		return r.restoreManifest(ctx, manifest)
	case earlier.open == nil:
		return r.remove(ctx, now.Window)
	}
	open, write := *earlier.open, r.Journal.Windows.Start
	open.Changed = max(open.Changed, last)
	if now != nil && journal.HasManifest(now.Revision) {
		write = r.Journal.Windows.Reopen
	}
	err := r.stamp(ctx, &open.Window)
	if err == nil {
		err = r.write(ctx, open.Window, func() error { return write(open, earlier.baseline) })
	}
	if err != nil || now == nil {
		return err
	}
	// The mark comes last, since after a crash it would stand for a deletion of the window that is still closed.
	return r.markRemoved(ctx, now.Window)
}

// restoreManifest keeps only the ids of the exports, which the next update writes anew, and none of a session that is now forgotten.
func (r *Records) restoreManifest(ctx context.Context, manifest journal.Manifest) error {
	forgotten, err := r.Store.Forgotten(ctx)
	if err != nil {
		return err
	}
	manifest.Forget(func(id string) bool { return forgotten[chat.FileName(id)] != "" })
	exports := manifest.Exports
	manifest.Exports = nil
	for _, export := range exports {
		if forgotten[chat.FileName(export.SessionID)] == "" {
			manifest.Exports = append(manifest.Exports,
				journal.Export{SessionID: export.SessionID, FileName: export.FileName, MDName: export.MDName, TurnIDs: export.TurnIDs})
		}
	}
	return r.saveManifest(ctx, &manifest)
}

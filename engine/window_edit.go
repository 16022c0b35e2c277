package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/reply"
	"cce/engine/result"
)

// PastWindow describes a window to make afterwards. From and To are as typed;
// an empty workspace means all.
type PastWindow struct{ Name, Workspace, From, To string }

// AddWindow makes a closed window over a past span, with the turns whose time lies in it.
func (e *Engine) AddWindow(ctx context.Context, past PastWindow) (result.WindowChange, error) {
	window := chat.Window{Reason: chat.MadeAfterwards}
	var nameErr, fromErr, toErr error
	window.Name, nameErr = Typed("name", past.Name, maxTitle)
	window.Started, fromErr = chat.ParseTime(past.From, e.config.Now())
	window.Closed, toErr = chat.ParseTime(cmp.Or(past.To, "now"), e.config.Now())
	if err := errors.Join(nameErr, fromErr, toErr); err != nil {
		return result.WindowChange{}, reply.Errorf(reply.BadRequest, "%w", err)
	}
	if window.Closed = min(window.Closed, e.Now()); window.Closed <= window.Started {
		return result.WindowChange{}, reply.Errorf(reply.BadRequest, "The window has to start before it ends, and in the past.")
	}
	_, scan, err := e.syncFiles(ctx, everyFile)
	if err == nil {
		window.Workspace, err = e.chooseWorkspace(ctx, cmp.Or(past.Workspace, chat.AllKey), scan)
	}
	if err == nil {
		err = e.deriving.Do(ctx, func() error {
			others, err := e.catalog.Windows(ctx)
			if window.ID = newWindowID(window.Started, others); err != nil {
				return err
			}
			manifest := journal.Manifest{CCEVersion: e.config.Version, Window: journal.ManifestWindow{Window: window}}
			manifest.Telemetry.BackendProbes = probe(window, scan)
			reply.NoteWrite(ctx)
			if err := e.settle(ctx, catalog.Window{Window: window}, manifest, nil); err != nil {
				return errors.Join(err, e.removeUnfinished(ctx, window))
			}
			return nil
		})
	}
	if err != nil {
		return result.WindowChange{}, err
	}
	return e.changeOf(ctx, window.ID, result.WindowChange{Code: reply.WindowClosed})
}

// removeUnfinished removes what was written of a window that could not be made.
func (e *Engine) removeUnfinished(ctx context.Context, window chat.Window) error {
	return e.journal.Locked(ctx, func() error { return e.journal.RemoveWindow(journal.RefOf(window)) })
}

// EditWindow sets a window's name and note. A nil one stays as it is.
func (e *Engine) EditWindow(ctx context.Context, id string, name, note *string) (result.WindowChange, error) {
	change := result.WindowChange{Code: reply.WindowChanged}
	err := e.changeWindow(ctx, id, func(window catalog.Window) error {
		var nameErr, noteErr error
		id, change.Former = window.ID, window.Title()
		window.Name, nameErr = Typed("name", *cmp.Or(name, &window.Name), maxTitle)
		window.Note, noteErr = Typed("note", *cmp.Or(note, &window.Note), maxNote)
		if err := errors.Join(nameErr, noteErr); err != nil {
			return err
		}
		if !journal.HasManifest(window.Revision) {
			return e.saveUnclosed(ctx, window.Window)
		}
		manifest, err := e.journal.Manifest(journal.RefOf(window.Window))
		if manifest.Window.Window = window.Window; err == nil {
			err = e.journal.Locked(ctx, func() error { return e.journal.SaveManifest(manifest) })
		}
		if err != nil {
			return err
		}
		return e.noteWindow(ctx, window.Window)
	})
	if err != nil {
		return result.WindowChange{}, err
	}
	return e.changeOf(ctx, id, change)
}

// DeleteWindow removes a window and its exports. Its chats stay in the journal.
func (e *Engine) DeleteWindow(ctx context.Context, id string) (done result.Done, err error) {
	err = e.changeWindow(ctx, id, func(window catalog.Window) error {
		done = result.Done{Code: reply.WindowChanged, Message: fmt.Sprintf("Deleted “%s”. Its chats are still in the journal.", window.Title())}
		if err := e.journal.Locked(ctx, func() error { return e.journal.RemoveWindow(journal.RefOf(window.Window)) }); err != nil {
			return err
		}
		reply.NoteWrite(ctx)
		return e.update(ctx, func(tx *catalog.Tx) { tx.RemoveWindow(window.ID) })
	})
	if err != nil {
		return done, err
	}
	return done, e.putOff(ctx, e.settleWindows(ctx))
}

// changeWindow runs change under the derive lock, on the window as it then is.
func (e *Engine) changeWindow(ctx context.Context, id string, change func(catalog.Window) error) error {
	return e.deriving.Do(ctx, func() error {
		if err := e.reloadWindows(ctx); err != nil {
			return err
		}
		window, err := e.window(ctx, id)
		if err != nil {
			return err
		}
		return change(window)
	})
}

package window

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/ingest"
	"cce/engine/input"
	"cce/engine/journal"
	"cce/engine/reply"
	"cce/engine/result"
)

// PastWindow describes a window to make afterwards. From and To are as typed;
// an empty workspace means all.
type PastWindow struct{ Name, Workspace, From, To string }

// Add makes a closed window over a past span, with the turns whose time lies in it.
func (s *Service) Add(ctx context.Context, past PastWindow) (result.WindowChange, error) {
	window := chat.Window{Reason: chat.MadeAfterwards}
	var nameErr, fromErr, toErr error
	window.Name, nameErr = input.Text("name", past.Name, input.MaxTitle)
	window.Started, fromErr = chat.ParseTime(past.From, s.Home.Config.Now())
	window.Closed, toErr = chat.ParseTime(cmp.Or(past.To, "now"), s.Home.Config.Now())
	if err := errors.Join(nameErr, fromErr, toErr); err != nil {
		return result.WindowChange{}, reply.Errorf(reply.BadRequest, "%w", err)
	}
	if window.Closed = min(window.Closed, s.Home.Now()); window.Closed <= window.Started {
		return result.WindowChange{}, reply.Errorf(reply.BadRequest, "The window has to start before it ends, and in the past.")
	}
	_, scan, err := s.Syncer.SyncFiles(ctx, ingest.EveryFile)
	if err == nil {
		window.Workspace, err = s.chooseWorkspace(ctx, cmp.Or(past.Workspace, chat.AllKey), scan)
	}
	if err == nil {
		err = s.Store.Deriving.Do(ctx, func() error {
			others, err := s.Catalog.Windows.All(ctx)
			window.ID = newWindowID(window.Started, others)
			if err != nil {
				return err
			}
			manifest := journal.Manifest{CCEVersion: s.Home.Config.Version, Window: journal.ManifestWindow{Window: window}}
			manifest.Telemetry.BackendProbes = probe(window, scan)
			reply.NoteWrite(ctx)
			if err := s.Updater.updateWindow(ctx, catalog.Window{Window: window}, manifest, nil); err != nil {
				return errors.Join(err, s.removeUnfinished(ctx, window))
			}
			return nil
		})
	}
	if err != nil {
		return result.WindowChange{}, err
	}
	return s.changeOf(ctx, window.ID, result.WindowChange{Code: reply.WindowClosed})
}

// removeUnfinished removes what was written of a window that could not be made.
func (s *Service) removeUnfinished(ctx context.Context, window chat.Window) error {
	return s.Journal.Locked(ctx, func() error { return s.Journal.Windows.Remove(journal.RefOf(window)) })
}

// Edit sets a window's name and note. A nil one stays as it is.
func (s *Service) Edit(ctx context.Context, id string, name, note *string) (result.WindowChange, error) {
	change := result.WindowChange{Code: reply.WindowChanged}
	err := s.changeWindow(ctx, id, func(window catalog.Window) error {
		var nameErr, noteErr error
		id, change.Former = window.ID, window.Title()
		window.Name, nameErr = input.Text("name", *cmp.Or(name, &window.Name), input.MaxTitle)
		window.Note, noteErr = input.Text("note", *cmp.Or(note, &window.Note), input.MaxNote)
		if err := errors.Join(nameErr, noteErr); err != nil {
			return err
		}
		if !journal.HasManifest(window.Revision) {
			return s.saveUnclosed(ctx, window.Window)
		}
		manifest, err := s.Journal.Windows.Manifest(journal.RefOf(window.Window))
		manifest.Window.Window = window.Window
		if err == nil {
			err = s.Journal.Locked(ctx, func() error { return s.Journal.Windows.SaveManifest(manifest) })
		}
		if err != nil {
			return err
		}
		return s.noteWindow(ctx, window.Window)
	})
	if err != nil {
		return result.WindowChange{}, err
	}
	return s.changeOf(ctx, id, change)
}

// Delete removes a window and its exports. Its chats stay in the journal.
func (s *Service) Delete(ctx context.Context, id string) (done result.Done, err error) {
	err = s.changeWindow(ctx, id, func(window catalog.Window) error {
		done = result.Done{
			Code: reply.WindowChanged, Message: fmt.Sprintf("Deleted “%s”. Its chats are still in the journal.", window.Title()),
		}
		if err := s.Journal.Locked(ctx, func() error { return s.Journal.Windows.Remove(journal.RefOf(window.Window)) }); err != nil {
			return err
		}
		reply.NoteWrite(ctx)
		return s.Store.Update(ctx, func(tx *catalog.Tx) { tx.RemoveWindow(window.ID) })
	})
	if err != nil {
		return done, err
	}
	return done, s.Store.RetryLater(ctx, s.Updater.UpdateAll(ctx))
}

// changeWindow runs change under the derive lock, on the window as it then is.
func (s *Service) changeWindow(ctx context.Context, id string, change func(catalog.Window) error) error {
	return s.Store.Deriving.Do(ctx, func() error {
		if err := s.Store.ReloadWindows(ctx); err != nil {
			return err
		}
		window, err := s.Find(ctx, id)
		if err != nil {
			return err
		}
		return change(window)
	})
}

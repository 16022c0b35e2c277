package window

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/ingest"
	"cce/engine/input"
	"cce/engine/journal"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
)

// Changes holds what to set of a window, as typed. A nil field stays as it is.
type Changes struct{ Name, Note, From, To *string }

// Edit sets a window's name, note and span. Giving an open window an end closes it.
func (s *Service) Edit(ctx context.Context, id string, changes Changes) (result.WindowChange, error) {
	if changes.From != nil || changes.To != nil {
		if _, _, err := s.Syncer.SyncFiles(ctx, ingest.EveryFile); err != nil {
			return result.WindowChange{}, err
		}
	}
	var former chat.Window
	change, err := s.change(ctx, id, func(window chat.Window) (chat.Window, error) {
		var nameErr, noteErr error
		former = window
		window.Name, nameErr = input.Text("name", *cmp.Or(changes.Name, &window.Name), input.MaxTitle)
		window.Note, noteErr = input.Text("note", *cmp.Or(changes.Note, &window.Note), input.MaxNote)
		if err := errors.Join(nameErr, noteErr); err != nil {
			return window, err
		}
		if window.Name != former.Name {
			window.NamedAfter = ""
		}
		return withSpan(window, changes.From, changes.To, s.Home.Now())
	})
	switch w := change.Window; {
	case w.Started != former.Started || w.Closed != former.Closed:
		change.Message = fmt.Sprintf("“%s” now has %s in %s.",
			w.Title(), result.Count(w.TurnCount, "turn"), result.Count(w.SessionCount, "session"))
	case w.Name != former.Name:
		change.Message = fmt.Sprintf("Renamed “%s” to “%s”.", former.Title(), w.Title())
	default:
		change.Message = fmt.Sprintf("Saved “%s”.", w.Title())
	}
	return change, err
}

// LeaveOut takes a session out of a window, with any turns that it has yet to get, or else puts it back.
func (s *Service) LeaveOut(ctx context.Context, id, sessionID string, putBack bool) (result.WindowChange, error) {
	session, _, err := s.Sessions.Resolve(ctx, query.Ref{Session: sessionID})
	if err != nil {
		return result.WindowChange{}, err
	}
	change, err := s.change(ctx, id, func(window chat.Window) (chat.Window, error) {
		member := slices.ContainsFunc(session.Turns, func(turn chat.TurnSummary) bool { return slices.Contains(turn.Windows, window.ID) })
		switch out := window.LeavesOut(session); {
		case out && putBack:
			window.LeftOut = slices.DeleteFunc(slices.Clone(window.LeftOut), session.HasID)
		case !out && !member && (putBack || !window.Open()):
			return window, reply.Errorf(reply.NotFound, "“%s” has no turn of “%s”.", window.Title(), session.Title)
		case !out && !putBack:
			window.LeftOut = append(slices.Clone(window.LeftOut), session.ID)
		}
		return window, nil
	})
	change.Message = fmt.Sprintf("Left “%s” out of “%s”.", session.Title, change.Window.Title())
	if putBack {
		change.Message = fmt.Sprintf("Put “%s” back in “%s”.", session.Title, change.Window.Title())
	}
	return change, err
}

// Delete removes a window and its exports, and returns it as it was. Its chats stay in the journal.
func (s *Service) Delete(ctx context.Context, id string) (result.WindowChange, error) {
	change := result.WindowChange{Code: reply.WindowChanged}
	err := s.locked(ctx, id, func(window catalog.Window) error {
		change.Window, change.Undo = query.DescribeWindow(window), s.Records.undoer(step{before: s.Records.read(window)})
		return s.Records.remove(ctx, window.Window)
	})
	if err != nil {
		return result.WindowChange{}, err
	}
	change.Message = fmt.Sprintf("Deleted “%s”. Its chats are still in the journal.", change.Window.Title())
	return change, s.Store.RetryLater(ctx, s.Updater.UpdateAll(ctx))
}

// change stores what edit makes of a window, and brings its turns and files up to date.
func (s *Service) change(ctx context.Context, id string, edit func(chat.Window) (chat.Window, error)) (result.WindowChange, error) {
	change := result.WindowChange{Code: reply.WindowChanged}
	err := s.locked(ctx, id, func(stored catalog.Window) error {
		id = stored.ID
		edited, err := edit(stored.Window)
		if err != nil || sameChoices(edited, stored.Window) {
			return err
		}
		change.Undo = s.Records.undoer(step{s.Records.read(stored), &edited})
		return s.Records.saveEdit(ctx, stored, edited)
	})
	if err == nil {
		change.Errors, err = s.finishClosesIfPossible(context.WithoutCancel(ctx))
	}
	if err == nil {
		err = s.Store.RetryLater(ctx, s.Updater.UpdateAll(ctx))
	}
	if err != nil {
		return result.WindowChange{}, err
	}
	return s.changeOf(ctx, id, change)
}

func (r *Records) saveEdit(ctx context.Context, stored catalog.Window, edited chat.Window) error {
	if !journal.HasManifest(stored.Revision) {
		return r.saveChange(ctx, &edited)
	}
	manifest, err := r.Journal.Windows.Manifest(journal.RefOf(edited))
	manifest.Window.Window = edited
	if err == nil && (edited.Started != stored.Started || edited.Closed != stored.Closed) {
		err = r.Updater.moveSpan(ctx, &manifest, stored.Window)
	}
	if err != nil {
		return err
	}
	return r.saveManifest(ctx, &manifest)
}

// locked runs change under the derive lock, on the window as it then is.
func (s *Service) locked(ctx context.Context, id string, change func(catalog.Window) error) error {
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

package window

import (
	"context"
	"errors"
	"slices"

	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/reply"
)

// withSpan returns a window with the start and the end that were typed. A nil one stays as it is.
// The end takes in all of the minute or day that it names, up to now, and closes an open window.
func withSpan(window chat.Window, from, to *string, now chat.Time) (chat.Window, error) {
	var fromErr, toErr error
	if from != nil {
		window.Started, fromErr = chat.ParseTime(*from, now.Local())
	}
	if to != nil {
		if window.Reason == "" {
			window.Reason = chat.ClosedByUser
		}
		window.Closed, toErr = chat.ParseEnd(*to, now.Local())
		window.Closed = min(window.Closed, now)
	}
	if err := errors.Join(fromErr, toErr); err != nil {
		return window, reply.Errorf(reply.BadRequest, "%w", err)
	}
	if (from != nil || to != nil) && (window.Started >= now || (!window.Open() && window.Closed < window.Started)) {
		return window, reply.Errorf(reply.BadRequest, "The window has to start before it ends, and in the past.")
	}
	return window, nil
}

// moveSpan makes a manifest's lists fit the new span of its window. They lose the turns beyond an end
// that moved inwards. A fixed window, which takes none by their time, is given those of the time that was added.
func (u *Updater) moveSpan(ctx context.Context, manifest *journal.Manifest, former chat.Window) error {
	window := &manifest.Window.Window
	if err := u.followProject(ctx, window); err != nil {
		return err
	}
	listed, err := u.listedMembers(ctx, *window, *manifest)
	if err != nil {
		return err
	}
	cutOff := func(at chat.Time) bool {
		endsEarlier := window.Closed < former.Closed || (former.Open() && !window.Open())
		return (window.Started > former.Started && at < window.Started) || (endsEarlier && at > window.Closed)
	}
	trimmed := func(sessionID string, ids []string) []string {
		session := listed.sessions[sessionID]
		if session == nil {
			return ids
		}
		find := session.TurnFinder()
		return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
			turn := find(id, "")
			return turn != nil && cutOff(timeOf(session, turn))
		})
	}
	for i, export := range manifest.Exports {
		manifest.Exports[i].TurnIDs = trimmed(export.SessionID, export.TurnIDs)
	}
	for i, list := range manifest.Unexported {
		manifest.Unexported[i].TurnIDs = trimmed(list.SessionID, list.TurnIDs)
	}
	err = u.listTimeless(ctx, manifest, func(at chat.Time) bool { return window.Spans(at) && !former.Spans(at) })
	if err != nil || !window.Fixed {
		return err
	}
	clear(listed.rows)
	earlier, later := *window, *window
	earlier.Closed, later.Started = min(window.Closed, max(former.Started-1, 1)), max(window.Started, former.Closed+1)
	err = errors.Join(listed.addInSpan(ctx, earlier), listed.addInSpan(ctx, later))
	manifest.Unexported = append(manifest.Unexported, turnLists(listed.gathered())...)
	return err
}

// listTimeless adds to a manifest the turns with no time of their own whose timeOf the user has named.
// They are listed once, as a session's time moves on with it.
func (u *Updater) listTimeless(ctx context.Context, manifest *journal.Manifest, named func(chat.Time) bool) error {
	snapshot, err := u.Snapshots.Current(ctx)
	if err != nil {
		return err
	}
	for _, session := range snapshot.Sessions {
		list, at := journal.TurnList{SessionID: session.ID}, session.Updated
		for i := range session.Conversation() {
			if turn := &session.Turns[i]; turn.Time.Known() {
				at = turn.Time
			} else if !turn.IsCopy() && named(at) {
				list.TurnIDs = append(list.TurnIDs, turn.ID)
			}
		}
		if list.TurnIDs != nil && manifest.Window.CoversSession(session) {
			manifest.Unexported = append(manifest.Unexported, list)
		}
	}
	return nil
}

// untimed returns the turns that were listed for a window while it was open, but for those of sessions that are gone.
func (u *Updater) untimed(ctx context.Context, window chat.Window) (lists []journal.TurnList, err error) {
	open, _ := u.Journal.Windows.OpenWindow(journal.RefOf(window)) // verify names the damage
	for _, list := range open.Untimed {
		session, err := u.Catalog.Sessions.Summary(ctx, list.SessionID)
		if err != nil {
			return nil, err
		}
		if session != nil {
			lists = append(lists, list)
		}
	}
	return lists, nil
}

// timeOf returns a turn's time or, if it has none, that of the nearest turn before it, or else the session's.
func timeOf(session *chat.SessionSummary, turn *chat.TurnSummary) chat.Time {
	if !turn.Time.Known() {
		for _, earlier := range slices.Backward(session.Conversation()) {
			if earlier.Number < turn.Number && earlier.Time.Known() {
				return earlier.Time
			}
		}
	}
	return session.When(turn)
}

package chat

import (
	"cmp"
	"fmt"
	"slices"
)

// Window is a named span of work in one project, or in all.
type Window struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// NamedAfter is the id of the session whose title became the name, which is forgotten with it.
	NamedAfter string    `json:"named_after,omitempty"`
	Note       string    `json:"note,omitempty"`
	Workspace  Workspace `json:"workspace"`
	// Workspaces are those of Workspace's project, as it was when the span was last set.
	// A window on all projects has none, nor has one of release 1.0.0.
	Workspaces []Workspace `json:"workspaces,omitempty"`
	Started    Time        `json:"started_at"`
	// Closed is unknown while the window is open.
	Closed Time   `json:"closed_at"`
	Reason string `json:"close_reason,omitempty"`
	// Fixed means that it holds the turns that it was made of, and takes no others by their time.
	Fixed bool `json:"fixed,omitzero"`
	// LeftOut holds the ids of the sessions that the user took out of it.
	LeftOut []string `json:"left_out,omitempty"`
	// Changed is when the user last closed or edited it. It only grows, even if the clock goes back.
	Changed Time `json:"changed_at,omitzero"`
}

// Reasons that a window closed.
const (
	ClosedByUser    = "user_command"
	ClosedByOverlap = "overlap_new_window"
	MadeAfterwards  = "past_span"
)

// WindowID returns an id such as 2026-01-31T22-10-00Z_window-0007.
func WindowID(started Time, digits int) string {
	return fmt.Sprintf("%s_window-%04d", started.Local().UTC().Format("2006-01-02T15-04-05Z"), digits)
}

// Open reports whether the window is still running.
func (w Window) Open() bool { return !w.Closed.Known() }

// Spans reports whether t lies between the window's start and its close.
func (w Window) Spans(t Time) bool { return t >= w.Started && (w.Open() || t <= w.Closed) }

// LastChange tells the later of two copies of a window. One of release 1.0.0 goes by its close.
func (w Window) LastChange() Time { return cmp.Or(w.Changed, w.Closed) }

// Keys returns those by which the window's workspaces are known.
func (w Window) Keys() []string {
	keys := []string{w.Workspace.Key, w.Workspace.FolderKey()}
	for _, workspace := range w.Workspaces {
		keys = append(keys, workspace.Key, workspace.FolderKey())
	}
	return keys
}

// Covers reports whether the window takes in work from any of workspaces.
func (w Window) Covers(workspaces ...Workspace) bool {
	return w.Workspace.Key == AllKey || slices.ContainsFunc(workspaces, func(other Workspace) bool {
		folder := other.FolderKey()
		same := func(own Workspace) bool {
			return own.Key == other.Key || own.Key == folder || slices.Contains([]string{other.Key, folder}, own.FolderKey())
		}
		return same(w.Workspace) || slices.ContainsFunc(w.Workspaces, same)
	})
}

// CoversSession is Covers for a session, which the user may have put in a project other than its folder's.
func (w Window) CoversSession(session *SessionSummary) bool {
	if session.BoundTo != "" && len(w.Workspaces) > 0 {
		return w.Covers(Workspace{Key: session.BoundTo})
	}
	return w.Workspace.Key == AllKey || w.Covers(session.Stored.Workspaces...)
}

// LeavesOut reports whether the user took a session out of the window, by any id that it has had.
func (w Window) LeavesOut(session *SessionSummary) bool {
	return slices.ContainsFunc(w.LeftOut, session.HasID)
}

// HasID reports whether the session has or had an id.
func (s *SessionSummary) HasID(id string) bool {
	return id == s.ID || slices.Contains(s.Stored.Aliases, id)
}

// Title is the window's name, or words for one that has none.
func (w Window) Title() string {
	if w.Name != "" {
		return w.Name
	}
	return "Window of " + w.Started.Local().Format("Jan 2, 15:04")
}

// WindowRemovals returns, by window id, when each was last deleted or reopened.
// A copy of a closed window whose LastChange is earlier than that is out of date.
func WindowRemovals(marks []Mark) map[string]Time {
	removed := map[string]Time{}
	for _, mark := range marks {
		if mark.Kind == WindowRemovedMark {
			removed[mark.Window] = max(removed[mark.Window], mark.At)
		}
	}
	return removed
}

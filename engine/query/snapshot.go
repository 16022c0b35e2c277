package query

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/home"
	"cce/engine/result"
)

// Snapshots keeps the latest Snapshot.
type Snapshots struct {
	Home    *home.Home
	Catalog *catalog.Catalog

	mu       sync.Mutex
	snapshot *Snapshot
}

func compareActions(a, b chat.Action) int {
	rank := func(values []string, x, y string) int { return slices.Index(values, x) - slices.Index(values, y) }
	return cmp.Or(rank(chat.ActionStatuses(), a.Status, b.Status),
		rank(chat.ActionPriorities(), a.Priority, b.Priority), cmp.Compare(b.Created, a.Created))
}

// Snapshot is the overview arranged by day and by window. It is worked out once
// for each state of the catalog, and never changed.
type Snapshot struct {
	*catalog.Overview
	// days holds the conversations' turns by local date, and InWindow all turns by window. Neither has copies.
	days        map[string][]SessionTurns
	InWindow    map[string][]SessionTurns
	WindowsByID map[string]chat.Window
	// moments and bookmarks are sorted newest first.
	moments   []result.Moment
	bookmarks []result.Bookmark
	Actions   []chat.Action
	projects  *projectTable
	Totals    result.Totals
	// markedCopies says of each copy whether it has a bookmark or a moment of its own.
	markedCopies map[int64]bool
	// stretches holds each project's, oldest first. They are worked out when first asked for.
	stretches func() map[*result.Project][]*Stretch
}

// Current returns the snapshot of the catalog as it now is.
func (s *Snapshots) Current(ctx context.Context) (*Snapshot, error) {
	overview, err := s.Catalog.Overview(ctx)
	s.mu.Lock()
	snapshot := s.snapshot
	s.mu.Unlock()
	if err != nil || (snapshot != nil && snapshot.Overview == overview) {
		return snapshot, err
	}
	marks, err := s.Catalog.Marks.OfKind(ctx, chat.ActionMark)
	if err != nil {
		return nil, err
	}
	saved, err := s.Catalog.Marks.OfKind(ctx, chat.ProjectMark)
	if err != nil {
		return nil, err
	}
	recorded, err := s.Catalog.Marks.OfKind(ctx, chat.RepositoryMark)
	if err != nil {
		return nil, err
	}
	projects := newProjectTable(overview.Sessions, saved, RepositoriesOf(overview.Sessions, recorded), s.Home)
	snapshot = newSnapshot(overview, chat.ActionsOf(marks), projects)
	s.mu.Lock()
	s.snapshot = snapshot
	s.mu.Unlock()
	return snapshot, nil
}

func newSnapshot(overview *catalog.Overview, actions []chat.Action, projects *projectTable) *Snapshot {
	s := &Snapshot{
		Overview: overview, projects: projects, days: map[string][]SessionTurns{},
		InWindow: map[string][]SessionTurns{}, WindowsByID: map[string]chat.Window{},
	}
	for _, window := range overview.Windows {
		s.WindowsByID[window.ID] = window.Window
	}
	s.Actions = slices.DeleteFunc(actions, func(action chat.Action) bool { return action.SessionID != "" })
	var copies []catalog.Place
	for _, session := range overview.Sessions {
		copies = append(copies, s.addSession(session)...)
	}
	s.addCopies(copies)
	slices.SortStableFunc(s.moments, func(a, b result.Moment) int { return cmp.Compare(b.Time, a.Time) })
	slices.SortStableFunc(s.bookmarks, func(a, b result.Bookmark) int { return cmp.Compare(b.Added, a.Added) })
	slices.SortStableFunc(s.Actions, compareActions)
	s.addTotals()
	s.stretches = sync.OnceValue(s.findStretches)
	return s
}

// addSession returns the turns that are copies, of which it adds only the bookmarks.
func (s *Snapshot) addSession(session *chat.SessionSummary) (copies []catalog.Place) {
	s.Actions = append(s.Actions, session.Actions...)
	if session.Bookmarked {
		s.bookmarks = append(s.bookmarks,
			result.Bookmark{TurnRef: result.RefOf(session, nil), Note: session.Note, Added: session.BookmarkedAt})
	}
	var calendar Calendar
	var windows []string
	for i := range session.Turns {
		turn := &session.Turns[i]
		if turn.Bookmarked() {
			s.bookmarks = append(s.bookmarks,
				result.Bookmark{TurnRef: result.RefOf(session, turn), Note: turn.Note, Added: turn.BookmarkedAt})
		}
		if turn.IsCopy() {
			copies = append(copies, catalog.Place{Session: session, Turn: turn})
			continue
		}
		if !turn.Superseded {
			addSessionTurns(s.days, calendar.DayOf(session.When(turn)), session, turn)
		}
		for _, id := range turn.Windows {
			addSessionTurns(s.InWindow, id, session, turn)
			if !slices.Contains(windows, id) {
				windows = append(windows, id)
			}
		}
		if !sentAgain(session, turn) {
			s.moments = append(s.moments, momentsOf(session, turn)...)
		}
	}
	for _, tag := range session.Tags {
		s.moments = append(s.moments, result.Moment{Tag: tag, TurnRef: result.RefOf(session, nil), Text: session.Title, WindowIDs: windows})
	}
	return copies
}

// sentAgain reports whether a tagged turn got no answer and was replaced by the same prompt, as an editor does while it is starting.
func sentAgain(session *chat.SessionSummary, turn *chat.TurnSummary) bool {
	if !turn.Superseded || turn.AnswerBytes > 0 || len(turn.Tags) == 0 {
		return false
	}
	return slices.ContainsFunc(session.Turns, func(other chat.TurnSummary) bool {
		return !other.Superseded && other.Number == turn.Number && other.Headline == turn.Headline &&
			slices.Equal(other.TagNames(), turn.TagNames())
	})
}

func momentsOf(session *chat.SessionSummary, turn *chat.TurnSummary) (moments []result.Moment) {
	for _, tag := range turn.Tags {
		moments = append(moments, result.Moment{
			Tag: tag.Name, TurnRef: result.RefOf(session, turn), Text: cmp.Or(tag.Text, turn.Headline), WindowIDs: turn.Windows,
		})
	}
	return moments
}

// Calendar spares working out a date again for the next turn of the same day.
type Calendar struct {
	day        string
	start, end chat.Time
}

// DayOf returns the local date of a time.
func (c *Calendar) DayOf(t chat.Time) string {
	if t < c.start || t >= c.end {
		c.day, c.start, c.end = t.Day(), chat.TimeOf(chat.DayStart(t.Local(), 0)), chat.TimeOf(chat.DayStart(t.Local(), 1))
	}
	return c.day
}

func (s *Snapshot) addTotals() {
	t := result.Totals{Sessions: len(s.Sessions), Moments: len(onePerTurn(s.moments)), Bookmarks: len(s.bookmarks)}
	agents, machines := Tallies{}, Tallies{}
	for _, session := range s.Sessions {
		t.Turns += session.TurnCount
		agents.Add(session.Agent, session.Stored.AgentName)
		if session.Hidden {
			t.Hidden++
		}
		for _, name := range session.Machines {
			machines.Add(name, name)
		}
		if session.ArchiveOnly {
			t.ArchiveOnly++
		}
	}
	for _, project := range s.projects.all {
		if project.Sessions > 0 {
			t.Projects = append(t.Projects, *project)
		}
	}
	tags := Tallies{}
	for _, moment := range s.moments {
		tags.Add(moment.Tag, moment.Tag)
	}
	for _, action := range s.Actions {
		if action.Pending() {
			t.Actions++
		}
	}
	for _, window := range s.Windows {
		if window.Open() {
			t.Open = append(t.Open, s.Window(window))
		}
	}
	t.Tags, t.Agents, t.Machines = tags.Sorted(), agents.Sorted(), machines.Sorted()
	s.Totals = t
}

// Window returns a window with its counts.
func (s *Snapshot) Window(stored catalog.Window) result.Window {
	window := DescribeWindow(stored)
	for _, part := range s.InWindow[stored.ID] {
		window.SessionCount++
		for _, turn := range part.Turns {
			if !turn.Superseded {
				window.TurnCount++
			}
		}
	}
	return window
}

// DescribeWindow returns a window without its counts.
func DescribeWindow(stored catalog.Window) result.Window {
	return result.Window{Window: stored.Window, WorkspaceKey: stored.Workspace.Key, IsOpen: stored.Open(), ErrorCount: stored.Errors}
}

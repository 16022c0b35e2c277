package query

import (
	"cmp"
	"context"
	"maps"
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
	return cmp.Or(rank(chat.ActionStatuses(), a.Status, b.Status), rank(chat.ActionPriorities(), a.Priority, b.Priority), cmp.Compare(b.Created, a.Created))
}

// Snapshot is the overview arranged by day and by window. It is worked out once
// for each state of the catalog, and never changed.
type Snapshot struct {
	*catalog.Overview
	// days holds the conversations' turns by local date, and inWindow all turns by window. Neither has copies.
	days        map[string][]SessionTurns
	InWindow    map[string][]SessionTurns
	WindowsByID map[string]chat.Window
	// moments and bookmarks are sorted newest first.
	moments   []result.Moment
	bookmarks []result.Bookmark
	Actions   []chat.Action
	projects  *projectTable
	Totals    result.Totals
	// standIns holds the copies that count in place of a superseded original.
	standIns []catalog.Place
	// markedCopies says of each copy whether it has a bookmark or a moment of its own.
	markedCopies map[int64]bool
}

// SessionTurns is some of one session's turns.
type SessionTurns struct {
	Session *chat.SessionSummary
	Turns   []*chat.TurnSummary
}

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
	snapshot = newSnapshot(overview, chat.ActionsOf(marks), newProjectTable(overview.Sessions, saved, s.Home.Config.Env.Home()))
	s.mu.Lock()
	s.snapshot = snapshot
	s.mu.Unlock()
	return snapshot, nil
}

func newSnapshot(overview *catalog.Overview, actions []chat.Action, projects *projectTable) *Snapshot {
	l := &Snapshot{Overview: overview, projects: projects, days: map[string][]SessionTurns{}, InWindow: map[string][]SessionTurns{}, WindowsByID: map[string]chat.Window{}}
	for _, window := range overview.Windows {
		l.WindowsByID[window.ID] = window.Window
	}
	l.Actions = slices.DeleteFunc(actions, func(action chat.Action) bool { return action.SessionID != "" })
	var copies []catalog.Place
	for _, session := range overview.Sessions {
		copies = append(copies, l.addSession(session)...)
	}
	l.addCopies(copies)
	slices.SortStableFunc(l.moments, func(a, b result.Moment) int { return cmp.Compare(b.Time, a.Time) })
	slices.SortStableFunc(l.bookmarks, func(a, b result.Bookmark) int { return cmp.Compare(b.Added, a.Added) })
	slices.SortStableFunc(l.Actions, compareActions)
	l.addTotals()
	return l
}

// addSession returns the turns that are copies, of which it adds only the bookmarks.
func (l *Snapshot) addSession(session *chat.SessionSummary) (copies []catalog.Place) {
	l.Actions = append(l.Actions, session.Actions...)
	if session.Bookmarked {
		l.bookmarks = append(l.bookmarks, result.Bookmark{TurnRef: result.RefOf(session, nil), Note: session.Note, Added: session.BookmarkedAt})
	}
	var calendar calendar
	var windows []string
	for i := range session.Turns {
		turn := &session.Turns[i]
		if turn.Bookmarked() {
			l.bookmarks = append(l.bookmarks, result.Bookmark{TurnRef: result.RefOf(session, turn), Note: turn.Note, Added: turn.BookmarkedAt})
		}
		if turn.IsCopy() {
			copies = append(copies, catalog.Place{Session: session, Turn: turn})
			continue
		}
		if !turn.Superseded {
			addSessionTurns(l.days, calendar.dayOf(session.When(turn)), session, turn)
		}
		for _, id := range turn.Windows {
			if addSessionTurns(l.InWindow, id, session, turn); !slices.Contains(windows, id) {
				windows = append(windows, id)
			}
		}
		l.moments = append(l.moments, momentsOf(session, turn)...)
	}
	for _, tag := range session.Tags {
		l.moments = append(l.moments, result.Moment{Tag: tag, TurnRef: result.RefOf(session, nil), Text: session.Title, WindowIDs: windows})
	}
	return copies
}

func addSessionTurns(shares map[string][]SessionTurns, key string, session *chat.SessionSummary, turn *chat.TurnSummary) {
	list := shares[key]
	if len(list) == 0 || list[len(list)-1].Session != session {
		list = append(list, SessionTurns{Session: session})
		shares[key] = list
	}
	list[len(list)-1].Turns = append(list[len(list)-1].Turns, turn)
}

func momentsOf(session *chat.SessionSummary, turn *chat.TurnSummary) (moments []result.Moment) {
	for _, tag := range turn.Tags {
		moments = append(moments, result.Moment{Tag: tag.Name, TurnRef: result.RefOf(session, turn), Text: cmp.Or(tag.Text, turn.Headline), WindowIDs: turn.Windows})
	}
	return moments
}

// calendar spares working out a date again for the next turn of the same day.
type calendar struct {
	day        string
	start, end chat.Time
}

func (c *calendar) dayOf(t chat.Time) string {
	if t < c.start || t >= c.end {
		c.day, c.start, c.end = t.Day(), chat.TimeOf(chat.DayStart(t.Local(), 0)), chat.TimeOf(chat.DayStart(t.Local(), 1))
	}
	return c.day
}

func (l *Snapshot) addTotals() {
	t := result.Totals{Sessions: len(l.Sessions), Moments: len(l.moments), Bookmarks: len(l.bookmarks)}
	for _, session := range l.Sessions {
		if t.Turns += session.TurnCount; session.ArchiveOnly {
			t.ArchiveOnly++
		}
	}
	for _, project := range l.projects.all {
		if project.Sessions > 0 {
			t.Projects = append(t.Projects, *project)
		}
	}
	tags := Tallies{}
	for _, moment := range l.moments {
		tags.Add(moment.Tag, moment.Tag)
	}
	for _, action := range l.Actions {
		if action.Pending() {
			t.Actions++
		}
	}
	for _, window := range l.Windows {
		if window.Open() {
			t.Open = append(t.Open, l.Window(window))
		}
	}
	t.Tags = tags.Sorted()
	l.Totals = t
}

// Window returns a window with its counts.
func (l *Snapshot) Window(stored catalog.Window) result.Window {
	window := DescribeWindow(stored)
	for _, part := range l.InWindow[stored.ID] {
		window.SessionCount++
		for _, turn := range part.Turns {
			if !turn.Superseded {
				window.TurnCount++
			}
		}
	}
	return window
}

func DescribeWindow(stored catalog.Window) result.Window {
	return result.Window{Window: stored.Window, WorkspaceKey: stored.Workspace.Key, IsOpen: stored.Open(), ErrorCount: stored.Errors}
}

// Tallies counts things by value.
type Tallies map[string]*result.Tally

func (t Tallies) Add(value, label string) { t.AddMany(value, label, 1) }

func (t Tallies) AddMany(value, label string, count int) {
	tally := t[value]
	if tally == nil {
		tally = &result.Tally{Value: value, Label: label}
		t[value] = tally
	}
	tally.Count += count
}

// Sorted returns the commonest first.
func (t Tallies) Sorted() []result.Tally {
	list := make([]result.Tally, 0, len(t))
	for _, value := range slices.Sorted(maps.Keys(t)) {
		list = append(list, *t[value])
	}
	slices.SortStableFunc(list, func(a, b result.Tally) int { return cmp.Compare(b.Count, a.Count) })
	return list
}

// Summaries returns copies of the turns' summaries.
func (s SessionTurns) Summaries() []chat.TurnSummary {
	turns := make([]chat.TurnSummary, len(s.Turns))
	for i, turn := range s.Turns {
		turns[i] = *turn
	}
	return turns
}

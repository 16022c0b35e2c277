package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/result"
)

// ledger is the overview arranged by day and by window. It is worked out once
// for each state of the catalog, and never changed.
type ledger struct {
	*catalog.Overview
	// days holds the conversations' turns by local date, and inWindow all turns by window. Neither has copies.
	days     map[string][]share
	inWindow map[string][]share
	windows  map[string]chat.Window
	// moments and bookmarks are sorted newest first.
	moments   []result.Moment
	bookmarks []result.Bookmark
	actions   []chat.Action
	projects  *projectTable
	totals    result.Totals
	// standIns holds the copies that count in place of a superseded original.
	standIns []catalog.Place
	// markedCopies says of each copy whether it has a bookmark or a moment of its own.
	markedCopies map[int64]bool
}

// share is some of one session's turns.
type share struct {
	session *chat.SessionSummary
	turns   []*chat.TurnSummary
}

func (e *Engine) currentLedger(ctx context.Context) (*ledger, error) {
	overview, err := e.catalog.Overview(ctx)
	e.mu.Lock()
	book := e.ledger
	e.mu.Unlock()
	if err != nil || (book != nil && book.Overview == overview) {
		return book, err
	}
	marks, err := e.catalog.Marks(ctx, chat.ActionMark)
	if err != nil {
		return nil, err
	}
	saved, err := e.catalog.Marks(ctx, chat.ProjectMark)
	if err != nil {
		return nil, err
	}
	book = newLedger(overview, chat.ActionsOf(marks), newProjectTable(overview.Sessions, saved, e.config.Env.Home()))
	e.mu.Lock()
	e.ledger = book
	e.mu.Unlock()
	return book, nil
}

func newLedger(overview *catalog.Overview, actions []chat.Action, projects *projectTable) *ledger {
	l := &ledger{Overview: overview, projects: projects, days: map[string][]share{}, inWindow: map[string][]share{}, windows: map[string]chat.Window{}}
	for _, window := range overview.Windows {
		l.windows[window.ID] = window.Window
	}
	l.actions = slices.DeleteFunc(actions, func(action chat.Action) bool { return action.SessionID != "" })
	var copies []catalog.Place
	for _, session := range overview.Sessions {
		copies = append(copies, l.addSession(session)...)
	}
	l.addCopies(copies)
	slices.SortStableFunc(l.moments, func(a, b result.Moment) int { return cmp.Compare(b.Time, a.Time) })
	slices.SortStableFunc(l.bookmarks, func(a, b result.Bookmark) int { return cmp.Compare(b.Added, a.Added) })
	slices.SortStableFunc(l.actions, compareActions)
	l.addTotals()
	return l
}

// addSession returns the turns that are copies, of which it adds only the bookmarks.
func (l *ledger) addSession(session *chat.SessionSummary) (copies []catalog.Place) {
	l.actions = append(l.actions, session.Actions...)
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
			addShare(l.days, calendar.dayOf(session.When(turn)), session, turn)
		}
		for _, id := range turn.Windows {
			if addShare(l.inWindow, id, session, turn); !slices.Contains(windows, id) {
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

func addShare(shares map[string][]share, key string, session *chat.SessionSummary, turn *chat.TurnSummary) {
	list := shares[key]
	if len(list) == 0 || list[len(list)-1].session != session {
		list = append(list, share{session: session})
		shares[key] = list
	}
	list[len(list)-1].turns = append(list[len(list)-1].turns, turn)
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

func (l *ledger) addTotals() {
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
	tags := tallies{}
	for _, moment := range l.moments {
		tags.add(moment.Tag, moment.Tag)
	}
	for _, action := range l.actions {
		if action.Pending() {
			t.Actions++
		}
	}
	for _, window := range l.Windows {
		if window.Open() {
			t.Open = append(t.Open, l.window(window))
		}
	}
	t.Tags = tags.sorted()
	l.totals = t
}

// Totals returns the counts of the whole journal.
func (e *Engine) Totals(ctx context.Context) (result.Totals, error) {
	book, err := e.currentLedger(ctx)
	if err != nil {
		return result.Totals{}, err
	}
	return book.totals, nil
}

// window returns a window with its counts.
func (l *ledger) window(stored catalog.Window) result.Window {
	window := describeWindow(stored)
	for _, part := range l.inWindow[stored.ID] {
		window.SessionCount++
		for _, turn := range part.turns {
			if !turn.Superseded {
				window.TurnCount++
			}
		}
	}
	return window
}

func describeWindow(stored catalog.Window) result.Window {
	return result.Window{Window: stored.Window, WorkspaceKey: stored.Workspace.Key, IsOpen: stored.Open(), ErrorCount: stored.Errors}
}

// tallies counts things by value.
type tallies map[string]*result.Tally

func (t tallies) add(value, label string) { t.addMany(value, label, 1) }

func (t tallies) addMany(value, label string, count int) {
	tally := t[value]
	if tally == nil {
		tally = &result.Tally{Value: value, Label: label}
		t[value] = tally
	}
	tally.Count += count
}

// sorted returns the commonest first.
func (t tallies) sorted() []result.Tally {
	list := make([]result.Tally, 0, len(t))
	for _, value := range slices.Sorted(maps.Keys(t)) {
		list = append(list, *t[value])
	}
	slices.SortStableFunc(list, func(a, b result.Tally) int { return cmp.Compare(b.Count, a.Count) })
	return list
}

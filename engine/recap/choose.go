package recap

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/outcome"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
)

// work is the turns that a recap is about.
type work struct {
	// title is Markdown.
	title    string
	snapshot *query.Snapshot
	// turns is sorted oldest first, and so is each of sessions.
	turns    []*turn
	sessions [][]*turn
	// projects is sorted by turns, the most first.
	projects []*result.Project
	// commands says how each project's went, over all of its turns.
	commands map[*result.Project][]chat.CommandRuns
	// wanted also passes superseded turns, which were paid for too.
	wanted func(*chat.SessionSummary, *chat.TurnSummary) bool
}

// turn is one of a recap's.
type turn struct {
	*chat.TurnSummary
	session *chat.SessionSummary
	project *result.Project
	outcome chat.Outcome
	// asked is the turn whose prompt says what this one is for: itself or, after a "yes", an earlier one.
	asked *turn
	// next is the session's next turn in the recap.
	next *turn
	// whole has its secrets masked. Only a turn that is quoted has it.
	whole chat.Turn
}

func (t *turn) when() chat.Time { return t.session.When(t.TurnSummary) }

// worked reports whether the turn left a change behind.
func (t *turn) worked() bool { return len(t.outcome.Files)+len(t.outcome.Commits) > 0 }

func (s *Service) choose(ctx context.Context, request Request) (*work, error) {
	snapshot, err := s.Snapshots.Current(ctx)
	if err != nil {
		return nil, err
	}
	f, err := s.filterOf(ctx, snapshot, request)
	if err != nil {
		return nil, err
	}
	w := &work{snapshot: snapshot, title: f.title(), wanted: f.passes}
	var places []catalog.Place
	for _, session := range snapshot.Sessions {
		for i := range session.Conversation() {
			if f.passes(session, &session.Turns[i]) {
				places = append(places, catalog.Place{Session: session, Turn: &session.Turns[i]})
			}
		}
	}
	// A copy happened where its original did, even if that lies outside the recap.
	places = slices.DeleteFunc(places, func(place catalog.Place) bool {
		return place.Turn.IsCopy() && f.session == nil && !snapshot.At(place.Turn.Original).Turn.Superseded
	})
	places = query.CountOnce(places, func(place catalog.Place) catalog.Place { return place })
	rows := make([]int64, len(places))
	for i, place := range places {
		rows[i] = place.Turn.Row
	}
	outcomes, err := s.Catalog.Sessions.Outcomes(ctx, rows)
	w.arrange(places, outcomes)
	w.commands = commandsOf(w)
	return w, err
}

// arrange takes in the turns, which come session by session.
func (w *work) arrange(places []catalog.Place, outcomes map[int64]*chat.Outcome) {
	counts := map[*result.Project]int{}
	var last *turn
	for _, place := range places {
		t := &turn{TurnSummary: place.Turn, session: place.Session, project: w.snapshot.ProjectOf(place.Session)}
		if known := outcomes[t.Row]; known != nil && !known.Undone {
			t.outcome = *known
		}
		if last == nil || last.session != t.session {
			w.sessions, last = append(w.sessions, nil), nil
		} else {
			last.next = t
		}
		t.asked = askedBy(t, last)
		w.sessions[len(w.sessions)-1] = append(w.sessions[len(w.sessions)-1], t)
		if counts[t.project]++; counts[t.project] == 1 {
			w.projects = append(w.projects, t.project)
		}
		w.turns, last = append(w.turns, t), t
	}
	slices.SortStableFunc(w.turns, compareTurns)
	slices.SortStableFunc(w.projects, func(a, b *result.Project) int { return counts[b] - counts[a] })
}

func compareTurns(a, b *turn) int {
	return cmp.Or(cmp.Compare(a.when(), b.when()), cmp.Compare(a.session.ID, b.session.ID), cmp.Compare(a.Number, b.Number))
}

// askedBy finds the turn that says what t is for. It may lie before the recap's first.
func askedBy(t, previous *turn) *turn {
	if !isAssent(t.TurnSummary) {
		return t
	}
	if previous != nil {
		return previous.asked
	}
	for i, earlier := range slices.Backward(t.session.Conversation()) {
		if earlier.Number < t.Number && !isAssent(&earlier) {
			return &turn{TurnSummary: &t.session.Turns[i], session: t.session, project: t.project}
		}
	}
	return t
}

func isAssent(turn *chat.TurnSummary) bool {
	return turn.Headline == (chat.Turn{}).Headline() || outcome.IsAssent(turn.Headline)
}

// filter is a Request with its names looked up.
type filter struct {
	// Both ends count.
	since, until chat.Time
	window       *chat.Window
	session      *chat.SessionSummary
	project      string
	branch       string
	inScope      func(*chat.SessionSummary, *chat.TurnSummary) bool
	now          time.Time
}

// passes leaves out hidden sessions, and the chats with CCE's own assistant, which only repeat others, unless one is named.
func (f *filter) passes(session *chat.SessionSummary, turn *chat.TurnSummary) bool {
	at := session.When(turn)
	return at >= f.since && (!f.until.Known() || at <= f.until) && (f.session == nil || f.session.ID == session.ID) &&
		(f.window == nil || slices.Contains(turn.Windows, f.window.ID)) && f.inScope(session, turn) &&
		(f.session != nil || (!session.Hidden && !session.Asked()))
}

func (s *Service) filterOf(ctx context.Context, snapshot *query.Snapshot, request Request) (f *filter, err error) {
	f = &filter{branch: strings.TrimSpace(request.Branch), now: s.Home.Config.Now()}
	if f.since, err = f.timeOf("since", request.Since, chat.ParseTime); err != nil {
		return nil, err
	}
	if f.until, err = f.timeOf("until", request.Until, chat.ParseEnd); err != nil {
		return nil, err
	}
	if f.until.Known() && f.until <= f.since {
		return nil, reply.Errorf(reply.BadRequest, "The recap would end before it starts: until must be later than since.")
	}
	scope := query.Scope{Agent: request.Agent, Branch: f.branch, Machine: request.Machine}
	if request.Project != "" && request.Project != chat.AllKey {
		project, err := s.Projects.Find(ctx, request.Project)
		if err != nil {
			return nil, err
		}
		scope.Project, f.project = project.Key, project.Name
	}
	if request.Window != "" {
		stored, err := s.Windows.Find(ctx, request.Window)
		if err != nil {
			return nil, err
		}
		f.window = &stored.Window
	}
	if request.Session != "" {
		if f.session, err = s.Sessions.Find(ctx, request.Session); err != nil {
			return nil, err
		}
	}
	if f.inScope, err = snapshot.InScope(scope); err != nil {
		return nil, err
	}
	if !f.since.Known() && f.window == nil && f.session == nil && f.branch == "" {
		f.since = f.lastDayOfWork(snapshot)
	}
	return f, nil
}

func (f *filter) timeOf(name, text string, parse func(string, time.Time) (chat.Time, error)) (chat.Time, error) {
	if text == "" {
		return 0, nil
	}
	at, err := parse(text, f.now)
	if err != nil {
		return 0, reply.Errorf(reply.BadRequest, "Cannot read %s: %v.", name, err)
	}
	return at, nil
}

// lastDayOfWork returns the start of the last day before today that has a turn, as Friday is on a Monday.
func (f *filter) lastDayOfWork(snapshot *query.Snapshot) chat.Time {
	end := chat.Earliest(chat.TimeOf(chat.DayStart(f.now, 0))-1, f.until)
	var latest chat.Time
	for _, session := range snapshot.Sessions {
		for i := range session.Conversation() {
			if at := session.When(&session.Turns[i]); at <= end && at > latest && f.passes(session, &session.Turns[i]) {
				latest = at
			}
		}
	}
	return chat.TimeOf(chat.DayStart(cmp.Or(latest, end).Local(), 0))
}

// title names what the filter passes, in Markdown.
func (f *filter) title() string {
	var names []string
	if f.window != nil {
		names = append(names, maskedText(f.window.Title()))
	}
	if f.session != nil {
		names = append(names, titleOf(f.session))
	}
	if f.project != "" && len(names) == 0 {
		names = append(names, maskedText(f.project))
	}
	if f.branch != "" {
		names = append(names, maskedCode(f.branch))
	}
	span := ""
	switch {
	case f.since.Known() && f.until+1 == chat.TimeOf(chat.DayStart(f.since.Local(), 1)) && startsDay(f.since):
		span = f.spell(f.since)
	case f.since.Known() && f.until.Known():
		span = f.spell(f.since) + " until " + f.spell(f.until)
	case f.since.Known():
		span = "since " + f.spell(f.since)
	case f.until.Known():
		span = "until " + f.spell(f.until)
	}
	if span != "" {
		names = append(names, span)
	}
	if len(names) == 1 && span != "" {
		return outcome.Capitalised(span)
	}
	return strings.Join(names, ", ")
}

func startsDay(at chat.Time) bool { return at == chat.TimeOf(chat.DayStart(at.Local(), 0)) }

// spell gives a date and not "yesterday", since the recap may be read on another day.
func (f *filter) spell(at chat.Time) string {
	layout := "Monday 2 January"
	if at.Local().Year() != f.now.Year() {
		layout = "2 January 2006"
	}
	if !startsDay(at) && !startsDay(at+1) {
		layout += ", 15:04"
	}
	return at.Local().Format(layout)
}

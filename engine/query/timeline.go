package query

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/home"
	"cce/engine/result"
)

// Timeline gives the views across sessions: days, moments, bookmarks and usage.
type Timeline struct {
	Home      *home.Home
	Snapshots *Snapshots
	Sessions  *Sessions
}

// Totals returns the counts of the whole journal.
func (t *Timeline) Totals(ctx context.Context) (result.Totals, error) {
	snapshot, err := t.Snapshots.Current(ctx)
	if err != nil {
		return result.Totals{}, err
	}
	return snapshot.Totals, nil
}

// TimelineFilter narrows the timeline. Dates are spelled 2006-01-02.
type TimelineFilter struct {
	Scope
	Tag string
	// Day shows one date alone, and Before starts with the date before it.
	Day, Before string
}

// timelineEntries is how many entries fill a page. A day is never split.
const timelineEntries = 30

// List returns the windows and the stretches of work between them, newest
// first, each on every day that it has turns.
func (t *Timeline) List(ctx context.Context, filter TimelineFilter) (result.Timeline, error) {
	snapshot, err := t.Snapshots.Current(ctx)
	if err != nil {
		return result.Timeline{}, err
	}
	narrow, err := filter.narrower(snapshot)
	if err != nil {
		return result.Timeline{}, err
	}
	timeline := result.Timeline{Heat: make(map[string]int, len(snapshot.days))}
	for date, parts := range snapshot.days {
		for _, part := range narrow(withoutHidden(parts)) {
			timeline.Heat[date] += len(part.Turns)
		}
	}
	windowsOn := filter.emptyWindowsByDay(snapshot)
	dates := slices.Concat(slices.Collect(maps.Keys(timeline.Heat)), slices.Collect(maps.Keys(windowsOn)))
	slices.Sort(dates)
	entries := 0
	for _, date := range slices.Backward(slices.Compact(dates)) {
		if (filter.Day != "" && date != filter.Day) || (filter.Before != "" && date >= filter.Before) {
			continue
		}
		if entries >= timelineEntries {
			timeline.Next = timeline.Days[len(timeline.Days)-1].Date
			break
		}
		day, parts := result.Day{Date: date}, narrow(withoutHidden(snapshot.days[date]))
		if day.Entries, err = t.entries(ctx, snapshot, date, parts, windowsOn[date]); err != nil {
			return result.Timeline{}, err
		}
		if len(day.Entries) > 0 {
			timeline.Days, entries = append(timeline.Days, day), entries+len(day.Entries)
		}
	}
	return timeline, t.Sessions.AddOutcomes(ctx, chooseTurns(timeline.Days, filter.Day != ""))
}

// turnsShown is how many of a session's turns an entry shows, unless one day is chosen.
const turnsShown = 3

// chooseTurns gives each part its turns to show, and returns them all.
func chooseTurns(days []result.Day, every bool) (shown []*result.TurnRef) {
	for _, day := range days {
		for _, entry := range day.Entries {
			for i := range entry.Parts {
				part := &entry.Parts[i]
				part.Shown = part.Turns
				// A link to one more turn would take as much room as the turn.
				if !every && len(part.Turns) > turnsShown+1 {
					part.Shown = keyTurns(part.SessionPart)
				}
				for k := range part.Shown {
					shown = append(shown, &part.Shown[k])
				}
			}
		}
	}
	return shown
}

// keyTurns returns the turns that say most of a part, in their order: its moments, then its first, then its latest.
func keyTurns(part result.SessionPart) []result.TurnRef {
	var ids []string
	for _, moment := range part.Moments {
		ids = append(ids, moment.TurnID)
	}
	ids = append(ids, part.Turns[0].TurnID)
	for _, turn := range slices.Backward(part.Turns[len(part.Turns)-turnsShown:]) {
		ids = append(ids, turn.TurnID)
	}
	chosen := map[string]bool{}
	for _, id := range ids {
		if len(chosen) < turnsShown {
			chosen[id] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(part.Turns), func(turn result.TurnRef) bool { return !chosen[turn.TurnID] })
}

// withoutHidden keeps, of a hidden session, only the turns that are in a window.
func withoutHidden(parts []SessionTurns) []SessionTurns {
	kept := make([]SessionTurns, 0, len(parts))
	for _, part := range parts {
		if part.Session.Hidden {
			part = part.where(func(turn *chat.TurnSummary) bool { return len(turn.Windows) > 0 })
		}
		if len(part.Turns) > 0 {
			kept = append(kept, part)
		}
	}
	return kept
}

// narrower returns a function that keeps the turns that pass the filter.
func (f TimelineFilter) narrower(snapshot *Snapshot) (func([]SessionTurns) []SessionTurns, error) {
	if f.Scope == (Scope{}) && f.Tag == "" {
		return func(parts []SessionTurns) []SessionTurns { return parts }, nil
	}
	wanted, err := snapshot.test(f.Scope)
	if f.Tag == "" {
		return wanted.narrowed, err
	}
	tagged := chat.Wildcard(f.Tag)
	return func(parts []SessionTurns) (kept []SessionTurns) {
		for _, part := range wanted.narrowed(parts) {
			part = part.where(func(turn *chat.TurnSummary) bool { return HasTag(part.Session, turn, tagged) })
			if len(part.Turns) > 0 {
				kept = append(kept, part)
			}
		}
		return kept
	}, err
}

// emptyWindowsByDay puts each window that passes the filter, and has no turn to be shown by, on the day it started.
func (f TimelineFilter) emptyWindowsByDay(snapshot *Snapshot) map[string][]catalog.Window {
	byDay, ofProject := map[string][]catalog.Window{}, snapshot.isProject(f.Project)
	if f.Tag+f.Agent+f.Branch != "" {
		return byDay
	}
	for _, window := range snapshot.Windows {
		inProject := f.Project == "" || ofProject(snapshot.projects.byKey[window.Workspace.Key]) || IsWorkspace(f.Project)(window.Workspace)
		// The conversation's turns come before the superseded ones.
		hasTurns := slices.ContainsFunc(snapshot.InWindow[window.ID], func(part SessionTurns) bool { return !part.Turns[0].Superseded })
		if inProject && !hasTurns {
			byDay[window.Started.Day()] = append(byDay[window.Started.Day()], window)
		}
	}
	return byDay
}

// entries groups one day's turns by window and by stretch, the latest first.
func (t *Timeline) entries(ctx context.Context, snapshot *Snapshot, date string, parts []SessionTurns,
	empty []catalog.Window) (entries []result.Entry, err error) {
	inWindow, inStretch, stretches := map[string][]SessionTurns{}, map[string][]SessionTurns{}, map[string]*Stretch{}
	for _, part := range parts {
		for _, turn := range part.Turns {
			for _, id := range turn.Windows {
				addSessionTurns(inWindow, id, part.Session, turn)
			}
			if len(turn.Windows) == 0 {
				stretch := snapshot.stretchOf(part.Session, turn)
				stretches[stretch.ID] = stretch
				addSessionTurns(inStretch, stretch.ID, part.Session, turn)
			}
		}
	}
	for _, stored := range empty {
		entries = append(entries, result.Entry{At: stored.Started, Window: new(snapshot.Window(stored))})
	}
	for _, stored := range snapshot.Windows {
		if len(inWindow[stored.ID]) == 0 {
			continue
		}
		edited, err := t.editedIn(ctx, inWindow[stored.ID])
		if err != nil {
			return nil, err
		}
		entry := entryOf(inWindow[stored.ID])
		entry.Window, entry.FilesEdited = new(snapshot.Window(stored)), len(edited)
		if stored.Started.Day() == date {
			entry.At = stored.Started
		}
		entries = append(entries, entry)
	}
	for _, id := range slices.Sorted(maps.Keys(stretches)) {
		entry := entryOf(inStretch[id])
		entry.Stretch = new(stretches[id].Described())
		entries = append(entries, entry)
	}
	slices.SortStableFunc(entries, func(a, b result.Entry) int { return cmp.Compare(b.At, a.At) })
	return entries, nil
}

// entryOf returns an entry of some turns, at the time of the first.
func entryOf(parts []SessionTurns) (entry result.Entry) {
	for _, part := range InOrderBegun(parts) {
		entry.Parts = append(entry.Parts, result.EntryPart{SessionPart: part.described()})
		entry.At, entry.TurnCount = chat.Earliest(entry.At, part.Session.When(part.Turns[0])), entry.TurnCount+len(part.Turns)
	}
	return entry
}

// WithSessions adds to a window its sessions, in the order begun, with the outcomes of their turns, and the files edited.
func (t *Timeline) WithSessions(ctx context.Context, window result.Window, parts []SessionTurns) (_ result.Window, err error) {
	var turns []*result.TurnRef
	for _, part := range InOrderBegun(parts) {
		described := part.described()
		window.Parts, turns = append(window.Parts, described), append(turns, result.Refs(described.Turns)...)
	}
	if window.Edited, err = t.editedIn(ctx, parts); err != nil {
		return window, err
	}
	return window, t.Sessions.AddOutcomes(ctx, turns)
}

func (t *Timeline) editedIn(ctx context.Context, parts []SessionTurns) ([]result.EditedFile, error) {
	var rows []int64
	var turns []result.TurnRef
	for _, part := range InOrderBegun(parts) {
		for _, turn := range part.Turns {
			if !turn.Superseded {
				rows, turns = append(rows, turn.Row), append(turns, result.RefOf(part.Session, turn))
			}
		}
	}
	return t.Sessions.editedFiles(ctx, rows, turns)
}

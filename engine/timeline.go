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

// TimelineFilter narrows the timeline. Dates are spelled 2006-01-02.
type TimelineFilter struct {
	Project, Tag string
	// Day shows one date alone, and Before starts with the date before it.
	Day, Before string
}

// timelineEntries is how many entries fill a page. A day is never split.
const timelineEntries = 30

// Timeline returns the windows, newest first, with the sessions outside any
// window between them, each on every day that it has turns.
func (e *Engine) Timeline(ctx context.Context, filter TimelineFilter) (result.Timeline, error) {
	book, err := e.currentLedger(ctx)
	if err != nil {
		return result.Timeline{}, err
	}
	narrow := filter.narrower(book)
	timeline := result.Timeline{Heat: make(map[string]int, len(book.days))}
	for date, shares := range book.days {
		for _, part := range narrow(shares) {
			timeline.Heat[date] += len(part.turns)
		}
	}
	windowsOn := filter.windowsByDay(book, narrow)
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
		day := result.Day{Date: date, Entries: looseEntries(narrow(book.days[date]))}
		for _, stored := range windowsOn[date] {
			window, err := e.withShares(ctx, book.window(stored), narrow(book.inWindow[stored.ID]))
			if err != nil {
				return result.Timeline{}, err
			}
			day.Entries = append(day.Entries, result.Entry{At: window.Started, Window: &window})
		}
		slices.SortStableFunc(day.Entries, func(a, b result.Entry) int { return cmp.Compare(b.At, a.At) })
		if len(day.Entries) > 0 {
			timeline.Days, entries = append(timeline.Days, day), entries+len(day.Entries)
		}
	}
	return timeline, nil
}

// narrower returns a function that keeps the turns that pass the filter.
func (f TimelineFilter) narrower(book *ledger) func([]share) []share {
	if f.Project == "" && f.Tag == "" {
		return func(shares []share) []share { return shares }
	}
	wanted, tagged := book.inProject(f.Project), chat.Wildcard(f.Tag)
	return func(shares []share) (kept []share) {
		for _, part := range shares {
			if !wanted(part.session) {
				continue
			}
			if f.Tag != "" {
				part = part.where(func(turn *chat.TurnSummary) bool { return hasTag(part.session, turn, tagged) })
			}
			if len(part.turns) > 0 {
				kept = append(kept, part)
			}
		}
		return kept
	}
}

func (s share) where(keep func(*chat.TurnSummary) bool) share {
	kept := share{session: s.session}
	for _, turn := range s.turns {
		if keep(turn) {
			kept.turns = append(kept.turns, turn)
		}
	}
	return kept
}

// windowsByDay puts each window that passes the filter on the day it started.
// With one day chosen, a window that has turns on that day is on it too.
func (f TimelineFilter) windowsByDay(book *ledger, narrow func([]share) []share) map[string][]catalog.Window {
	onChosenDay := map[string]bool{}
	for _, part := range book.days[f.Day] {
		for _, turn := range part.turns {
			for _, id := range turn.Windows {
				onChosenDay[id] = true
			}
		}
	}
	byDay, ofProject := map[string][]catalog.Window{}, book.isProject(f.Project)
	for _, window := range book.Windows {
		date := window.Started.Day()
		if onChosenDay[window.ID] {
			date = f.Day
		}
		if len(narrow(book.inWindow[window.ID])) > 0 || (f.Tag == "" && (f.Project == "" || ofProject(book.projects.byKey[window.Workspace.Key]) || isWorkspace(f.Project)(window.Workspace))) {
			byDay[date] = append(byDay[date], window)
		}
	}
	return byDay
}

func looseEntries(shares []share) (entries []result.Entry) {
	for _, part := range shares {
		if part = part.where(func(turn *chat.TurnSummary) bool { return len(turn.Windows) == 0 }); len(part.turns) > 0 {
			entries = append(entries, result.Entry{At: part.session.When(part.turns[0]), Loose: part.described()})
		}
	}
	return entries
}

func (s share) described() result.Share {
	described := result.Share{Session: s.session}
	for _, turn := range s.turns {
		if described.Moments = append(described.Moments, momentsOf(s.session, turn)...); !turn.Superseded {
			described.Turns = append(described.Turns, result.RefOf(s.session, turn))
		}
	}
	return described
}

// withShares adds to a window its sessions, in the order begun, and the files edited.
func (e *Engine) withShares(ctx context.Context, window result.Window, shares []share) (result.Window, error) {
	var rows []int64
	var turns []result.TurnRef
	for _, part := range inOrderBegun(shares) {
		described := part.described()
		window.Shares, turns = append(window.Shares, described), append(turns, described.Turns...)
		for _, turn := range part.turns {
			if !turn.Superseded {
				rows = append(rows, turn.Row)
			}
		}
	}
	var err error
	window.Edited, err = e.editedFiles(ctx, rows, turns)
	return window, err
}

func inOrderBegun(shares []share) []share {
	return slices.SortedStableFunc(slices.Values(shares), func(a, b share) int {
		return cmp.Compare(a.session.When(a.turns[0]), b.session.When(b.turns[0]))
	})
}

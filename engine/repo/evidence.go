package repo

import (
	"context"
	"maps"
	"slices"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/linematch"
	"cce/engine/query"
)

// target is a file whose lines are to be credited.
type target struct {
	// paths has its path within the checkout, then those that it had.
	paths []string
	// keys are those of the lines that are asked about.
	keys []int64
}

// evidence holds the edits that may have written some targets. What it costs follows
// the targets and their history, since the catalog's keys lead straight to the turns.
type evidence struct {
	*checkout
	locator *locator
	turns   map[int64]*turn
	// edits has each file's, the oldest first, and written the files in which a key was written. Both go by pathKey.
	edits   map[string][]*edit
	written map[int64][]string
	// names has the paths that a file has had, by the pathKey of each.
	names map[string][]string
}

// turnsPerKey is how many turns are read for a passage that many have written.
const turnsPerKey = 12

// gather finds the edits of the targets, under any name. Only the turns that began by a time count, if one is given.
func (s *Service) gather(ctx context.Context, c *checkout, targets []target, until chat.Time) (*evidence, error) {
	l, err := s.newLocator(ctx, c.top)
	if err != nil {
		return nil, err
	}
	ev := &evidence{
		checkout: c, locator: l, turns: map[int64]*turn{}, edits: map[string][]*edit{}, written: map[int64][]string{},
		names: map[string][]string{},
	}
	wanted := map[int64]bool{}
	for _, t := range targets {
		for _, path := range t.paths {
			ev.names[pathKey(path)] = slices.Compact(slices.Sorted(slices.Values(append(ev.names[pathKey(path)], t.paths...))))
		}
		for _, key := range t.keys {
			wanted[key] = true
		}
	}
	if err := ev.loadNamed(ctx, until); err != nil {
		return nil, err
	}
	if err := ev.loadAlike(ctx, wanted, until); err != nil {
		return nil, err
	}
	for _, t := range slices.SortedFunc(maps.Values(ev.turns), compareTurns) {
		for _, e := range t.edits {
			if key := pathKey(e.path); ev.names[key] != nil {
				ev.edits[key] = append(ev.edits[key], e)
			}
		}
	}
	return ev, ev.compareWithHistory(ctx)
}

// loadNamed reads the turns that edited any file in names.
func (ev *evidence) loadNamed(ctx context.Context, until chat.Time) error {
	keys := map[int64]bool{}
	for path := range ev.names {
		keys[catalog.FileKey(path)] = true
	}
	found, err := ev.locator.Catalog.Sessions.WithKeys(ctx, slices.Collect(maps.Keys(keys)), -1)
	if err != nil {
		return err
	}
	return ev.load(ctx, found, until, func(used string) bool { return keys[catalog.FileKey(used)] },
		func(at location) bool { return ev.names[pathKey(at.path)] != nil })
}

// loadAlike reads the turns that wrote the wanted passages in other files, which may since have been renamed or split.
func (ev *evidence) loadAlike(ctx context.Context, wanted map[int64]bool, until chat.Time) error {
	found, err := ev.locator.Catalog.Sessions.WithKeys(ctx, slices.Collect(maps.Keys(wanted)), turnsPerKey)
	if err == nil {
		err = ev.load(ctx, found, until, func(string) bool { return true }, func(at location) bool { return at.trust == trusted })
	}
	alike := map[int64]bool{}
	for _, hit := range found {
		alike[hit.Row] = true
	}
	renamed := false
	for row, t := range ev.turns {
		for _, e := range t.edits {
			if !alike[row] || e.trust != trusted {
				continue
			}
			path := pathKey(e.path)
			for _, key := range e.New.SampleKeys() {
				if !wanted[key] || slices.Contains(ev.written[key], path) {
					continue
				}
				ev.written[key] = append(ev.written[key], path)
				if ev.names[path] == nil {
					ev.names[path], renamed = []string{e.path}, renamed || ev.lacks(e.path)
				}
			}
		}
	}
	if err != nil || !renamed {
		return err
	}
	return ev.loadNamed(ctx, until)
}

// load reads those of some turns that edited a file which passes two tests: by its path in the chat, and then by its location.
func (ev *evidence) load(ctx context.Context, found []catalog.KeyedTurn, until chat.Time,
	likely func(used string) bool, wanted func(location) bool) error {
	sessions, unread := ev.locator.Catalog.Sessions, map[int64]bool{}
	for _, hit := range found {
		if ev.turns[hit.Row] == nil {
			unread[hit.Row] = true
		}
	}
	if len(unread) == 0 {
		return nil
	}
	rows := slices.Sorted(maps.Keys(unread))
	touches, err := sessions.Edits(ctx, rows)
	if err != nil {
		return err
	}
	places, err := sessions.Places(ctx, rows)
	if err != nil {
		return err
	}
	locate := ev.locator.remembering(ctx)
	var chosen []catalog.Place
	for _, touch := range touches {
		place := places[touch.Row]
		if place.Turn == nil || !unread[touch.Row] || !likely(touch.Path) || (until.Known() && place.Turn.Time > until) {
			continue
		}
		if at := locate(place.Session, touch.Path); at.trust != foreign && wanted(at) && ev.turns[place.Turn.Original] == nil {
			chosen, unread[touch.Row] = append(chosen, place), false
		}
	}
	rows, chosen = rows[:0], query.CountOnce(chosen, func(place catalog.Place) catalog.Place { return place })
	for _, place := range chosen {
		rows = append(rows, place.Turn.Row)
	}
	earlier, err := ev.givenBefore(ctx, chosen)
	if err != nil {
		return err
	}
	return sessions.EachTurn(ctx, rows, func(row int64, body chat.Turn) {
		ev.turns[row] = newTurn(places[row], body, earlier[row], func(used string) location { return locate(places[row].Session, used) })
	})
}

// remembering is locate for many turns, which name the same few files.
func (l *locator) remembering(ctx context.Context) func(*chat.SessionSummary, string) location {
	type use struct{ workspace, repository, path string }
	known := map[use]location{}
	return func(session *chat.SessionSummary, path string) location {
		key := use{session.Workspace.Key + session.Workspace.Path, session.Stored.Repository, path}
		at, found := known[key]
		if !found {
			at = l.locate(ctx, session, path)
			known[key] = at
		}
		return at
	}
}

// credit returns the edit that wrote each line of a target's text, and whether a line that has none is known to be older than the chats.
func (ev *evidence) credit(t target, text *linematch.Text, until chat.Time) (edits []*edit, older []bool) {
	inTime := func(path string) []*edit {
		return slices.DeleteFunc(slices.Clone(ev.edits[path]), func(e *edit) bool { return until.Known() && e.turn.began > until })
	}
	var all []*edit
	seen, elsewhere := map[string]bool{}, map[*edit]*linematch.Text{}
	for _, path := range t.paths {
		if key := pathKey(path); !seen[key] {
			all, seen[key] = append(all, proven(inTime(key), text)...), true
		}
	}
	for _, key := range t.keys {
		for _, path := range ev.written[key] {
			if seen[path] {
				continue
			}
			own := slices.DeleteFunc(inTime(path), func(e *edit) bool { return e.trust != trusted })
			all, seen[path] = append(all, own...), true
			if len(own) > 0 && (!ev.lacks(own[0].path) || !linematch.Renamed(text, matchable(own))) {
				for _, e := range own {
					elsewhere[e] = ev.file(e.path)
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b *edit) int {
		if a.turn == b.turn {
			return slices.Index(a.turn.edits, a) - slices.Index(b.turn.edits, b)
		}
		return compareTurns(a.turn, b.turn)
	})
	candidates := make([]linematch.Candidate, len(all))
	for i, e := range all {
		candidates[i] = linematch.Candidate{Edit: e.Edit, Elsewhere: elsewhere[e]}
	}
	edits, older = make([]*edit, len(text.Lines)), make([]bool, len(text.Lines))
	for line, by := range linematch.Credit(text, candidates) {
		if older[line] = by == linematch.Older; by >= 0 {
			edits[line] = all[by]
		}
	}
	return edits, older
}

func matchable(edits []*edit) []*linematch.Edit {
	plain := make([]*linematch.Edit, len(edits))
	for i, e := range edits {
		plain[i] = e.Edit
	}
	return plain
}

// proven drops the edits of the folders that nothing ties to the repository. One edit proves its whole folder.
func proven(edits []*edit, text *linematch.Text) []*edit {
	folders := map[string]bool{}
	for _, e := range edits {
		if e.trust == trusted || (e.trust == hinted && linematch.Shared(text, e.New) >= linematch.PassageWeight) {
			folders[e.turn.Session.Workspace.Key] = true
		}
	}
	return slices.DeleteFunc(edits, func(e *edit) bool { return e.trust != trusted && !folders[e.turn.Session.Workspace.Key] })
}

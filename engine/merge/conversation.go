package merge

import (
	"cmp"
	"slices"
	"time"

	"cce/engine/chat"
)

// conversation is the turns that stand after each version of a chat has been
// applied in order. A version takes a turn away only on evidence that the user did.
type conversation struct {
	entries []entry
	// step counts the versions that had turns.
	step int
	// restored means that the last version has less of some turn than is known.
	restored bool
}

// entry is a turn of a conversation. The turn may be an input's, so it is never changed.
type entry struct {
	*chat.Turn
	// file is where the turn was read, and step the last version that had it.
	file string
	step int
}

// sameInstant is how far apart the times of two copies of a turn may be.
const sameInstant = 5 * time.Second

func (c *conversation) apply(next version) {
	c.entries = slices.DeleteFunc(c.entries, func(known entry) bool { return len(next.entries) == 0 && next.cut[known.ID] })
	if len(next.entries) == 0 {
		return
	}
	if len(c.entries) == 0 {
		c.entries, c.restored = next.at(c.step+1), false
		c.step++
		return
	}
	r := newRewrite(c, next)
	r.joinFragments()
	kept := r.keptTurns()
	r.discount(kept[-1])
	merged := r.weave(kept)
	c.entries, c.restored = cutAtPlaces(merged, c.step), r.restored
	c.step++
}

// shrank reports whether the last version lacks some of the conversation.
func (c *conversation) shrank() bool {
	return c.restored || slices.ContainsFunc(c.entries, func(known entry) bool { return known.step != c.step })
}

// rewrite compares a version with the conversation before it.
type rewrite struct {
	version
	before *conversation
	// known holds the place of each id in the conversation.
	known    map[string]int
	restored bool
}

func newRewrite(before *conversation, next version) *rewrite {
	next.entries = next.at(before.step + 1)
	return &rewrite{version: next, before: before, known: placesOf(before.entries)}
}

// at returns a copy of the version's entries, as of a step.
func (v version) at(step int) []entry {
	entries := slices.Clone(v.entries)
	for i := range entries {
		entries[i].step = step
	}
	return entries
}

func placesOf(entries []entry) map[string]int {
	places := make(map[string]int, len(entries))
	for i, e := range slices.Backward(entries) {
		places[e.ID] = i
	}
	return places
}

func (r *rewrite) isNew(e entry) bool {
	_, known := r.known[e.ID]
	return !known
}

// keptTurns returns the turns that stay although the version lacks them, by the
// place in the version that they come after; -1 is its start.
func (r *rewrite) keptTurns() map[int][]entry {
	places, kept := placesOf(r.entries), map[int][]entry{}
	renamed := r.renamedTurns()
	after, broken := -1, false
	var shared entry
	// keepsStart tells, for each earlier version, whether this one accounts for its first turn.
	keepsStart := map[int]bool{}
	for _, known := range r.before.entries {
		at, held := places[known.ID]
		if _, seen := keepsStart[known.step]; !seen {
			keepsStart[known.step] = held || r.cut[known.ID] || renamed(known)
		}
		if held {
			after, shared = at, known
			broken = r.restore(at, known)
			continue
		}
		// A turn that never stood in one version with the shared turn is not that version's end.
		replaced := after >= 0 && !broken && known.step == shared.step && keepsStart[known.step] && r.replaces(after, shared, known)
		if !replaced && !r.cut[known.ID] && !renamed(known) {
			kept[after] = append(kept[after], known)
		}
	}
	return kept
}

// renamedTurns returns a test for the turns that the version has under another id.
func (r *rewrite) renamedTurns() func(entry) bool {
	byInstant := map[int64][]entry{}
	instant := func(e entry) int64 { return int64(e.Time) / sameInstant.Milliseconds() }
	for _, e := range r.entries {
		if e.Time.Known() && r.isNew(e) {
			byInstant[instant(e)] = append(byInstant[instant(e)], e)
		}
	}
	return func(known entry) bool {
		at := instant(known)
		return slices.ContainsFunc(slices.Concat(byInstant[at-1], byInstant[at], byInstant[at+1]), func(e entry) bool {
			return e.Time.Sub(known.Time).Abs() <= sameInstant && e.Answer == known.Answer && samePrompt(e.Prompt, known.Prompt)
		})
	}
}

// restore gives the version's turn at a place what it has lost of the known copy,
// and reports whether the version breaks off within that turn.
func (r *rewrite) restore(at int, known entry) (broken bool) {
	turn := *r.entries[at].Turn
	if !r.appends || r.cut[turn.ID] || turn.Time != known.Time {
		return false
	}
	shorter := len(turn.Answer) < len(known.Answer) || (turn.State == chat.Running && len(callsByID(turn)) < len(callsByID(*known.Turn)))
	if shorter && turn.State != chat.Cancelled && grewInto(turn, *known.Turn) {
		r.entries[at].Turn, r.restored = known.Turn, true
		return true
	}
	// An event log states the model and the mode only where they change.
	if (turn.Model == "" && known.Model != "") || (turn.Mode == "" && known.Mode != "") {
		turn.Model, turn.Mode = cmp.Or(turn.Model, known.Model), cmp.Or(turn.Mode, known.Mode)
		r.entries[at].Turn = &turn
	}
	return false
}

// replaces reports whether the user took away a missing turn. It once came after
// shared, which the version has at the given place.
func (r *rewrite) replaces(at int, shared, missing entry) bool {
	isLast := at+1 == len(r.entries)
	switch {
	case r.damaged || r.truncated(at, shared, missing):
		return false
	case r.traits.CopiesDiverge && !r.appends:
		return false // a copy of a session's folder goes its own way
	case isLast:
		return !r.torn && !r.traits.KeepsLast
	case r.isNew(r.entries[at+1]):
		return true
	}
	return !r.traits.KeepsMiddle
}

// truncated reports whether a mutation log was first seen as just the first lines
// of what it had been. Its program only appends, or rewrites the log as one line.
func (r *rewrite) truncated(at int, shared, missing entry) bool {
	if !r.traits.Compacts || r.firstLines == 0 {
		return false
	}
	endedThere := at+1 == len(r.entries) || r.entries[at+1].Trace.Line > r.firstLines
	return endedThere && r.entries[at].Trace.Line == shared.Trace.Line && missing.Trace.Line > r.firstLines
}

// weave puts the kept turns among the version's: before the next turn that both
// have, and before a new one unless that is older.
func (r *rewrite) weave(kept map[int][]entry) []entry {
	merged := make([]entry, 0, len(r.entries))
	waiting := kept[-1]
	for at, next := range r.entries {
		for len(waiting) > 0 && (!r.isNew(next) || !next.Time.Known() || waiting[0].Time <= next.Time) {
			merged, waiting = append(merged, waiting[0]), waiting[1:]
		}
		merged = append(merged, next)
		waiting = append(waiting, kept[at]...)
	}
	return append(merged, waiting...)
}

// cutAtPlaces makes the cuts that a log without its start made in the list that
// it continues. That list is the entries from the given step on.
func cutAtPlaces(entries []entry, step int) []entry {
	var left []entry
	listed := 0
	for _, e := range entries {
		if place := e.Trace.Place; place > 0 && e.step > step && !isFragment(*e.Turn) {
			for listed >= place && left[len(left)-1].step >= step {
				left, listed = left[:len(left)-1], listed-1
			}
			turn := *e.Turn
			turn.Trace.Place, e.Turn = 0, &turn
		}
		left = append(left, e)
		if e.step >= step {
			listed++
		}
	}
	return left
}

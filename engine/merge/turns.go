package merge

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"cce/engine/chat"
)

// turnSet is every distinct turn of a session.
type turnSet struct {
	conversation, superseded []*chat.Turn
	// versions holds the turns that have had each id.
	versions map[string][]*chat.Turn
}

// mergeTurns takes inputs sorted by precedence.
func mergeTurns(inputs []Input) *turnSet {
	set := &turnSet{versions: map[string][]*chat.Turn{}}
	inputs = withRealIDs(inputs)
	lead, ok := leader(inputs)
	if !ok {
		return set
	}
	for _, turn := range lead.Turns {
		set.add(turn, false)
	}
	for _, in := range inputs {
		sameFile := in.file() == lead.file()
		if !sameFile || in.Generation != lead.Generation {
			for _, turn := range in.Turns {
				set.addCopy(turn, !sameFile)
			}
		}
		for _, turn := range slices.Backward(in.Dropped) {
			set.addCopy(turn, false)
		}
	}
	return set
}

func (s *turnSet) add(turn chat.Turn, superseded bool) {
	turn.Superseded = superseded
	s.versions[turn.ID] = append(s.versions[turn.ID], &turn)
	if superseded {
		s.superseded = append(s.superseded, &turn)
	} else {
		s.conversation = append(s.conversation, &turn)
	}
}

// addCopy adds a turn found outside the conversation. If mayComplete, it can
// stand in for a turn of the conversation that it continues or has more of.
func (s *turnSet) addCopy(turn chat.Turn, mayComplete bool) {
	for _, known := range s.versions[turn.ID] {
		fuller := turn.Answer == known.Answer && detailOf(turn) > detailOf(*known)
		same, continues := grewInto(turn, *known), grewInto(*known, turn)
		switch {
		case same && (!fuller || !mayComplete || !continues):
		case continues && (known.Superseded || (mayComplete && (fuller || !known.Finished()))):
			turn.Number, turn.Follows, turn.Superseded = known.Number, known.Follows, known.Superseded
			*known, turn = turn, *known
		default:
			continue
		}
		known.Trace.Seen = min(known.Trace.Seen, turn.Trace.Seen)
		known.Aliases = slices.Concat(known.Aliases, turn.Aliases)
		return
	}
	s.add(turn, true)
}

// grewInto reports whether earlier is the same turn as later, at the same stage
// or before it, so that keeping only later loses nothing.
func grewInto(earlier, later chat.Turn) bool {
	if chat.CollapseSpace(earlier.Prompt) != chat.CollapseSpace(later.Prompt) || (earlier.Error != "" && earlier.Error != later.Error) {
		return false
	}
	if earlier.Finished() && (!later.Finished() || !strings.HasPrefix(later.Answer, earlier.Answer)) {
		return false
	}
	if !strings.HasPrefix(later.Answer, earlier.Answer) {
		if !chat.Continues(earlier.Answer, later.Answer) || (!later.Finished() && len(later.Answer) < len(earlier.Answer)) {
			return false
		}
	}
	laterCalls := callsByID(later)
	for id := range callsByID(earlier) {
		if laterCalls[id] == nil {
			return false
		}
	}
	return true
}

// detailOf counts what a copy of a turn can lose on its way through an export:
// edits, attachments and the work of subagents.
func detailOf(turns ...chat.Turn) (detail int) {
	for _, turn := range turns {
		detail += len(turn.Attachments)
		for part := range turn.AllParts() {
			if detail += len(part.Parts); part.Type == chat.EditPart {
				detail++
			}
		}
	}
	return detail
}

func callsByID(turn chat.Turn) map[string]*chat.Part {
	calls := map[string]*chat.Part{}
	for part := range turn.AllParts() {
		if id, _, _ := strings.Cut(part.ID, "__vscode-"); part.Type == chat.ToolPart && id != "" {
			calls[id] = part
		}
	}
	return calls
}

// withRealIDs gives a turn that has only a fingerprint the id that another input
// has for it, and keeps the fingerprint as an alias.
func withRealIDs(inputs []Input) []Input {
	if !slices.ContainsFunc(inputs, func(in Input) bool { return slices.ContainsFunc(in.Turns, isAnonymous) }) {
		return inputs
	}
	realIDs := map[string]string{}
	for _, in := range inputs {
		for i, fingerprint := range chat.FingerprintIDs(in.Turns) {
			if !isAnonymous(in.Turns[i]) {
				realIDs[fingerprint] = cmp.Or(realIDs[fingerprint], in.Turns[i].ID)
			}
		}
	}
	inputs = slices.Clone(inputs)
	for i := range inputs {
		turns := slices.Clone(inputs[i].Turns)
		used := map[string]bool{}
		for _, turn := range turns {
			used[turn.ID] = true
		}
		for j, turn := range turns {
			if id := realIDs[turn.ID]; isAnonymous(turn) && id != "" && !used[id] {
				turns[j].ID, turns[j].Aliases, turns[j].Trace.Anonymous = id, []string{turn.ID}, false
			}
		}
		chat.Link(turns)
		inputs[i].Turns = turns
	}
	return inputs
}

func isAnonymous(turn chat.Turn) bool { return turn.Trace.Anonymous }

// finish returns the turns, each with an id of its own.
func (s *turnSet) finish() (conversation, superseded []chat.Turn) {
	used := map[string]bool{}
	for _, turn := range slices.Concat(s.conversation, s.superseded) {
		final := *turn
		for n := 1; used[final.ID]; n++ {
			if final.ID = chat.VersionID(turn.ID, turn.Version()); n > 1 {
				final.ID += "-" + strconv.Itoa(n)
			}
		}
		used[final.ID] = true
		final.Aliases = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(final.Aliases))), func(id string) bool { return id == final.ID })
		if final.Superseded {
			superseded = append(superseded, final)
		} else {
			conversation = append(conversation, final)
		}
	}
	chat.Link(conversation)
	slices.SortStableFunc(superseded, func(a, b chat.Turn) int {
		return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Number, b.Number), cmp.Compare(a.ID, b.ID))
	})
	return conversation, superseded
}

// Covers reports whether newer makes older needless: each request in older,
// replaced ones too, recurs in newer as equal JSON, or finished if it was
// unfinished. Both must have been read with digests.
func Covers(newer, older chat.Reading) bool {
	if len(older.Warnings) > 0 || len(newer.Turns) == 0 || (older.Title != "" && newer.Title == "") {
		return false
	}
	byID := map[string][]chat.Turn{}
	for _, turn := range slices.Concat(newer.Turns, newer.Dropped) {
		byID[turn.ID] = append(byID[turn.ID], turn)
	}
	for _, turn := range slices.Concat(older.Turns, older.Dropped) {
		if !slices.ContainsFunc(byID[turn.ID], func(again chat.Turn) bool {
			return again.Trace.Digest == turn.Trace.Digest || (!turn.Finished() && again.Finished() && grewInto(turn, again))
		}) {
			return false
		}
	}
	return true
}

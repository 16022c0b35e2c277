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
	// first holds the turns that the conversation began with. A long session's are allocated, and copied, once.
	first []chat.Turn
	// versions holds the turns that have had each id.
	versions map[string][]*chat.Turn
	// files holds the file that each turn of the conversation was read from.
	files map[*chat.Turn]string
	// shrank marks the files that have lost turns of the conversation.
	shrank map[string]bool
	// opening marks the ids of the turns that no source has a turn before, and
	// headless that some source is known to lack its start.
	opening  map[string]bool
	headless bool
}

// mergeTurns takes inputs sorted by precedence.
func mergeTurns(inputs []Input) *turnSet {
	inputs = withRealIDs(withRedactions(inputs))
	entries, shrank := conversationOf(inputs)
	predecessors := predecessorsOf(inputs)
	count := len(entries)
	set := &turnSet{
		versions: make(map[string][]*chat.Turn, count), files: make(map[*chat.Turn]string, count), shrank: shrank, opening: map[string]bool{},
	}
	// used marks the copies that are in the conversation, and joined the turns that took in a fragment.
	used, joined := make(map[*chat.Turn]bool, count), map[string]*chat.Turn{}
	follows := ""
	set.first, set.conversation = make([]chat.Turn, count), make([]*chat.Turn, count)
	alone := make([]*chat.Turn, count)
	for i, e := range entries {
		turn := &set.first[i]
		*turn, set.conversation[i], alone[i] = *e.Turn, turn, turn
		turn.Superseded = false
		if others := set.versions[turn.ID]; others != nil {
			set.versions[turn.ID] = append(others, turn)
		} else {
			set.versions[turn.ID] = alone[i : i+1 : i+1]
		}
		turn.Follows, follows = follows, turn.ID
		set.files[turn], used[e.Turn] = e.file, true
		if predecessors[turn.ID] == nil {
			set.opening[turn.ID] = true
		}
		for _, alias := range turn.Aliases {
			joined[alias] = turn
		}
	}
	for _, in := range inputs {
		set.headless = set.headless || in.Headless
		addCopy := func(turn *chat.Turn, file string) {
			whole := joined[turn.ID]
			if !used[turn] && (whole == nil || !isFragment(*turn) || !holds(*whole, *turn)) {
				set.addCopy(*turn, file)
			}
		}
		file := in.file()
		for i := range in.Turns {
			addCopy(&in.Turns[i], file)
		}
		for i := range slices.Backward(in.Dropped) {
			addCopy(&in.Dropped[i], "")
		}
	}
	set.labelDeleted(predecessors)
	return set
}

func (s *turnSet) add(turn chat.Turn, superseded bool) *chat.Turn {
	turn.Superseded = superseded
	s.versions[turn.ID] = append(s.versions[turn.ID], &turn)
	if superseded {
		s.superseded = append(s.superseded, &turn)
	} else {
		s.conversation = append(s.conversation, &turn)
	}
	return &turn
}

// addCopy adds a turn found outside the conversation; file is empty for a dropped
// one. It can stand in for another file's turn that it continues or has more of.
func (s *turnSet) addCopy(turn chat.Turn, file string) {
	for _, known := range s.versions[turn.ID] {
		mayComplete := file != "" && file != s.files[known]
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
		if hides(turn.Prompt, known.Prompt) {
			known.Prompt = turn.Prompt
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
	if !samePrompt(earlier.Prompt, later.Prompt) || (earlier.Error != "" && earlier.Error != later.Error) {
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
	return hasCallsOf(later, earlier)
}

func hasCallsOf(turn, other chat.Turn) bool {
	calls := callsByID(turn)
	for id := range callsByID(other) {
		if calls[id] == nil {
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
			detail += len(part.Parts)
			if part.Type == chat.EditPart {
				detail++
			}
		}
	}
	return detail
}

func callsByID(turn chat.Turn) map[string]*chat.Part {
	calls := map[string]*chat.Part{}
	for part := range turn.AllParts() {
		if part.Type == chat.ToolPart && part.ID != "" {
			calls[part.ID] = part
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

// finish returns the turns, each with an id of its own. It is the last use of the set's turns.
func (s *turnSet) finish() (conversation, superseded []chat.Turn) {
	used := make(map[string]bool, len(s.conversation)+len(s.superseded))
	for _, turn := range slices.Concat(s.conversation, s.superseded) {
		id := turn.ID
		for n := 1; used[turn.ID]; n++ {
			turn.ID = chat.VersionID(id, turn.Version())
			if n > 1 {
				turn.ID += "-" + strconv.Itoa(n)
			}
		}
		used[turn.ID] = true
		if turn.Aliases != nil {
			aliases := slices.Compact(slices.Sorted(slices.Values(turn.Aliases)))
			turn.Aliases = slices.DeleteFunc(aliases, func(alias string) bool { return alias == turn.ID })
		}
	}
	inPlace := 0
	for inPlace < len(s.first) && s.conversation[inPlace] == &s.first[inPlace] && !s.first[inPlace].Superseded {
		inPlace++
	}
	if inPlace > 0 {
		conversation = s.first[:inPlace:inPlace]
	}
	for _, turn := range slices.Concat(s.conversation[inPlace:], s.superseded) {
		if turn.Superseded {
			superseded = append(superseded, *turn)
		} else {
			conversation = append(conversation, *turn)
		}
	}
	chat.Link(conversation)
	placeSuperseded(conversation, superseded)
	return conversation, superseded
}

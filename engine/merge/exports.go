package merge

import (
	"slices"

	"cce/engine/chat"
)

func isOwnExport(in Input) bool { return in.Origin != nil }

// sourceTurns is what a session's own files hold, as opposed to CCE's exports of it.
type sourceTurns struct {
	byID map[string][]sourceTurn
	// completed means that the session has files which add to those turns, as a subagent's does.
	completed bool
}

type sourceTurn struct {
	chat.Turn
	supplement bool
}

// withoutRepeats has CCE's own exports give way to the files that they were made from. An export holds
// a turn as it was merged and masked, so beside those files it would add the work of subagents twice.
// One that has nothing new stays only as a source.
func withoutRepeats(inputs []Input) []Input {
	if len(inputs) < 2 || !slices.ContainsFunc(inputs, isOwnExport) {
		return inputs
	}
	sources, standing := map[string]*sourceTurns{}, map[string]bool{}
	rootOf := rootSessions(inputs)
	for _, in := range inputs {
		id := rootOf(in.Session)
		if sources[id] == nil {
			sources[id] = &sourceTurns{byID: map[string][]sourceTurn{}}
		}
		standing[id] = standing[id] || (len(in.Turns) > 0 && !in.IsChild() && (!isOwnExport(in) || !in.Origin.Replaced))
		if isOwnExport(in) {
			continue
		}
		sources[id].completed = sources[id].completed || in.IsChild() || in.Supplement || in.Yields
		for _, turn := range slices.Concat(in.Turns, in.Dropped) {
			if !in.IsChild() {
				sources[id].byID[turn.ID] = append(sources[id].byID[turn.ID], sourceTurn{turn, in.Supplement || in.Yields})
			}
		}
	}
	inputs = slices.Clone(inputs)
	for i, in := range inputs {
		if !isOwnExport(in) {
			continue
		}
		own := sources[rootOf(in.Session)]
		if in.Origin.Replaced && standing[rootOf(in.Session)] {
			in.Turns, in.Dropped = nil, in.Turns
		}
		in.Dropped = slices.DeleteFunc(slices.Clone(in.Dropped), func(turn chat.Turn) bool { return own.original(turn) != nil })
		in.Turns = own.inPlaceOf(in.Turns)
		inputs[i] = in
	}
	return inputs
}

// inPlaceOf returns the turns of an export with the originals of those that have one, or none if all have.
func (s *sourceTurns) inPlaceOf(exported []chat.Turn) []chat.Turn {
	turns, repeats := slices.Clone(exported), 0
	for i, turn := range turns {
		original := s.original(turn)
		if original == nil {
			continue
		}
		if repeats++; !original.supplement {
			turns[i] = original.Turn
		}
	}
	if repeats == len(turns) {
		return nil
	}
	return turns
}

// original returns the fullest turn that an exported one may have been made of.
func (s *sourceTurns) original(exported chat.Turn) (best *sourceTurn) {
	for i, turn := range s.byID[exported.ID] {
		same := isMaskOf(exported.Prompt, turn.Prompt) && isMaskOf(exported.Answer+unfinished(exported), turn.Answer)
		asFar := turn.Finished() || !exported.Finished() || turn.supplement
		asFull := s.completed || (detailOf(turn.Turn) >= detailOf(exported) && hasCallsOf(turn.Turn, exported))
		if same && asFar && asFull && (best == nil || further(turn.Turn, best.Turn)) {
			best = &s.byID[exported.ID][i]
		}
	}
	return best
}

func further(a, b chat.Turn) bool {
	return slices.Compare(progressOf(a), progressOf(b)) > 0
}

func progressOf(turn chat.Turn) []int {
	finished := 0
	if turn.Finished() {
		finished = 1
	}
	return []int{finished, len(turn.Answer), len(turn.Parts), detailOf(turn)}
}

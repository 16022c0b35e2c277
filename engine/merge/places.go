package merge

import (
	"cmp"
	"slices"
	"strings"

	"cce/engine/chat"
)

// predecessorsOf returns, by id, the ids of the turns that any input has right before a turn.
func predecessorsOf(inputs []Input) map[string][]string {
	predecessors := make(map[string][]string, mostTurns(inputs))
	for _, in := range inputs {
		for turn := range in.all {
			if turn.Follows != "" && !slices.Contains(predecessors[turn.ID], turn.Follows) {
				predecessors[turn.ID] = append(predecessors[turn.ID], turn.Follows)
			}
		}
	}
	return predecessors
}

func mostTurns(inputs []Input) (most int) {
	for i := range inputs {
		most = max(most, len(inputs[i].Turns))
	}
	return most
}

// labelDeleted labels the superseded turns that a later turn has outlived. That
// turn has moved up into their place, and its earlier versions move with it.
func (s *turnSet) labelDeleted(predecessors map[string][]string) {
	if len(s.superseded) == 0 {
		return
	}
	// gone returns the last version of a turn that is no longer in the conversation.
	gone := func(id string) *chat.Turn {
		if versions := s.versions[id]; len(versions) > 0 && versions[0].Superseded {
			return versions[0]
		}
		return nil
	}
	deleted := map[string]*chat.Turn{}
	for _, turn := range slices.Concat(s.conversation, s.superseded) {
		if turn != s.versions[turn.ID][0] {
			continue
		}
		for _, id := range predecessors[turn.ID] {
			for id != turn.Follows && id != turn.ID && deleted[id] == nil && gone(id) != nil {
				deleted[id] = gone(id)
				id = deleted[id].Follows
			}
		}
	}
	for _, turn := range deleted {
		turn.Labels = append(slices.Clip(turn.Labels), chat.LabelDeleted)
	}
	for _, turn := range s.superseded {
		for range deleted {
			before := deleted[turn.Follows]
			if before == nil {
				break
			}
			turn.Follows = before.Follows
		}
	}
}

// placeSuperseded sorts the superseded turns, and moves those that were counted
// from the start of a file which had lost the turns before them.
func placeSuperseded(conversation, superseded []chat.Turn) {
	if len(superseded) == 0 {
		return
	}
	slices.SortStableFunc(superseded, func(a, b chat.Turn) int {
		return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Number, b.Number), cmp.Compare(a.ID, b.ID))
	})
	numbers := make(map[string]int, len(conversation))
	for i := range conversation {
		numbers[conversation[i].ID] = conversation[i].Number
	}
	for i := range superseded {
		turn := &superseded[i]
		for _, earlier := range conversation {
			if turn.Number > 1 || !earlier.Time.Known() || earlier.Time >= turn.Time ||
				strings.HasPrefix(turn.ID, chat.VersionID(earlier.ID, "")) {
				break
			}
			turn.Follows = earlier.ID
		}
		turn.Number = max(turn.Number, numbers[turn.Follows]+1)
		numbers[turn.ID] = turn.Number
	}
}

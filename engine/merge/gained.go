package merge

import (
	"slices"

	"cce/engine/chat"
)

// Gained returns the inputs of an archive without the turns that they had before. Their Links are all that the earlier ones lack.
func Gained(before, inputs []Input) []Input {
	inputs = slices.Clone(inputs)
	for i := range inputs[:min(len(inputs), len(before))] {
		old, in := &before[i], &inputs[i]
		if old.anonymous() == in.anonymous() && old.IsChild() == in.IsChild() {
			in.Turns, in.Dropped = changedTurns(old.Turns, in.Turns), changedTurns(old.Dropped, in.Dropped)
		}
	}
	return inputs
}

func changedTurns(before, turns []chat.Turn) (changed []chat.Turn) {
	for i := range turns {
		if i >= len(before) || !before[i].Equal(&turns[i]) {
			changed = append(changed, turns[i])
		}
	}
	return changed
}

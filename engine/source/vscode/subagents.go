package vscode

import (
	"slices"

	"cce/engine/chat"
)

// owner says which subagent a part came from; the zero value is the main agent.
type owner struct {
	invocation string
	// latest is the older form, which means the last subagent that was started.
	latest bool
}

// maxNesting is how deep subagents are nested; deeper ones stay at that level.
const maxNesting = 16

// nest moves the parts of subagents under the calls that started them.
func nest(parts []chat.Part, owners []owner) []chat.Part {
	if !slices.ContainsFunc(owners, func(from owner) bool { return from != owner{} }) {
		return parts
	}
	parents, depths := make([]int, len(parts)), make([]int, len(parts))
	calls := map[string]int{}
	latest := -1
	// unclaimed holds subagent calls that no part has named. Search subagents
	// go by an id of their own, so their parts go to the last of these.
	var unclaimed []int
	for i, part := range parts {
		parent, from := -1, owners[i]
		if at, named := calls[from.invocation]; named && from.invocation != "" {
			parent = at
			unclaimed = slices.DeleteFunc(unclaimed, func(call int) bool { return call == at })
		} else if from.invocation != "" && len(unclaimed) > 0 {
			parent, unclaimed = unclaimed[len(unclaimed)-1], unclaimed[:len(unclaimed)-1]
			calls[from.invocation] = parent
		} else if from.latest {
			parent = latest
		}
		if parent >= 0 && depths[parent] == maxNesting {
			parent = parents[parent]
		}
		parents[i] = parent
		if parent >= 0 {
			depths[i] = depths[parent] + 1
		}
		if part.Type == chat.ToolPart {
			calls[part.ID] = i
		}
		if part.Kind == chat.KindSubagent {
			latest, unclaimed = i, append(unclaimed, i)
		}
	}

	var top []chat.Part
	for i := range slices.Backward(parts) {
		slices.Reverse(parts[i].Parts)
		if parent := parents[i]; parent >= 0 {
			parts[parent].Parts = append(parts[parent].Parts, parts[i])
		} else {
			top = append(top, parts[i])
		}
	}
	slices.Reverse(top)
	return top
}

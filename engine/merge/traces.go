package merge

import (
	"slices"
)

// Traces returns the ids of the segments that some sessions wrote to another's transcript,
// as a fork does, by that transcript's session. Without the sessions they would pass for its own.
func Traces(inputs []Input, sessionIDs []string) map[string][]string {
	theirs := func(in Input) bool { return slices.Contains(sessionIDs, in.Session) }
	others := slices.DeleteFunc(slices.Clone(inputs), theirs)
	with, without := turnIDs(inputs, sessionIDs), turnIDs(others, sessionIDs)
	traces := map[string][]string{}
	for _, in := range others {
		for _, segment := range in.Turns {
			if in.Supplement && without[segment.ID] &&
				!with[segment.ID] && !slices.Contains(traces[in.Session], segment.ID) {
				traces[in.Session] = append(traces[in.Session], segment.ID)
			}
		}
	}
	return traces
}

// turnIDs merges inputs, and returns every id of every turn but for some sessions'.
func turnIDs(inputs []Input, except []string) map[string]bool {
	ids := map[string]bool{}
	for _, session := range Sessions(inputs, nil) {
		for _, turn := range session.AllTurns() {
			for _, id := range append([]string{turn.ID}, turn.Aliases...) {
				ids[id] = ids[id] || !slices.Contains(except, session.ID)
			}
		}
	}
	return ids
}

package chat

import (
	"cmp"
	"slices"
	"strings"
)

// shortID is how much of a journal's id tells two machines apart.
const shortID = 4

// MachineNames returns the machines' names by their journals' ids, given their marks in order.
// Of machines with one name, all but the first to take it have some of their id added.
func MachineNames(marks []Mark) map[string]string {
	latest := map[string]string{}
	for _, mark := range marks {
		latest[mark.To] = mark.ID
	}
	names, taken := map[string]string{}, map[string]bool{}
	for _, mark := range marks {
		if latest[mark.To] != mark.ID {
			continue
		}
		names[mark.To] = mark.Name
		if taken[strings.ToLower(mark.Name)] {
			names[mark.To] += "-" + mark.To[:min(shortID, len(mark.To))]
		}
		taken[strings.ToLower(mark.Name)] = true
	}
	return names
}

// MachinesOf returns the sorted names of the machines that have read a session's files, or none if no machine has a name.
// Self is the id of this journal.
func MachinesOf(sources []Source, names map[string]string, self string) (machines []string) {
	if len(names) == 0 {
		return nil
	}
	for _, source := range sources {
		id := cmp.Or(source.Machine, self)
		machines = append(machines, cmp.Or(names[id], id))
	}
	slices.Sort(machines)
	return slices.Compact(machines)
}

package chat

import "slices"

// SavedProjects returns those of the project marks that still hold, the latest first. A later
// mark has the last word on a workspace, and on the project that it heads. One that is off leaves its workspaces unsaved.
func SavedProjects(marks []Mark) (saved []Mark) {
	taken := map[string]bool{}
	for _, mark := range slices.Backward(marks) {
		if len(mark.Workspaces) == 0 || taken[mark.Workspaces[0].Key] {
			continue
		}
		mark.Workspaces = slices.DeleteFunc(slices.Clone(mark.Workspaces), func(w Workspace) bool { return taken[w.Key] })
		for _, w := range mark.Workspaces {
			taken[w.Key] = true
		}
		if !mark.Off {
			saved = append(saved, mark)
		}
	}
	return saved
}

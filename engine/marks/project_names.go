package marks

import (
	"fmt"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/result"
)

// namesAfterSplit names what is left of a project, and the workspace that leaves it, so that neither is called like another.
func namesAfterSplit(rest chat.Mark, split chat.Workspace, others []result.Project) (restName, splitName string) {
	restName, head := rest.Name, rest.Workspaces[0]
	// A name that was only that of the folder goes with it.
	if strings.EqualFold(restName, split.Name) && !strings.EqualFold(head.Name, split.Name) {
		restName = freeName(head, others)
	}
	head.Name = restName
	return restName, freeName(split, append(slices.Clip(others), result.Project{Workspace: head}))
}

// freeName returns a workspace's name or, if one of projects has that, the name with the folder above it or with a number.
func freeName(w chat.Workspace, projects []result.Project) string {
	taken := func(name string) bool {
		return slices.ContainsFunc(projects, func(p result.Project) bool { return strings.EqualFold(p.Name, name) })
	}
	name := result.DistinctName(w, projects)
	for n := 2; taken(name); n++ {
		name = fmt.Sprintf("%s %d", w.Name, n)
	}
	return name
}

package query

import (
	"strings"

	"cce/engine/chat"
	"cce/engine/result"
)

// ProjectNames tells apart the projects that share a name.
type ProjectNames struct {
	table *projectTable
	// owners has the project that a name in small letters, or a folder, stands for. It is nil for one that several have.
	owners map[string]*result.Project
}

// NewProjectNames reads the names of a snapshot's projects.
func NewProjectNames(snapshot *Snapshot) ProjectNames {
	names := ProjectNames{snapshot.projects, map[string]*result.Project{}}
	for _, project := range snapshot.projects.all {
		for _, w := range append([]chat.Workspace{project.Workspace}, project.Workspaces...) {
			for _, name := range []string{strings.ToLower(w.Name), chat.NormalPath(w.Path)} {
				if owner, taken := names.owners[name]; !taken {
					names.owners[name] = project
				} else if owner != project {
					names.owners[name] = nil
				}
			}
		}
	}
	return names
}

// ProjectsOf returns every project that a session is in.
func (n ProjectNames) ProjectsOf(session *chat.SessionSummary) []*result.Project {
	return n.table.ofSession[session]
}

// Of returns the plainest value of a filter that finds this project and no other, and a label to show for it.
func (n ProjectNames) Of(project *result.Project) (value, label string) {
	typable := func(text string) bool {
		return text != "" && text == chat.CollapseSpace(text) && !strings.ContainsAny(text, `*"“”`) && !strings.HasPrefix(text, "//")
	}
	if n.owners[strings.ToLower(project.Name)] == project && typable(project.Name) {
		return project.Name, project.Name
	}
	value = project.Key
	if folder := chat.NormalPath(project.Path); n.owners[folder] == project && strings.Contains(folder, "/") && typable(project.Path) {
		value = project.Path
	}
	var namesakes []result.Project
	for _, other := range n.table.all {
		if other.Name == project.Name {
			namesakes = append(namesakes, *other)
		}
	}
	label = result.DistinctName(project.Workspace, namesakes)
	if len(namesakes) > 1 && project.Remote != "" {
		label += " · " + project.Remote
	}
	return value, label
}

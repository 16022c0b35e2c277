// Package ui holds what the dashboard's pages have in common: the layout, small components, addresses and wording.
package ui

import (
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/result"
)

// Frame is what surrounds every page.
type Frame struct {
	Totals result.Totals
	// Workspaces are those that a window can be started on, the default first.
	Workspaces []chat.Workspace
	// Revision is that of the data shown, so that the page can tell when it is behind.
	Revision string
	Now      chat.Time
	Task     result.Progress
	// Failure says why the journal is not being kept up, if it is not.
	Failure string
	Notice  Notice
	// Query, Project, Agent, Branch and Machine are those of the page's address.
	Query, Project, Agent, Branch, Machine string
	Demo, HasModel                         bool
	// Meaning is whether search by meaning is on.
	Meaning bool
}

// Narrowed reports whether the page keeps to a project, an agent or a branch.
func (f Frame) Narrowed() bool { return f.Project+f.Agent+f.Branch+f.Machine != "" }

// ScopedLink is Link for an address that is narrowed as the page is.
func (f Frame) ScopedLink(path string, pairs ...string) string {
	return Link(path, append([]string{"project", f.Project, "agent", f.Agent, "branch", f.Branch, "machine", f.Machine}, pairs...)...)
}

// AgentName returns the name of the agent that the page is narrowed to.
func (f Frame) AgentName() string {
	if at := slices.IndexFunc(f.Totals.Agents, func(agent result.Tally) bool { return agent.Value == f.Agent }); at >= 0 {
		return f.Totals.Agents[at].Label
	}
	return f.Agent
}

// ProjectName returns the name of the project that the page is narrowed to.
func (f Frame) ProjectName() string {
	for _, project := range f.Totals.Projects {
		if project.Key == f.Project {
			return project.Name
		}
	}
	return f.Project
}

// DistinctName names the project of a workspace, which the user may have renamed or merged.
func (f Frame) DistinctName(w chat.Workspace) string {
	if at := slices.IndexFunc(f.Totals.Projects, func(p result.Project) bool { return p.Has(w.Key) }); at >= 0 {
		w = f.Totals.Projects[at].Workspace
	}
	return result.DistinctName(w, f.Totals.Projects)
}

// ShortPath is a path within its workspace or, outside any, its last few names.
func ShortPath(w chat.Workspace, path string) string {
	const kept = 3
	names := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
	if w.Contains(path) || len(names) <= kept {
		return w.Relative(path)
	}
	return "…/" + strings.Join(names[len(names)-kept:], "/")
}

// htmxConfig keeps htmx within the content security policy, and chats out of browser storage.
const htmxConfig = `{"allowEval":false,"allowScriptTags":false,"includeIndicatorStyles":false,"historyCacheSize":0,` +
	`"refreshOnHistoryMiss":true,"attributesToSettle":[]}`

// First returns at most count of items.
func First[T any](items []T, count int) []T { return items[:min(len(items), count)] }

// When returns value if condition holds, else nothing.
func When(condition bool, value string) string {
	if condition {
		return value
	}
	return ""
}

// Either returns yes if condition holds, else no.
func Either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

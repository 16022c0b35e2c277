package query

import (
	"slices"
	"strings"

	"cce/engine/chat"
)

// IsWorkspace returns a test for a workspace's name, key or folder.
func IsWorkspace(project string) func(chat.Workspace) bool {
	matches, path := chat.Wildcard(project), chat.NormalPath(project)
	isPath := strings.Contains(path, "/")
	return func(w chat.Workspace) bool {
		return w.Key == project || matches(w.Name) || (isPath && chat.NormalPath(w.Path) == path)
	}
}

// HasTag reports whether a turn, or its whole session, has a tag that matches.
func HasTag(session *chat.SessionSummary, turn *chat.TurnSummary, matches func(string) bool) bool {
	return slices.ContainsFunc(session.Tags, matches) ||
		slices.ContainsFunc(turn.Tags, func(tag chat.Tag) bool { return matches(tag.Name) })
}

package engine

import (
	"slices"
	"strings"

	"cce/engine/chat"
)

// isWorkspace returns a test for a workspace's name, key or folder.
func isWorkspace(project string) func(chat.Workspace) bool {
	matches, path := chat.Wildcard(project), chat.NormalPath(project)
	isPath := strings.Contains(path, "/")
	return func(w chat.Workspace) bool {
		return w.Key == project || matches(w.Name) || (isPath && chat.NormalPath(w.Path) == path)
	}
}

// hasTag reports whether a turn, or its whole session, has a tag that matches.
func hasTag(session *chat.SessionSummary, turn *chat.TurnSummary, matches func(string) bool) bool {
	return slices.ContainsFunc(session.Tags, matches) || slices.ContainsFunc(turn.Tags, func(tag chat.Tag) bool { return matches(tag.Name) })
}

// Page is a run of a list. A Limit of zero takes all that follows Offset.
type Page struct{ Offset, Limit int }

// PageOf returns a page of items.
func PageOf[T any](items []T, page Page) []T {
	items = items[min(max(page.Offset, 0), len(items)):]
	if page.Limit > 0 && page.Limit < len(items) {
		return items[:page.Limit]
	}
	return items
}

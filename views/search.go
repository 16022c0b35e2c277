package views

import (
	"slices"
	"strings"
	"time"

	"cce/engine/result"
	"cce/views/ui"
)

// SearchPage is a page of search results, grouped by session.
type SearchPage struct {
	ui.Frame
	Found  result.Search
	Newest bool
	// Offset and Next count sessions. Next is zero on the last page.
	Offset, Next int
	// Pending means that the query is a scan that the page has yet to start.
	Pending bool
	Took    time.Duration
}

func (p SearchPage) link(query string, pairs ...string) string {
	return ui.Link("/search", append([]string{"q", query, "sort", ui.When(p.Newest, "newest")}, pairs...)...)
}

// groups returns the hits by session, which come together.
func (p SearchPage) groups() (groups [][]result.Hit) {
	return neighbours(p.Found.Hits, func(hit result.Hit) string { return hit.SessionID })
}

// neighbours groups the items that follow one another with one key.
func neighbours[T any](items []T, key func(T) string) (groups [][]T) {
	for i, item := range items {
		if i == 0 || key(item) != key(items[i-1]) {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], item)
	}
	return groups
}

// facet is one way to narrow a search.
type facet struct {
	heading, filter string
	tallies         []result.Tally
}

func (p SearchPage) facets() []facet {
	f := p.Found.Facets
	if len(p.Totals.Agents) < 2 {
		f.Agents = nil
	}
	all := []facet{
		{"Project", "project", f.Projects}, {"Agent", "agent", f.Agents}, {"Tag", "tag", f.Tags}, {"Window", "window", f.Windows},
		{"Type", "type", f.Types}, {"Found in", "in", f.Fields}, {"When", "after", f.When},
	}
	return slices.DeleteFunc(all, func(f facet) bool { return len(f.tallies) == 0 })
}

// filterText spells a filter as it is typed. A quote cannot be, so a wildcard stands for it.
func filterText(name, value string) string {
	if value = strings.ReplaceAll(value, `"`, "*"); strings.ContainsFunc(value, func(r rune) bool { return r <= ' ' || r > '~' }) {
		value = `"` + value + `"`
	}
	return name + ":" + value
}

// toggled returns the query with a filter added or, if it is there, removed.
func (p SearchPage) toggled(name, value string) (query string, wasOn bool) {
	padded, filter := " "+p.Query+" ", " "+filterText(name, value)+" "
	if strings.Contains(padded, filter) {
		return strings.TrimSpace(strings.Replace(padded, filter, " ", 1)), true
	}
	return p.narrowed(name, value), false
}

func (p SearchPage) narrowed(name, value string) string {
	return strings.TrimSpace(p.Query) + " " + filterText(name, value)
}

var syntaxHelp = [][2]string{
	{"refund retry", "all the words, in any order; parts of names count"}, {`"token refresh"`, "the words in a row"},
	{"-mobile", "without this word"}, {"idempot*", "words that start so"},
	{"tag:decision", "also project: window: file: model: agent: branch:"},
	{"in:prompt", "also answer, title, edit, command, output, thinking, file, note"},
	{"is:failed", "the request or a command failed"},
	{"is:bookmarked", "also superseded, recovered, archived, asked"},
	{"type:decision", "also bugfix, feature, discovery, refactor, change"},
	{"after:7d", "or after:2026-01-31, and before:"}, {`/panic: \w+/`, "a regular expression, over everything stored"},
}

var codeFields = []string{"edit", "command", "output", "file"}

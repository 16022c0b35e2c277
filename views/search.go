package views

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"cce/engine/chat"
	"cce/engine/result"
	"cce/views/ui"
)

// SearchPage is a page of search results, grouped by session.
type SearchPage struct {
	ui.Frame
	Found result.Search
	// ByMeaning says how search by meaning stands.
	ByMeaning result.Meaning
	Newest    bool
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

// firstPartialGroup returns the place of the group from which on no turn has all the words. It is -1 if the page has no such change.
func (p SearchPage) firstPartialGroup() int {
	groups := p.groups()
	first := slices.IndexFunc(groups, func(hits []result.Hit) bool { return hits[0].Partial })
	if first <= 0 || slices.ContainsFunc(groups[first:], func(hits []result.Hit) bool { return !hits[0].Partial }) {
		return -1
	}
	return first
}

// exportLabel says which of the hits an export has.
func (p SearchPage) exportLabel() string {
	return ui.Either(p.Found.Shares() == "", "Export these", "Export the "+ui.Number(p.Found.Whole())+" with all the words")
}

// foundInPrompt reports whether a hit's snippet can stand for its prompt.
func foundInPrompt(hit result.Hit) bool {
	return hit.Field == chat.FieldPrompt.String() || hit.Snippet == hit.Headline
}

// markup matches Markdown's marks for bold text and headings, and the stars of a glob, which are to stay.
var markup = regexp.MustCompile(`/\*\*|\*\*/|\*\*|(^| )#{2,6} `)

// passage returns a hit's snippet, without markup if it is of an agent's prose.
func passage(hit result.Hit) []chat.Span {
	if hit.Field != chat.FieldAnswer.String() && hit.Field != chat.FieldThinking.String() {
		return hit.Spans
	}
	spans := slices.Clone(hit.Spans)
	for i := range spans {
		spans[i].Text = markup.ReplaceAllStringFunc(spans[i].Text, func(mark string) string {
			return ui.Either(strings.Contains(mark, "/"), mark, ui.When(strings.Contains(mark, "#"), " "))
		})
	}
	return spans
}

// titleRunes keeps a session's title to one line of the palette.
const titleRunes = 60

// How many values of a facet are shown before the rest is asked for, and how many of the words that a hit lacks.
const (
	shownValues = 10
	shownLacks  = 6
)

// facet is one way to narrow a search.
type facet struct {
	heading     string
	values      []result.Facet
	capitalised bool
}

func (p SearchPage) facets() []facet {
	f := p.Found.Facets
	if len(p.Totals.Agents) < 2 {
		f.Agents = nil
	}
	if len(p.Totals.Machines) < 2 {
		f.Machines = nil
	}
	all := []facet{
		{"Project", f.Projects, false}, {"Agent", f.Agents, false}, {"Machine", f.Machines, false}, {"Tag", f.Tags, false},
		{"Window", f.Windows, false}, {"Type", f.Types, true}, {"Found in", f.Fields, true}, {"When", f.When, false},
	}
	return slices.DeleteFunc(all, func(f facet) bool { return len(f.values) == 0 })
}

// inSession returns the query narrowed to a session.
func (p SearchPage) inSession(id string) string {
	return `session:"` + strings.ReplaceAll(id, `"`, "*") + `" ` + strings.TrimSpace(p.Query)
}

var syntaxHelp = [][2]string{
	{"refund retry", "all the words first, then most of them; parts of names count"}, {`"token refresh"`, "the words in a row"},
	{"-mobile", "without this word"}, {"idempot*", "words that start so"},
	{"tag:decision", "also project: window: file: model: agent: branch: machine:"},
	{"in:prompt", "also answer, title, edit, command, output, thinking, file, note"},
	{"is:failed", "the request or a command failed"},
	{"is:bookmarked", "also superseded, recovered, archived, asked"},
	{"type:decision", "also bugfix, feature, discovery, refactor, change"},
	{"after:7d", "or after:2026-01-31, and before:"}, {`/panic: \w+/`, "a regular expression, over everything stored"},
}

var codeFields = []string{"edit", "command", "output", "file"}

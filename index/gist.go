package index

import (
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/index/english"
)

// Gist returns what a query says in plain words, without its filters and exclusions, for a search by meaning.
// It is empty if the query asks for exact text: with quotes, a prefix, a regular expression or in:.
func (q *Query) Gist() string {
	if q.Regex != nil || q.Fields != chat.AllFields {
		return ""
	}
	var kept []string
	for _, piece := range pieces.FindAllString(new(Query).cutFilters(q.text, q.now), maxWords) {
		switch w := parseWord(piece); {
		case w != nil && w.not:
		case w != nil && w.required():
			return ""
		default:
			kept = append(kept, piece)
		}
	}
	return strings.Join(kept, " ")
}

// Short reports whether the query has one or two words, and so is more likely to name something than to describe it.
func (q *Query) Short() bool { return len(q.wanted()) <= 2 }

// Names returns the words that are no plain English, such as identifiers, paths and numbers, with the bits that Match.Lacks gives them.
func (q *Query) Names() (names uint64) {
	for i, w := range q.wanted() {
		if !w.plain() || !english.IsWord(w.text) {
			names |= 1 << i
		}
	}
	return names
}

// wordsInARow is how many of a long query's words have to stand together for a doc to be quoted by it.
const wordsInARow = 6

// Quotes reports whether a doc has the query's words close together, as when they were copied from it.
func (q *Query) Quotes(doc chat.Doc) bool {
	return slices.ContainsFunc(doc.Text[:], func(text string) bool {
		_, words := q.Snippet(text)
		return words >= min(len(q.wanted()), wordsInARow)
	})
}

package result

import (
	"fmt"
	"strings"

	"cce/engine/chat"
	"cce/engine/reply"
)

// Search is a page of the turns that a query found.
type Search struct {
	Query string `json:"query"`
	// Total counts the turns found, and Sessions the sessions that they lie in.
	Total    int `json:"total"`
	Sessions int `json:"sessions"`
	// Partial counts those of the turns that lack some of the words.
	Partial int `json:"partial"`
	// ByMeaning counts those of them that were found by their meaning alone.
	ByMeaning int `json:"by_meaning"`
	// Mode is "all", or says how the query was loosened: "any" or "near".
	Mode string `json:"mode"`
	// Notes tell the user how the query was taken.
	Notes []string `json:"notes"`
	Hits  []Hit    `json:"hits"`
	// Windows lists those whose name or note matches.
	Windows []chat.Window `json:"windows"`
	// Cards lists the knowledge cards that match, the best first.
	Cards  []CardHit `json:"cards"`
	Facets Facets    `json:"facets"`
}

// Hit is a turn that was found.
type Hit struct {
	TurnRef
	// Field says what kind of text the snippet is from.
	Field   string `json:"field"`
	Snippet string `json:"snippet"`
	// Spans is the snippet in pieces, with the matches marked.
	Spans []chat.Span `json:"spans"`
	Score float32     `json:"score"`
	Tags  []string    `json:"tags"`
	// Window is the title of the turn's window, if it has one.
	Window      string `json:"window,omitempty"`
	ArchiveOnly bool   `json:"archive_only,omitzero"`
	// InSession counts the hits in the turn's session.
	InSession int `json:"in_session"`
	// Partial means that the turn has less than all of the query, and Lacks names the words that it is without.
	Partial bool     `json:"partial,omitzero"`
	Lacks   []string `json:"lacks,omitempty"`
	// ByMeaning means that the turn was found by its meaning alone, and the snippet is its closest passage.
	ByMeaning bool `json:"by_meaning,omitzero"`
}

// CardHit is a knowledge card that was found.
type CardHit struct {
	ID       string `json:"id"`
	Title    string `json:"title"`
	Category string `json:"category"`
	// Project is a name; it is empty for a card of no project.
	Project string      `json:"project"`
	Pinned  bool        `json:"pinned"`
	Snippet string      `json:"snippet"`
	Spans   []chat.Span `json:"spans"`
}

// Facets counts all the hits by what they could be narrowed to.
type Facets struct {
	Projects []Facet `json:"projects"`
	Agents   []Facet `json:"agents"`
	Machines []Facet `json:"machines"`
	Tags     []Facet `json:"tags"`
	Windows  []Facet `json:"windows"`
	Types    []Facet `json:"types"`
	Fields   []Facet `json:"fields"`
	When     []Facet `json:"when"`
}

// Facet is a value that hits have. Its count is that of the search narrowed to it.
type Facet struct {
	Tally
	// On means that the search is narrowed to it already.
	On bool `json:"on,omitzero"`
	// Query is the search narrowed to it or, if it is on, the search without it.
	Query string `json:"query"`
}

// Whole counts the turns that have all the words.
func (s Search) Whole() int { return s.Total - s.Partial }

// Shares says how many of the turns have all the words, if some do and some do not.
func (s Search) Shares() string {
	if s.Partial == 0 || s.Whole() == 0 {
		return ""
	}
	return fmt.Sprintf("%s with all the words, and %s.", Count(s.Whole(), "turn"), Count(s.Partial, "other"))
}

// Summary implements reply.Outcome.
func (s Search) Summary() (reply.Code, string) {
	found := fmt.Sprintf("%s in %s.", Count(s.Total, "turn"), Count(s.Sessions, "session"))
	if len(s.Cards) > 0 {
		found = Count(len(s.Cards), "card") + ", and " + found
	}
	return reply.Searched, strings.Join(append([]string{strings.TrimSpace(found + " " + s.Shares())}, s.Notes...), " ")
}

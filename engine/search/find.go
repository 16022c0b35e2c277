package search

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/index"
)

const maxFound = 200

// FindIn finds a text, in any case, in everything that a session's turns hold.
// The hits are in the order of the conversation.
func (s *Service) FindIn(ctx context.Context, id, text string) (result.Search, error) {
	session, err := s.Sessions.Find(ctx, id)
	words := strings.Fields(strings.ToValidUTF8(text, ""))
	if err != nil || len(words) == 0 {
		return result.Search{}, err
	}
	// Nothing in the pattern may look like a filter or a quoted phrase.
	plain := strings.NewReplacer(":", `\x3a`, `"`, `\x22`, "“", `\x{201c}`, "”", `\x{201d}`)
	for i, word := range words {
		words[i] = plain.Replace(regexp.QuoteMeta(word))
	}
	search, err := s.newSearch(ctx, "/"+strings.Join(words, `\s+`)+"/")
	if err != nil {
		return result.Search{}, err
	}
	isSession := func(other *chat.SessionSummary) bool { return other.ID == session.ID }
	search.filters = append(search.filters, search.ofSessions(index.Filter{Name: index.FilterSession, Value: id}, isSession))
	if search.query.Regex == nil {
		return result.Search{}, reply.Errorf(reply.BadQuery, "That text is too long to look for.")
	}
	if err := search.scan(ctx); err != nil {
		return result.Search{}, err
	}
	found, err := search.page(ctx, Options{Page: query.Page{Limit: maxFound}, NoFacets: true})
	slices.SortStableFunc(found.Hits, func(a, b result.Hit) int { return cmp.Compare(a.Number, b.Number) })
	return found, err
}

package search

import (
	"context"

	"cce/index"
)

// orPasted returns the search to show: s, or that of its query taken as pasted text. Where both
// have all their words, the turns with the pasted text come first and those of s follow, so
// that a chat which quotes a query does not change what that query finds.
func (s *searching) orPasted(ctx context.Context, opened *index.Index) (*searching, error) {
	query, err := opened.AsPasted(ctx, s.query, s, s.exact())
	if query == nil {
		return s, err
	}
	pasted, err := s.service.searchIn(ctx, s.snapshot, s.found.Query, query)
	if err == nil {
		err = pasted.find(ctx, opened)
	}
	if err != nil || len(pasted.matches) == 0 || (s.exact() && !pasted.exact()) {
		return s, err
	}
	if s.exact() {
		pasted.matches = ahead(pasted.matches, s.matches)
	}
	return pasted, nil
}

func (s *searching) exact() bool { return len(s.matches) > 0 && s.found.Mode == string(index.AllWords) }

// ahead returns the matches of both lists, those of the first scoring above the rest.
func ahead(first, rest []index.Match) []index.Match {
	var best float32
	for _, match := range rest {
		best = max(best, match.Score)
	}
	listed := make(map[int64]bool, len(first))
	for i := range first {
		first[i].Score, listed[first[i].Row] = first[i].Score+best, true
	}
	for _, match := range rest {
		if !listed[match.Row] {
			first = append(first, match)
		}
	}
	return first
}

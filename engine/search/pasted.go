package search

import (
	"context"

	"cce/index"
)

// orPasted returns the search to show: s, or that of its query taken as pasted text. Where both
// have all their words, the turns with the pasted text come first and those of s follow, so
// that a chat which quotes a query does not change what that query finds.
func (s *searching) orPasted(ctx context.Context, opened *index.Index) (*searching, error) {
	query, err := opened.AsPasted(ctx, s.query, s, s.hasAll())
	if query == nil {
		return s, err
	}
	pasted, err := s.service.searchIn(ctx, s.snapshot, s.found.Query, query)
	if err == nil {
		err = pasted.find(ctx, opened)
	}
	if err != nil || len(pasted.matches) == 0 || (s.hasAll() && !pasted.hasAll()) {
		return s, err
	}
	pasted.typed, pasted.alternatives = s.typed, s.alternatives
	if s.complete && len(s.matches) > 0 {
		pasted.matches = ahead(pasted.matches, s.matches)
	}
	return pasted, nil
}

// hasAll reports whether a match has all the words as they were typed.
func (s *searching) hasAll() bool {
	return len(s.matches) > 0 && s.found.Mode == string(index.AllWords)
}

// ahead returns the matches of both lists, those of the first scoring above the rest. As they
// are of two readings of the query, none says in which fields alone it would be found.
func ahead(first, rest []index.Match) []index.Match {
	var best float32
	for _, match := range rest {
		best = max(best, match.Score)
	}
	places := make(map[int64]int, len(first))
	for i := range first {
		first[i].Score, first[i].Alone, places[first[i].Row] = first[i].Score+best, 0, i
	}
	for _, match := range rest {
		match.Alone, match.Lacks = 0, 0
		if at, listed := places[match.Row]; !listed {
			first = append(first, match)
		} else if first[at].Partial() && !match.Partial() {
			first[at] = match
		}
	}
	putPartialLast(first)
	return first
}

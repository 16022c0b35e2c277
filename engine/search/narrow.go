package search

import (
	"context"
	"slices"
	"strings"

	"cce/engine/result"
	"cce/index"
)

// offer gives a facet the query that it leads to. It reports false for
// a value to which no query narrows the search, so that its count would be untrue.
func (s *searching) offer(ctx context.Context, v value, facet *result.Facet) (bool, error) {
	if v.text == "" {
		return false, nil
	}
	typed := strings.ReplaceAll(v.text, `"`, "*")
	facet.Query, facet.On = s.typed.Without(func(filter index.Filter) bool {
		return filter.Name == v.filter && !filter.Not && strings.EqualFold(filter.Value, typed)
	})
	if (v.filter == index.FilterTag || v.filter == index.FilterMachine) && strings.Contains(typed, "*") {
		// As a filter, the name is a pattern that others may match.
		has, err := s.compile(ctx, index.Filter{Name: v.filter, Value: typed})
		if err != nil {
			return false, err
		}
		facet.Count = len(s.countedOnce(slices.DeleteFunc(slices.Clone(s.matches), func(match index.Match) bool {
			place := s.snapshot.At(match.Row)
			return !has(place.Session, place.Turn)
		})))
	}
	if facet.On {
		return true, nil
	}
	// One more filter of a kind of which any will do would widen the search, so it takes their place.
	rest, replaces := s.typed.Without(func(filter index.Filter) bool {
		return filter.Name == v.filter && (v.filter == index.FilterIn || (!filter.Not && slices.Contains(eitherWillDo, v.filter)))
	})
	facet.Query = index.WithFilter(rest, v.filter, v.text)
	if !replaces || !slices.Contains([]string{index.FilterProject, index.FilterWindow, index.FilterMachine}, v.filter) {
		return true, nil
	}
	return s.liesWithin(ctx, v)
}

// liesWithin reports whether every turn with a value passes the query's filters of that kind.
// A turn may be in two windows, projects or machines, and a search of one has not seen the rest of the other.
func (s *searching) liesWithin(ctx context.Context, v value) (bool, error) {
	has, err := s.compile(ctx, index.Filter{Name: v.filter, Value: v.text})
	if err != nil {
		return false, err
	}
	for _, session := range s.snapshot.Sessions {
		for i := range session.Turns {
			turn := &session.Turns[i]
			if has(session, turn) && !slices.ContainsFunc(s.alternatives[v.filter], func(test turnTest) bool { return test(session, turn) }) {
				return false, nil
			}
		}
	}
	return true, nil
}

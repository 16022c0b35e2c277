package search

import (
	"slices"

	"cce/engine/catalog"
	"cce/engine/query"
	"cce/index"
)

// putTwinsLast moves behind the other matches each copy of a turn, and the original if that matched too.
// It returns how many stand alone, and the others by the row of their original.
func (s *searching) putTwinsLast() (single int, twins map[int64][]index.Match) {
	twins = map[int64][]index.Match{}
	copied := make([]bool, len(s.traits.byRow))
	for _, match := range s.matches {
		if !s.traits.byRow[match.Row].isCopy {
			continue
		}
		original := s.snapshot.At(match.Row).Turn.Original
		twins[original] = append(twins[original], match)
		if original < int64(len(copied)) {
			copied[original] = true
		}
	}
	if len(twins) == 0 {
		return len(s.matches), nil
	}
	var last []index.Match
	for _, match := range s.matches {
		if copied[match.Row] {
			twins[match.Row] = append(twins[match.Row], match)
		}
		if copied[match.Row] || s.traits.byRow[match.Row].isCopy {
			last = append(last, match)
		} else {
			s.matches[single], single = match, single+1
		}
	}
	s.matches = append(s.matches[:single], last...)
	return single, twins
}

// countedOnce returns matches without the copies that count elsewhere among them.
func (s *searching) countedOnce(matches []index.Match) []index.Match {
	return query.CountOnce(slices.Clone(matches), func(match index.Match) catalog.Place { return s.snapshot.At(match.Row) })
}

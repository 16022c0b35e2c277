package index

import (
	"slices"
	"testing"
)

func TestPostingListsCombine(t *testing.T) {
	t.Parallel()
	a := postings{{row: 1, weight: 1, fields: 1}, {row: 3, weight: 2, fields: 3}, {row: 4, weight: 1, fields: 1}}
	b := postings{
		{row: 2, weight: 5, fields: 1}, {row: 3, weight: 4, fields: 6}, {row: 4, weight: 1, fields: 2}, {row: 9, weight: 1, fields: 1},
	}
	far := posting{row: 1 << 40, fields: 1}
	for name, c := range map[string]struct{ got, want postings }{
		"summed":       {either(a, b, summed), postings{a[0], b[0], {row: 3, weight: 6, fields: 7}, {row: 4, weight: 2, fields: 3}, b[3]}},
		"former":       {either(b, a, former), postings{a[0], b[0], b[1], b[2], b[3]}},
		"with none":    {either(nil, b, summed), b},
		"in one field": {together(a, b), postings{{row: 3, weight: 2, fields: 2, unchecked: true}}},
		"dense":        {sortedByRow(postings{b[3], b[1], b[0], b[2]}), b},
		"one late":     {sortedByRow(postings{b[0], b[2], b[3], b[1]}), b},
		"sparse":       {sortedByRow(postings{far, b[0]}), postings{b[0], far}},
		"looked up":    {postings{b.at(1), b.at(2), b.at(5), b.at(9), b.at(10)}, postings{{}, b[0], {}, b[3], {}}},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}

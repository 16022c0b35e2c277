package search

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"cce/engine/chat"
	"cce/engine/query"
	"cce/index"
)

func TestSortedPageEqualsAPageOfTheSorted(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 1))
	for _, size := range []int{0, 1, 7, 200} {
		items := random.Perm(size)
		before, sorted := slices.Clone(items), slices.Sorted(slices.Values(items))
		for _, offset := range []int{-1, 0, 3, 190, math.MaxInt} {
			for _, limit := range []int{-1, 0, 1, 20, math.MaxInt} {
				page := query.Page{Offset: offset, Limit: limit}
				if got := sortedPage(items, page, cmp.Compare); !slices.Equal(got, query.PageOf(sorted, page)) || !slices.Equal(items, before) {
					t.Errorf("%+v of %d items: got %v", page, size, got)
				}
			}
		}
	}
}

func TestSessionsAreOrderedByTheirBestMatch(t *testing.T) {
	t.Parallel()
	turns := &traits{sessions: 3}
	var matches []index.Match
	for row, session := range []int32{1, 1, 2, 3, 1, 2} {
		matches = append(matches, index.Match{Row: int64(row), Score: []float32{1, 3, 2, 4, 5, 6}[row]})
		turns.byRow = append(turns.byRow, turnTraits{time: chat.Time(10 - row), session: session})
	}
	for options, want := range map[Options][]int64{
		{Page: query.Page{Limit: 2}}: {5, 4},
		{PerSession: 2}:              {5, 2, 4, 1, 3},
		{PerSession: 1, Page: query.Page{Offset: 1, Limit: 1}}: {4},
		{PerSession: 2, Newest: true}:                          {0, 1, 2, 5, 3},
	} {
		var got []int64
		for _, match := range turns.shown(matches, options) {
			got = append(got, match.Row)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%+v: got rows %v, want %v", options, got, want)
		}
	}
}

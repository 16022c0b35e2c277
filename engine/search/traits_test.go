package search_test

import (
	"fmt"
	"testing"

	. "cce/engine/enginetest"
	"cce/engine/query"
	"cce/engine/result"
	"cce/engine/search"
)

func TestCountsFollowEarlierSearchesAndChanges(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Save("s", "apple pie", "banana pie")
	w.Save("t", "cherry pie")
	w.Sync()
	counts := func(text string, options search.Options) string {
		found := Must(w.Search.Find(t.Context(), text, options))
		tags := Each(found.Facets.Tags, func(f result.Facet) string { return fmt.Sprint(f.Value, f.Count) })
		return fmt.Sprint(found.Total, found.Sessions, tags)
	}
	w.Equal("one session", counts("cherry", search.Options{}), "1 1 []")
	w.Equal("and then the other", counts("pie", search.Options{}), "3 2 []")
	Must(w.Marks.Tag(t.Context(), query.Ref{Session: "s"}, "sweet", false))
	w.Equal("after a tag", counts("pie", search.Options{}), "3 2 [sweet2]")
	w.Equal("none of the tagged", counts("cherry", search.Options{}), "1 1 []")
	w.Equal("without facets", counts("pie", search.Options{NoFacets: true}), "3 2 []")
}

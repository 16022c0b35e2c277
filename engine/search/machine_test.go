package search_test

import (
	"testing"

	"cce/engine/chat"
	. "cce/engine/enginetest"
	"cce/engine/result"
	"cce/engine/search"
)

func TestSearchByMachine(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Save("s", "apple pie", "banana pie")
	w.Sync()
	w.WantHits("pie machine:*")
	w.OK(w.Store.AddMarks(t.Context(), []chat.Mark{{Kind: chat.MachineMark, To: w.Journal.ID(), Name: "My laptop"}}))
	w.Equal("facet", Must(w.Search.Find(t.Context(), "pie", search.Options{})).Facets.Machines,
		[]result.Facet{{Tally: result.Tally{Value: "My laptop", Label: "My laptop", Count: 2}, Query: `pie machine:"My laptop"`}})
	w.WantHits(`pie machine:"my laptop"`, "r-apple", "r-banana")
	w.WantHits("apple machine:desk machine:my*", "r-apple")
	w.WantHits("pie machine:desk")
	w.WantHits("pie -machine:my*")
}

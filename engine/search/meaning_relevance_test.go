//go:build !race

package search_test

import (
	"testing"

	"cce/engine/embed/embedtest"
	. "cce/engine/enginetest"
	"cce/engine/search"
)

func TestRelevanceByMeaning(t *testing.T) {
	t.Parallel()
	model := embedtest.Real(t)
	w := New(t, nil)
	queries := w.ImportCorpus()
	Must(w.Meaning.On(t.Context(), model))
	all := w.MeasureSearch(queries).All
	// The floor leaves a few queries of room, as processors round differently.
	if all.FirstFive*100 < all.Queries*88 || all.First*100 < all.Queries*70 {
		t.Errorf("of %d queries, %d have their turn first and %d in the first five", all.Queries, all.First, all.FirstFive)
	}
	for _, unheardOf := range []string{"asdfghjkl", "qwpeoiru zmxncb", "a8f3e9c1d2", "zebra"} {
		w.WantHits(unheardOf)
	}
	// A subject that no chat has may be as close to some turn as a loose description is to its own.
	added := 0
	for _, subject := range []string{
		"giraffe migration in kenya", "baking sourdough bread", "medieval castle siege", "my grandmother knits socks",
		"mortgage interest rates", "knee pain after running", "roman empire decline", "planting tulips in autumn",
	} {
		added += Must(w.Search.Find(t.Context(), subject, search.Options{})).ByMeaning
	}
	if added > 5 {
		t.Errorf("meaning adds %d turns for subjects that no chat has", added)
	}
}

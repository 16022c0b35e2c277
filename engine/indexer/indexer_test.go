package indexer_test

import (
	"os"
	"path/filepath"
	"testing"

	"cce/engine"
	. "cce/engine/enginetest"
	"cce/engine/search"
)

func TestADeletedIndexIsMadeAgainFromTheCatalog(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Save("s", "apple", "banana")
	w.Sync()
	w.WantHits("apple", "r-apple")
	metas := Must(filepath.Glob(w.InJournal("cache", "derived-*", "*", "index_meta.json")))
	w.Equal("indexes", len(metas), 1)
	w.OK(os.RemoveAll(filepath.Dir(metas[0])))
	w.WantHits("banana", "r-banana")
}

func TestTwoEnginesWithNoServerUseTheIndexInTurn(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	other := Must(engine.Open(t.Context(), w.Config()))
	defer func() { w.OK(other.Close()) }()
	for _, fruit := range []string{"apple", "banana"} {
		w.Save(fruit, fruit)
		w.Sync()
		w.OK(other.Indexer.Refresh(t.Context()))
		w.Equal("the other's hits", len(Must(other.Search.Find(t.Context(), fruit, search.Options{})).Hits), 1)
		w.WantHits(fruit, "r-"+fruit)
	}
}

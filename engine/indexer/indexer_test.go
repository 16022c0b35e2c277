package indexer_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"cce/engine"
	. "cce/engine/enginetest"
	"cce/engine/indexer"
	"cce/engine/ingest"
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

func TestASyncThatBeganFirstGivesTheIndexToAServer(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Save("s", "apple")
	w.Sync()
	terminal := Must(engine.Open(t.Context(), w.Config()))
	defer func() { w.OK(terminal.Close()) }()
	committed, followed := make(chan struct{}), make(chan error)
	defer close(committed)
	go func() { followed <- terminal.Indexer.Follow(t.Context(), committed) }()
	committed <- struct{}{}
	w.Equal("the sync has the index", Must(w.Indexer.Lock.Held()), true)

	w.Equal("another server", Must(w.Server.Claim(t.Context())), "")
	w.OK(w.Server.Publish(t.Context(), "http://never-asked.invalid"))
	defer w.Indexer.Keep(t.Context())()
	w.WantHits("apple", "r-apple")
	w.OK(<-followed)
}

func TestASyncDoesNotWaitForAnotherThatHasTheIndex(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	other := Must(engine.Open(t.Context(), w.Config()))
	defer func() { w.OK(other.Close()) }()
	Must(other.Indexer.Acquire(t.Context()))
	committed := make(chan struct{})
	close(committed)
	w.OK(w.Indexer.Follow(t.Context(), committed))
	w.OK(other.Indexer.Release())
}

func TestASearchInAHurryWaitsOnlyForAFewChanges(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	defer w.Indexer.Keep(t.Context())()
	store := func(id string, turns int) {
		prompts := make([]string, turns)
		for i := range prompts {
			prompts[i] = fmt.Sprint(id, i, " apple")
		}
		w.Save(id, prompts...)
		_, _, err := w.Syncer.SyncFiles(t.Context(), ingest.EveryFile)
		w.OK(err)
	}
	hurried := func() string {
		ctx, partial := indexer.InAHurry(t.Context())
		return fmt.Sprint(Must(w.Search.Find(ctx, "apple", search.Options{})).Total, " ", partial())
	}
	store("few", 2)
	w.Equal("turns found, and whether partial", hurried(), "2 false")

	w.Indexer.Writing().Lock()
	store("many", 100)
	got := hurried()
	w.Indexer.Writing().Unlock()
	w.Equal("while a batch is written", got, "2 true")
	w.Equal("with no hurry", Must(w.Search.Find(t.Context(), "apple", search.Options{})).Total, 102)
	w.Equal("afterwards", hurried(), "102 false")
}

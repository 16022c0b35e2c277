package meaning_test

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"cce/engine"
	"cce/engine/embed/embedtest"
	. "cce/engine/enginetest"
	"cce/engine/result"
	"cce/engine/search"
	"cce/engine/store"
)

func find(w *World, text string) result.Search {
	return Must(w.Search.Find(w.T.Context(), text, search.Options{}))
}

func vectorsOf(w *World) string {
	return filepath.Join(Must(w.Journal.Cache.DerivedDir(store.CacheVersion)), "vectors.db")
}

// read returns one value from the database of vectors.
func read[T any](w *World, query string) (value T) {
	db := Must(sql.Open("sqlite", vectorsOf(w)+"?_pragma=busy_timeout(10000)"))
	defer func() { w.OK(db.Close()) }()
	w.OK(db.QueryRowContext(w.T.Context(), query).Scan(&value))
	return value
}

func saveMany(w *World, count int) {
	var prompts []string
	for i := range count {
		prompts = append(prompts, fmt.Sprintf("n%d cake", i))
	}
	w.Save("many", prompts...)
	w.Sync()
}

func TestForgetWipesVectorsAndKeepsTheRest(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Save("gone", "spinner stays")
	w.Sync()
	w.MeaningOn()
	vector := read[[]byte](w, `SELECT vectors FROM outlines`)[:64]
	w.Save("kept", "refund twice")
	w.Sync()
	w.WantHits("repayment", "r-refund")
	w.Equal("stored", bytes.Contains([]byte(w.Read(vectorsOf(w))), vector), true)
	// Forgetting needs no model.
	w.OK(os.RemoveAll(Must(w.Meaning.Status(t.Context())).Folder))
	Must(w.Forget.Session(t.Context(), "gone", true))
	w.Equal("still stored", bytes.Contains([]byte(w.Read(vectorsOf(w))), vector), false)
	w.Equal("embedded", Must(w.Meaning.Status(t.Context())).Embedded, 1)
}

func TestPrivateTextGivesNoVector(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Save("s", "Mind <private>my car</private> and the cake")
	w.Sync()
	w.MeaningOn()
	w.WantHits("automobile")
	w.WantHits("some cake", "r-Mind")
}

func TestVectorsFollowTheTurnsAndOutliveDamage(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	turn := w.Turn("Hide it")
	w.Write(w.LogPath("s"), Opening("s", Answered(turn, "The spinner?")))
	w.Sync()
	w.MeaningOn()
	w.WantHits("throbber", "r-Hide")
	w.Extend(w.LogPath("s"), Set([]Obj{{"value": "The spinner? No: the car, the car."}}, "requests", 0, "response"))
	w.Sync()
	for _, harm := range []func(){
		func() {},
		w.DropCache,
		func() { w.Write(vectorsOf(w), "not a database, though long enough to be taken for the start of one") },
		func() { w.OK(os.Remove(vectorsOf(w))) },
		func() { read[int](w, `UPDATE outlines SET vectors = x'01' RETURNING 1`); w.Restart() },
		func() { Must(w.Meaning.On(t.Context(), embedtest.Tiny(t, "other", "order", "of", "automobile car"))) },
	} {
		harm()
		w.WantHits("automobile", "r-Hide")
		w.OK(w.Meaning.Work(t.Context()))
		w.Equal("outlines", read[int](w, `SELECT count(*) FROM outlines`), 1)
	}
}

func TestABacklogIsHandedOverResumedAndEmbeddedNewestFirst(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.MeaningOn()
	saveMany(w, 40)
	started := 0
	w.Meaning.StartWorker = func() error { started++; return nil }
	w.Holds("the note", fmt.Sprint(find(w, "some cake").Notes), "40 turns can be found only by their words")
	w.Equal("workers", started, 1)
	w.OK(w.Meaning.Work(t.Context()))
	w.Equal("of the first batch, the oldest turn", read[int](w, `SELECT min(row) FROM turns WHERE id <= 16`), 25)

	// This is what a kill after one batch leaves.
	read[int](w, `DELETE FROM turns WHERE id > 16; UPDATE state SET level = 0 RETURNING 1`)
	w.Equal("embedded", Must(w.Meaning.Status(t.Context())).Embedded, 16)
	w.OK(w.Meaning.Work(t.Context()))
	w.Equal("kept and all", read[string](w, `SELECT sum(id <= 16) || ' ' || count(*) FROM turns`), "16 40")
	w.Meaning.HandOver(t.Context())
	w.Equal("workers", started, 1)
}

func TestSeveralProcessesEmbedWhileOneForgets(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Save("s", "spinner stays")
	saveMany(w, 60)
	model := TinyModel(t)
	var running sync.WaitGroup
	for range 2 {
		other := Must(engine.Open(t.Context(), w.Config()))
		defer func() { w.OK(other.Close()) }()
		running.Go(func() {
			if _, err := other.Meaning.On(t.Context(), model); err != nil {
				t.Error(err)
			}
		})
	}
	Must(w.Forget.Session(t.Context(), "many", true))
	running.Wait()
	w.WantHits("throbber", "r-spinner")
	w.Equal("outlines", read[int](w, `SELECT count(*) FROM outlines`), 1)
}

func TestAServerEmbedsNewTurns(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.MeaningOn()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	var watching sync.WaitGroup
	watching.Go(func() { w.Meaning.Watch(ctx) })
	defer watching.Wait()
	defer stop()
	saveMany(w, 20)
	for Must(w.Meaning.Status(ctx)).Embedded < 20 {
		time.Sleep(20 * time.Millisecond)
	}
}

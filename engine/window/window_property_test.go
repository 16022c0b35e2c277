package window_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"cce/engine"
	"cce/engine/chat"
	. "cce/engine/enginetest"
	"cce/engine/journal"
	"cce/engine/query"
	"cce/engine/search"
)

// TestMain makes the property test quick and repeatable, unless flags say otherwise.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "7", "rapid.checks": "12", "rapid.nofailfile": "true", "rapid.shrinktime": "10s"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// interruptClose leaves the open window as a close does that is killed once it has stored
// the closing time, and returns its id.
func interruptClose(w *World) string {
	w.T.Helper()
	window := Must(w.Windows.List(w.T.Context())).Windows[0].Window
	w.Shut()
	store := Must(journal.Open(w.T.Context(), w.InJournal()))
	open := Must(store.Windows.OpenWindow(journal.RefOf(window)))
	open.Closed, open.Reason = chat.TimeOf(w.Pass(time.Second)), chat.ClosedByUser
	w.OK(store.Windows.SaveOpenWindow(open))
	w.OK(store.Close())
	return window.ID
}

// holdersOf returns the windows of each turn, by search, and checks that the manifests agree.
func holdersOf(w *World) map[string][]string {
	w.T.Helper()
	holders := map[string][]string{}
	for _, window := range Must(w.Windows.List(w.T.Context())).Windows {
		var turns []string
		for _, hit := range Must(w.Search.Find(w.T.Context(), "window:"+window.ID, search.Options{Page: query.Page{Limit: 1000}})).Hits {
			turns, holders[hit.TurnID] = append(turns, hit.TurnID), append(holders[hit.TurnID], window.ID)
		}
		if !window.IsOpen {
			var listed []string
			for _, export := range w.Manifest(window.ID).Exports {
				listed = append(listed, export.TurnIDs...)
			}
			w.SameSet("the manifest of "+window.ID, listed, turns)
		}
	}
	return holders
}

func TestWindowsThatFollowEachOtherShareNoTurnAndMissNone(t *testing.T) {
	t.Parallel()
	steps := rapid.SampledFrom([]string{"start", "start", "close", "kill", "kill", "sync", "rebuild", "wait"})
	// A late turn is saved only after the next step. A skewed one comes from an editor whose clock is ahead.
	kinds := rapid.SampledFrom([]string{"plain", "plain", "late", "timeless", "skewed"})
	rapid.Check(t, func(rt *rapid.T) {
		w := New(t, nil)
		defer w.Shut()
		logs := map[string]string{"plain": w.Save("a", "olda"), "late": w.Save("b", "oldb"), "skewed": w.Save("c", "oldc")}
		logs["timeless"] = logs["plain"]
		type said struct {
			kind string
			at   chat.Time
		}
		turns := map[string]said{}
		var unsaved []Obj
		talk := func() {
			if unsaved != nil {
				w.Extend(logs["late"], Push(unsaved...))
				unsaved = nil
			}
			for _, kind := range rapid.SliceOfN(kinds, 1, 3).Draw(rt, "turns") {
				word := fmt.Sprint(kind, len(turns))
				turn := w.Turn(word)
				turns["r-"+word] = said{kind, chat.TimeOf(w.Pass(0))}
				switch kind {
				case "late":
					unsaved = append(unsaved, turn)
					continue
				case "timeless":
					turn = With(turn, "timestamp", 0)
				case "skewed":
					turn = With(turn, "timestamp", w.Pass(0).Add(10*time.Second).UnixMilli())
				}
				w.Extend(logs[kind], Push(turn))
			}
		}
		open, killed := false, map[string]bool{}
		for _, step := range append([]string{"start"}, rapid.SliceOfN(steps, 4, 9).Draw(rt, "steps")...) {
			switch {
			case step == "start":
				w.StartWindow("")
				open = true
			case step == "close" && open:
				w.CloseWindow()
				open = false
			case step == "kill" && open:
				killed[interruptClose(w)] = true
				talk()
				w.Open()
				open = false
			case step == "rebuild":
				w.DropCache()
			case step == "wait":
				w.Pass(time.Hour)
			default:
				w.Sync()
			}
			talk()
		}
		w.Extend(logs["late"], Push(unsaved...))
		w.Sync()

		windows, holders := Must(w.Windows.List(t.Context())).Windows, holdersOf(w)
		for id, turn := range turns {
			saidIn, got := "", holders[id]
			for _, window := range windows {
				if window.Spans(turn.at) {
					saidIn = window.ID
				}
				if !window.IsOpen && turn.at > window.Closed && turn.kind != "timeless" && slices.Contains(got, window.ID) {
					rt.Fatalf("%s came after the close of %s, which has it", id, window.ID)
				}
			}
			// After a kill, nothing tells whether a skewed turn was written before the close.
			placeable := saidIn != "" && (turn.kind != "skewed" || !killed[saidIn])
			if len(got) > 1 || (placeable && !slices.Equal(got, []string{saidIn})) {
				rt.Fatalf("%s was said in %q, and lies in %v", id, saidIn, got)
			}
		}
		w.DropCache()
		if rebuilt := holdersOf(w); !maps.EqualFunc(rebuilt, holders, slices.Equal) {
			rt.Fatalf("synced:  %v\nrebuilt: %v", holders, rebuilt)
		}
	})
}

func TestWindowStartsAfterOneThatClosedInTheSameMoment(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Shut()
	config, now := w.Config(), w.Pass(0)
	config.Now = func() time.Time { return now }
	w.Engine = Must(engine.Open(t.Context(), config))
	w.OK(w.Store.CatchUp(t.Context()))
	w.StartWindow("")
	w.CloseWindow()
	w.StartWindow("")
	w.StartWindow("")
	windows := Must(w.Windows.List(t.Context())).Windows
	w.Equal("starts", []chat.Time{windows[1].Started, windows[0].Started}, []chat.Time{windows[2].Closed + 1, windows[1].Closed + 1})
}

func TestTurnWhoseTimeIsCorrectedStaysInItsWindow(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	first := w.StartWindow("")
	early := w.Turn("apple")
	second := w.StartWindow("")
	w.Save("s", "apple")
	w.CloseWindow()
	w.Write(w.LogPath("s"), Opening("s", early))
	w.Sync()
	w.Always(func() {
		w.Equal("time", int64(w.Show("s").Turns[0].Time), early["timestamp"])
		w.WantMembers(first)
		w.WantMembers(second, "r-apple")
	})
	Must(w.Windows.Delete(t.Context(), second))
	w.Always(func() { w.WantMembers(first, "r-apple") })
}

package engine_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"cce/engine"
	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/query"
	"cce/engine/search"
)

// interruptClose leaves the open window as a close does that is killed once it has stored
// the closing time, and returns its id.
func (w *world) interruptClose() string {
	w.t.Helper()
	window := must(w.Windows.List(w.t.Context())).Windows[0].Window
	w.shut()
	store := must(journal.Open(w.t.Context(), w.journal()))
	open := must(store.Windows.OpenWindow(journal.RefOf(window)))
	open.Closed, open.Reason = chat.TimeOf(w.pass(time.Second)), chat.ClosedByUser
	w.ok(store.Windows.SaveOpenWindow(open))
	w.ok(store.Close())
	return window.ID
}

// holders returns the windows of each turn, by search, and checks that the manifests agree.
func (w *world) holders() map[string][]string {
	w.t.Helper()
	holders := map[string][]string{}
	for _, window := range must(w.Windows.List(w.t.Context())).Windows {
		var turns []string
		for _, hit := range must(w.Search.Find(w.t.Context(), "window:"+window.ID, search.Options{Page: query.Page{Limit: 1000}})).Hits {
			turns, holders[hit.TurnID] = append(turns, hit.TurnID), append(holders[hit.TurnID], window.ID)
		}
		if !window.IsOpen {
			var listed []string
			for _, export := range w.manifest(window.ID).Exports {
				listed = append(listed, export.TurnIDs...)
			}
			w.sameSet("the manifest of "+window.ID, listed, turns)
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
		w := newWorld(t)
		defer w.shut()
		logs := map[string]string{"plain": w.save("a", "olda"), "late": w.save("b", "oldb"), "skewed": w.save("c", "oldc")}
		logs["timeless"] = logs["plain"]
		type said struct {
			kind string
			at   chat.Time
		}
		turns := map[string]said{}
		var unsaved []obj
		talk := func() {
			if unsaved != nil {
				w.extend(logs["late"], push(unsaved...))
				unsaved = nil
			}
			for _, kind := range rapid.SliceOfN(kinds, 1, 3).Draw(rt, "turns") {
				word := fmt.Sprint(kind, len(turns))
				turn := w.turn(word)
				turns["r-"+word] = said{kind, chat.TimeOf(w.pass(0))}
				switch kind {
				case "late":
					unsaved = append(unsaved, turn)
					continue
				case "timeless":
					turn = with(turn, "timestamp", 0)
				case "skewed":
					turn = with(turn, "timestamp", w.pass(0).Add(10*time.Second).UnixMilli())
				}
				w.extend(logs[kind], push(turn))
			}
		}
		open, killed := false, map[string]bool{}
		for _, step := range append([]string{"start"}, rapid.SliceOfN(steps, 4, 9).Draw(rt, "steps")...) {
			switch {
			case step == "start":
				w.startWindow("")
				open = true
			case step == "close" && open:
				w.closeWindow()
				open = false
			case step == "kill" && open:
				killed[w.interruptClose()] = true
				talk()
				w.open()
				open = false
			case step == "rebuild":
				w.dropCache()
			case step == "wait":
				w.pass(time.Hour)
			default:
				w.sync()
			}
			talk()
		}
		w.extend(logs["late"], push(unsaved...))
		w.sync()

		windows, holders := must(w.Windows.List(t.Context())).Windows, w.holders()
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
		w.dropCache()
		if rebuilt := w.holders(); !maps.EqualFunc(rebuilt, holders, slices.Equal) {
			rt.Fatalf("synced:  %v\nrebuilt: %v", holders, rebuilt)
		}
	})
}

func TestWindowStartsAfterOneThatClosedInTheSameMoment(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.shut()
	config, now := w.config(), w.pass(0)
	config.Now = func() time.Time { return now }
	w.Engine = must(engine.Open(t.Context(), config))
	w.ok(w.Store.CatchUp(t.Context()))
	w.startWindow("")
	w.closeWindow()
	w.startWindow("")
	w.startWindow("")
	windows := must(w.Windows.List(t.Context())).Windows
	w.equal("starts", []chat.Time{windows[1].Started, windows[0].Started}, []chat.Time{windows[2].Closed + 1, windows[1].Closed + 1})
}

func TestTurnWhoseTimeIsCorrectedStaysInItsWindow(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := w.startWindow("")
	early := w.turn("apple")
	second := w.startWindow("")
	w.save("s", "apple")
	w.closeWindow()
	w.write(w.log("s"), opening("s", early))
	w.sync()
	w.always(func() {
		w.equal("time", int64(w.show("s").Turns[0].Time), early["timestamp"])
		w.wantMembers(first)
		w.wantMembers(second, "r-apple")
	})
	must(w.Windows.Delete(t.Context(), second))
	w.always(func() { w.wantMembers(first, "r-apple") })
}

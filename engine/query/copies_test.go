package query_test

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	. "cce/engine/enginetest"
	"cce/engine/query"
	"cce/engine/result"
	"cce/engine/search"
	"cce/engine/usage"
	"cce/engine/window"
)

// paid is a turn with a response id, which cost ten tokens.
func paid(w *World, prompt string) Obj {
	turn := With(w.Turn(prompt), "completionTokens", 10)
	return With(turn, "result", Obj{"metadata": Obj{"responseId": "answer to " + prompt}})
}

// forkOf copies requests as VS Code's fork does: under new ids, and all with the time of the fork.
func forkOf(w *World, prefix string, requests ...Obj) (copies []Obj) {
	now := w.Pass(time.Second).UnixMilli()
	for _, request := range requests {
		id, _ := request["requestId"].(string)
		copies = append(copies, With(With(request, "requestId", prefix+id), "timestamp", now))
	}
	return copies
}

func wantTagged(w *World, want ...string) {
	w.T.Helper()
	moments := Must(w.Timeline.Moments(w.T.Context(), nil, query.Scope{}, query.Page{})).Moments
	w.SameSet("moments", Each(moments, func(m result.Moment) string { return m.SessionID + " " + m.Tag }), want)
}

func wantUsage(w *World, turns int, tokens int64) {
	w.T.Helper()
	total := Must(w.Usage.Report(w.T.Context(), usage.Request{})).Total
	w.Equal("turns and tokens", []any{total.Turns, *total.OutputTokens}, []any{turns, tokens})
}

func TestCopiedTurnCountsOnceWhicheverFileComesFirst(t *testing.T) {
	t.Parallel()
	for _, order := range [][]string{{"original", "fork", "import"}, {"fork", "import", "original"}, {"import", "original", "fork"}} {
		t.Run(order[0], func(t *testing.T) {
			t.Parallel()
			w, ctx := New(t, nil), t.Context()
			file := filepath.Join(w.ProjectDir("shop"), "cart.go")
			from := w.Pass(time.Second).Format(time.RFC3339)
			apple, cancelled := Editing(paid(w, "apple *tag: fruit*"), file, "package cart\n"), With(w.Turn("banana"), "modelState", Obj{"value": 2})
			w.Pass(24 * time.Hour)
			logs := map[string][]Obj{
				"original": {apple, cancelled},
				"fork":     append(forkOf(w, "f", apple, cancelled), paid(w, "cherry")),
				"import":   {With(With(apple, "result", Obj{}), "completionTokens", nil), paid(w, "damson")},
			}
			window := Must(w.Windows.Add(ctx, window.PastWindow{From: from})).Window.ID
			for _, id := range order {
				w.Write(w.LogPath(id), Opening(id, logs[id]...))
				w.Sync()
			}
			w.Always(func() {
				w.WantTurns("fork", "apple *tag: fruit*", "banana", "cherry")
				wantTagged(w, "original fruit")
				wantUsage(w, 4, 30)
				w.WantHits("window:"+window, "r-apple", "r-banana", "r-cherry", "r-damson")
				w.Equal("turns of the window", Must(w.Windows.WorkLog(ctx, window)).Window.TurnCount, 4)
				w.Equal("turns by day", Must(w.Timeline.List(ctx, query.TimelineFilter{})).Heat, map[string]int{"2026-03-10": 2, "2026-03-11": 2})
				for _, query := range []string{"apple", "tag:fruit", "/app.e/", "file:cart.go"} {
					found := Must(w.Search.Find(ctx, query, search.Options{}))
					w.Equal(query, Each(found.Hits, func(hit result.Hit) string { return hit.SessionID }), []string{"original"})
					w.Equal("tag facet", Each(found.Facets.Tags, func(f result.Facet) string { return fmt.Sprint(f.Value, " ", f.Count) }), []string{"fruit 1"})
				}
				w.WantHits("apple session:fork", "fr-apple")
				w.Equal("why", Each(Must(w.Files.Why(ctx, file)).Hits, func(hit result.TurnRef) string { return hit.SessionID }), []string{"original"})
				w.Equal("edits", Must(w.Files.List(ctx, "", query.Scope{}, query.Page{})).Files[0].Edits, 1)
				w.Equal("observations", len(Must(w.Sessions.Observations(ctx, ""))), 4)
			})
		})
	}
}

func TestWindowOfAForkHoldsOnlyItsNewTurns(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	apple := paid(w, "apple")
	w.Write(w.LogPath("s"), Opening("s", apple))
	id := w.StartWindow("")
	w.Write(w.LogPath("fork"), Opening("fork", append(forkOf(w, "f", apple), paid(w, "cherry"))...))
	w.Write(w.LogPath("import"), Opening("import", apple, paid(w, "damson")))
	w.Equal("turns", Must(w.Windows.Close(t.Context(), "")).Window.TurnCount, 2)
	w.Always(func() { w.WantMembers(id, "r-cherry", "r-damson") })
}

func TestCopyCountsForWhatItsOriginalNoLongerDoes(t *testing.T) {
	t.Parallel()
	w, ctx := New(t, nil), t.Context()
	apple, banana := paid(w, "apple *tag: fruit*"), paid(w, "banana")
	w.Write(w.LogPath("s"), Opening("s", apple, banana))
	for _, id := range []string{"first", "second"} {
		w.Write(w.LogPath(id), Opening(id, forkOf(w, id, apple, banana)...))
	}
	w.Sync()
	Must(w.Marks.Tag(ctx, query.Ref{Session: "second", Turn: "1"}, "ripe", false))
	w.Extend(w.LogPath("s"), Resend(1, paid(w, "cherry")))
	w.Sync()
	w.Always(func() {
		wantTagged(w, "s fruit", "second ripe")
		w.WantHits("tag:ripe", "secondr-apple")
		wantUsage(w, 3, 30)
	})
	Must(w.Forget.Session(ctx, "s", true))
	w.Always(func() {
		wantTagged(w, "first fruit", "second ripe")
		w.WantHits("banana", "firstr-banana")
		wantUsage(w, 2, 20)
	})
}

func TestResponseIDThatIsSavedLastStillMarksACopy(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	apple := paid(w, "apple")
	w.Write(w.LogPath("s"), Opening("s", With(apple, "result", Obj{})))
	w.Write(w.LogPath("fork"), Opening("fork", forkOf(w, "f", apple)...))
	w.Sync()
	w.Extend(w.LogPath("s"), Set(apple["result"], "requests", 0, "result"))
	w.Sync()
	w.Always(func() { w.WantHits("apple", "r-apple") })
}

package engine_test

import (
	"path/filepath"
	"testing"
	"time"

	"cce/engine/query"
	"cce/engine/result"
	"cce/engine/search"
	"cce/engine/window"
)

// paid is a turn with a response id, which cost ten tokens.
func (w *world) paid(prompt string) obj {
	turn := with(w.turn(prompt), "completionTokens", 10)
	return with(turn, "result", obj{"metadata": obj{"responseId": "answer to " + prompt}})
}

// forked copies requests as VS Code's fork does: under new ids, and all with the time of the fork.
func (w *world) forked(prefix string, requests ...obj) (copies []obj) {
	now := w.pass(time.Second).UnixMilli()
	for _, request := range requests {
		id, _ := request["requestId"].(string)
		copies = append(copies, with(with(request, "requestId", prefix+id), "timestamp", now))
	}
	return copies
}

func (w *world) wantTagged(want ...string) {
	w.t.Helper()
	moments := must(w.Timeline.Moments(w.t.Context(), nil, query.Page{})).Moments
	w.sameSet("moments", each(moments, func(m result.Moment) string { return m.SessionID + " " + m.Tag }), want)
}

func (w *world) wantUsage(turns int, tokens int64) {
	w.t.Helper()
	total := must(w.Timeline.Usage(w.t.Context(), "", 0)).Total
	w.equal("turns and tokens", []any{total.Turns, *total.OutputTokens}, []any{turns, tokens})
}

func TestCopiedTurnCountsOnceWhicheverFileComesFirst(t *testing.T) {
	t.Parallel()
	for _, order := range [][]string{{"original", "fork", "import"}, {"fork", "import", "original"}, {"import", "original", "fork"}} {
		t.Run(order[0], func(t *testing.T) {
			t.Parallel()
			w, ctx := newWorld(t), t.Context()
			file := filepath.Join(w.project("shop"), "cart.go")
			from := w.pass(time.Second).Format(time.RFC3339)
			apple, cancelled := editing(w.paid("apple *tag: fruit*"), file, "package cart\n"), with(w.turn("banana"), "modelState", obj{"value": 2})
			w.pass(24 * time.Hour)
			logs := map[string][]obj{
				"original": {apple, cancelled},
				"fork":     append(w.forked("f", apple, cancelled), w.paid("cherry")),
				"import":   {with(with(apple, "result", obj{}), "completionTokens", nil), w.paid("damson")},
			}
			window := must(w.Windows.Add(ctx, window.PastWindow{From: from})).Window.ID
			for _, id := range order {
				w.write(w.log(id), opening(id, logs[id]...))
				w.sync()
			}
			w.always(func() {
				w.wantTurns("fork", "apple *tag: fruit*", "banana", "cherry")
				w.wantTagged("original fruit")
				w.wantUsage(4, 30)
				w.wantHits("window:"+window, "r-apple", "r-banana", "r-cherry", "r-damson")
				w.equal("turns of the window", must(w.Windows.WorkLog(ctx, window)).Window.TurnCount, 4)
				w.equal("turns by day", must(w.Timeline.List(ctx, query.TimelineFilter{})).Heat, map[string]int{"2026-03-10": 2, "2026-03-11": 2})
				for _, query := range []string{"apple", "tag:fruit", "/app.e/", "file:cart.go"} {
					found := must(w.Search.Find(ctx, query, search.Options{}))
					w.equal(query, each(found.Hits, func(hit result.Hit) string { return hit.SessionID }), []string{"original"})
					w.equal("tag facet", found.Facets.Tags, []result.Tally{{Value: "fruit", Label: "fruit", Count: 1}})
				}
				w.wantHits("apple session:fork", "fr-apple")
				w.equal("why", each(must(w.Files.Why(ctx, file)).Hits, func(hit result.TurnRef) string { return hit.SessionID }), []string{"original"})
				w.equal("edits", must(w.Files.List(ctx, "", "", query.Page{})).Files[0].Edits, 1)
				w.equal("observations", len(must(w.Sessions.Observations(ctx, ""))), 4)
			})
		})
	}
}

func TestWindowOfAForkHoldsOnlyItsNewTurns(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	apple := w.paid("apple")
	w.write(w.log("s"), opening("s", apple))
	id := w.startWindow("")
	w.write(w.log("fork"), opening("fork", append(w.forked("f", apple), w.paid("cherry"))...))
	w.write(w.log("import"), opening("import", apple, w.paid("damson")))
	w.equal("turns", must(w.Windows.Close(t.Context(), "")).Window.TurnCount, 2)
	w.always(func() { w.wantMembers(id, "r-cherry", "r-damson") })
}

func TestCopyCountsForWhatItsOriginalNoLongerDoes(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t), t.Context()
	apple, banana := w.paid("apple *tag: fruit*"), w.paid("banana")
	w.write(w.log("s"), opening("s", apple, banana))
	for _, id := range []string{"first", "second"} {
		w.write(w.log(id), opening(id, w.forked(id, apple, banana)...))
	}
	w.sync()
	must(w.Marks.Tag(ctx, query.Ref{Session: "second", Turn: "1"}, "ripe", false))
	w.extend(w.log("s"), resend(1, w.paid("cherry")))
	w.sync()
	w.always(func() {
		w.wantTagged("s fruit", "second ripe")
		w.wantHits("tag:ripe", "secondr-apple")
		w.wantUsage(3, 30)
	})
	must(w.Forget.Session(ctx, "s", true))
	w.always(func() {
		w.wantTagged("first fruit", "second ripe")
		w.wantHits("banana", "firstr-banana")
		w.wantUsage(2, 20)
	})
}

func TestResponseIDThatIsSavedLastStillMarksACopy(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	apple := w.paid("apple")
	w.write(w.log("s"), opening("s", with(apple, "result", obj{})))
	w.write(w.log("fork"), opening("fork", w.forked("f", apple)...))
	w.sync()
	w.extend(w.log("s"), set(apple["result"], "requests", 0, "result"))
	w.sync()
	w.always(func() { w.wantHits("apple", "r-apple") })
}

package search_test

import (
	"path/filepath"
	"testing"
	"time"

	. "cce/engine/enginetest"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/search"
	"cce/engine/usage"
)

func TestSearchFilters(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Write(w.LogPath("s"), Opening("s", With(w.Turn("apple pie *tag: sweet*"), "modelId", "copilot/gpt-5"),
		Editing(w.Turn("banana pie"), filepath.Join(w.ProjectDir("shop"), "cart.go"), "func computeIdempotencyKeyV2() {}")))
	w.Pass(72 * time.Hour)
	w.Write(w.Storage("bakery", "chatSessions", "b.jsonl"), Opening("b", Answered(w.Turn("cherry pie"), "Crème brûlée 数据库连接")))
	w.Sync()
	for query, want := range map[string][]string{
		"pie tag:sweet": {"r-apple"}, "pie -tag:sweet": {"r-banana", "r-cherry"}, "pie -banana": {"r-apple", "r-cherry"},
		"project:bakery": {"r-cherry"}, "model:gpt-5": {"r-apple"}, "file:cart.go": {"r-banana"},
		"pie after:2026-03-12": {"r-cherry"}, "pie before:2026-03-12": {"r-apple", "r-banana"},
		`"cherry pie"`: {"r-cherry"}, "ban*": {"r-banana"}, "idempotency_key": {"r-banana"}, "CREME in:answer": {"r-cherry"},
		"creme in:prompt": nil, "数据": {"r-cherry"}, `/Key[A-Z]\d/`: {"r-banana"}, "/p.e/ project:bakery": {"r-cherry"},
		"chery": {"r-cherry"}, "apple absentword": {"r-apple"}, "project:nowhere": nil,
	} {
		w.WantHits(query, want...)
	}
	w.Refused(reply.BadQuery, ErrOf(w.Search.Find(w.T.Context(), " ", search.Options{})))
}

func TestSessionIsOnEachOfItsDays(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	path := w.Save("s", "apple")
	for _, prompt := range []string{"banana", "cherry"} {
		w.Pass(24 * time.Hour)
		w.Extend(path, Push(w.Turn(prompt)))
	}
	w.Sync()
	days := func(filter query.TimelineFilter) []string {
		return Each(Must(w.Timeline.List(w.T.Context(), filter)).Days, func(day result.Day) string { return day.Date + " " + day.Entries[0].Parts[0].Turns[0].TurnID })
	}
	w.Always(func() {
		w.Equal("days", days(query.TimelineFilter{}), []string{"2026-03-12 r-cherry", "2026-03-11 r-banana", "2026-03-10 r-apple"})
		w.Equal("one day", days(query.TimelineFilter{Day: "2026-03-11"}), []string{"2026-03-11 r-banana"})
		w.Equal("usage of two days", Must(w.Usage.Report(w.T.Context(), usage.Request{Scope: query.Scope{Project: "shop"}, Days: 2})).Total, result.UsageRow{Key: "total", Label: "Total", Turns: 2, Unknown: 2})
	})
}

func TestWhyFollowsALineThatMoved(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	code := filepath.Join(w.ProjectDir("shop"), "cart.go")
	w.Write(w.LogPath("s"), Opening("s", Editing(w.Turn("apple"), code, "total := price * count\n"), Editing(w.Turn("banana"), code, "return rounded(total)\n")))
	w.Write(code, "// by hand\n\n\ttotal := price * count\n\treturn rounded(total)\n")
	w.Sync()
	for place, want := range map[string][]string{"": {"r-banana", "r-apple"}, ":1": nil, ":3": {"r-apple"}, ":4:2": {"r-banana"}} {
		w.Equal("why"+place, Each(Must(w.Files.Why(w.T.Context(), code+place)).Hits, func(hit result.TurnRef) string { return hit.TurnID }), want)
	}
	w.Refused(reply.BadRequest, ErrOf(w.Files.Why(w.T.Context(), code+":5")))
}

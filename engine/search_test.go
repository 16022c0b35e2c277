package engine_test

import (
	"path/filepath"
	"testing"
	"time"

	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/search"
)

// editing gives a request an answer that writes text into a file.
func editing(request obj, path, text string) obj {
	edit := obj{"text": text, "range": obj{"startLineNumber": 1, "startColumn": 1, "endLineNumber": 1, "endColumn": 1}}
	return with(request, "response", []obj{{"kind": "textEditGroup", "uri": obj{"scheme": "file", "path": filepath.ToSlash(path)}, "edits": [][]obj{{edit}}, "done": true}})
}

func TestSearchFilters(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.log("s"), opening("s", with(w.turn("apple pie *tag: sweet*"), "modelId", "copilot/gpt-5"),
		editing(w.turn("banana pie"), filepath.Join(w.project("shop"), "cart.go"), "func computeIdempotencyKeyV2() {}")))
	w.pass(72 * time.Hour)
	w.write(w.storage("bakery", "chatSessions", "b.jsonl"), opening("b", answered(w.turn("cherry pie"), "Crème brûlée 数据库连接")))
	w.sync()
	for query, want := range map[string][]string{
		"pie tag:sweet": {"r-apple"}, "pie -tag:sweet": {"r-banana", "r-cherry"}, "pie -banana": {"r-apple", "r-cherry"},
		"project:bakery": {"r-cherry"}, "model:gpt-5": {"r-apple"}, "file:cart.go": {"r-banana"},
		"pie after:2026-03-12": {"r-cherry"}, "pie before:2026-03-12": {"r-apple", "r-banana"},
		`"cherry pie"`: {"r-cherry"}, "ban*": {"r-banana"}, "idempotency_key": {"r-banana"}, "CREME in:answer": {"r-cherry"},
		"creme in:prompt": nil, "数据": {"r-cherry"}, `/Key[A-Z]\d/`: {"r-banana"}, "/p.e/ project:bakery": {"r-cherry"},
		"chery": {"r-cherry"}, "apple absentword": {"r-apple"}, "project:nowhere": nil,
	} {
		w.wantHits(query, want...)
	}
	w.refused(reply.BadQuery, errOf(w.Search.Find(w.t.Context(), " ", search.Options{})))
}

func TestSessionIsOnEachOfItsDays(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	path := w.save("s", "apple")
	for _, prompt := range []string{"banana", "cherry"} {
		w.pass(24 * time.Hour)
		w.extend(path, push(w.turn(prompt)))
	}
	w.sync()
	days := func(filter query.TimelineFilter) []string {
		return each(must(w.Timeline.List(w.t.Context(), filter)).Days, func(day result.Day) string { return day.Date + " " + day.Entries[0].Loose.Turns[0].TurnID })
	}
	w.always(func() {
		w.equal("days", days(query.TimelineFilter{}), []string{"2026-03-12 r-cherry", "2026-03-11 r-banana", "2026-03-10 r-apple"})
		w.equal("one day", days(query.TimelineFilter{Day: "2026-03-11"}), []string{"2026-03-11 r-banana"})
		w.equal("usage of two days", must(w.Timeline.Usage(w.t.Context(), "shop", 2)).Total.Figures(), []string{"2", "unknown", "unknown", "unknown"})
	})
}

func TestWhyFollowsALineThatMoved(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	code := filepath.Join(w.project("shop"), "cart.go")
	w.write(w.log("s"), opening("s", editing(w.turn("apple"), code, "total := price * count\n"), editing(w.turn("banana"), code, "return rounded(total)\n")))
	w.write(code, "// by hand\n\n\ttotal := price * count\n\treturn rounded(total)\n")
	w.sync()
	for place, want := range map[string][]string{"": {"r-banana", "r-apple"}, ":1": nil, ":3": {"r-apple"}, ":4:2": {"r-banana"}} {
		w.equal("why"+place, each(must(w.Files.Why(w.t.Context(), code+place)).Hits, func(hit result.TurnRef) string { return hit.TurnID }), want)
	}
	w.refused(reply.BadRequest, errOf(w.Files.Why(w.t.Context(), code+":5")))
}

package ingest_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cce/engine/chat"
	. "cce/engine/enginetest"
)

func answers(turns []chat.Turn) string {
	return strings.Join(Each(turns, func(turn chat.Turn) string { return turn.Answer }), " ")
}

func cut(keep int) string { return Line(Obj{"kind": 2, "k": []string{"requests"}, "i": keep}) }

func stream(index int, text string) string {
	return Line(Obj{"kind": 2, "k": []any{"requests", index, "response"}, "i": 0, "v": []Obj{{"value": text}}}) + Set(Obj{"value": 1}, "requests", index, "modelState")
}

func begun(request Obj, answer string) Obj {
	return With(Answered(request, answer), "modelState", Obj{"value": 0})
}

// Each text is what the log holds at a sync. A, B, C and D are the answers of four requests.
func TestALogLosesTurnsOnlyToTheUser(t *testing.T) {
	t.Parallel()
	request := func(name string) Obj {
		return Obj{"requestId": name, "timestamp": 1770000000000 + int64(name[0])*60_000, "message": Obj{"text": "ask " + name},
			"response": []Obj{{"value": name}}, "modelState": Obj{"value": 1}}
	}
	a, b, c, d, empty := request("A"), request("B"), request("C"), request("D"), Opening("s")
	both := empty + Push(a) + Push(b)
	for name, test := range map[string]struct {
		texts             []string
		turns, superseded string
		shrank            bool
	}{
		"blanked and continued":       {[]string{both, empty, empty + Push(c)}, "A B C", "", true},
		"blanked unseen, twice":       {[]string{both, empty + Push(c), empty + Push(d)}, "A B C D", "", true},
		"blanked and compacted":       {[]string{both, empty + Push(c), Opening("s", c, d)}, "A B C D", "", true},
		"blanked by a later snapshot": {[]string{both + empty + Push(c)}, "A B C", "", true},
		"blanked under the editor":    {[]string{both, empty + Push(begun(c, "")) + stream(2, "C")}, "A B C", "", true},
		"blanked and edited":          {[]string{both, empty + Push(c) + Resend(0, d)}, "A B D", "C", true},
		"blanked and put back":        {[]string{both, empty + Push(c), Opening("s", a, b, c)}, "A B C", "", false},
		"first prompt edited":         {[]string{both + Resend(0, c), Opening("s", c)}, "C", "A B", false},
		"cut to nothing":              {[]string{both + cut(0), Opening("s", c)}, "C", "A B", false},
		"compacted without its end":   {[]string{both, Opening("s", a)}, "A", "B", false},
		"truncated":                   {[]string{both, empty + Push(a)}, "A B", "", true},
		"truncated and continued":     {[]string{both, empty + Push(a), empty + Push(a) + Push(c), Opening("s", a, c, d)}, "A B C D", "", true},
		"truncated within an answer":  {[]string{empty + Push(begun(a, "")) + stream(0, "A") + Push(b), empty + Push(begun(a, ""))}, "A B", "", true},
		"a line damaged":              {[]string{both + Push(c), empty + Push(a) + "{\"kind\":2,\x00\n" + Push(c)}, "A B C", "", true},
		"lost its start":              {[]string{both, Push(b) + Push(c)}, "A B C", "", true},
		"lost a prompt's line":        {[]string{empty + Push(a) + Push(begun(b, "")), stream(1, "B") + Push(c)}, "A B C", "", true},
		"lost its start and edited":   {[]string{both, Resend(1, c)}, "A C", "B", true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := New(t, nil)
			for _, text := range test.texts {
				w.Write(w.LogPath("s"), text)
				Must(w.Syncer.Sync(t.Context()))
			}
			w.Always(func() {
				session := w.Show("s")
				w.Equal("turns", answers(session.Turns), test.turns)
				w.Equal("superseded", answers(session.Superseded), test.superseded)
				w.Equal("shrank", session.Sources[0].Shrank, test.shrank)
				w.Equal("title", session.Title, session.Turns[0].Prompt)
			})
		})
	}
}

func TestTurnEditedAfterABlankIsAVersionOfItsSuccessor(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	path := w.Save("s", "apple", "banana")
	w.Sync()
	w.Write(path, Opening("s"), Push(w.Turn("cherry")), Resend(0, w.Turn("date")))
	w.Sync()
	replaced := w.Show("s").Superseded[0]
	w.Equal("place", fmt.Sprint(replaced.Number, " after ", replaced.Follows), "3 after r-banana")
}

func TestEventLogCutAtAnyLineKeepsItsTurns(t *testing.T) {
	t.Parallel()
	var lines []string
	add := func(kind string, data Obj) {
		at := time.UnixMilli(1770000000000).Add(time.Duration(len(lines)) * time.Second)
		lines = append(lines, Line(Obj{"type": kind, "data": data, "id": fmt.Sprint("e", len(lines)), "timestamp": at.UTC().Format(time.RFC3339)}))
	}
	add("session.start", Obj{"sessionId": "s", "selectedModel": "m"})
	for _, word := range []string{"apple", "banana"} {
		add("user.message", Obj{"content": word})
		add("assistant.message", Obj{"content": "Looking.", "outputTokens": 1, "toolRequests": []Obj{{"toolCallId": word, "name": "view"}}})
		add("tool.execution_complete", Obj{"toolCallId": word, "success": true})
		add("assistant.message", Obj{"content": "About " + word + ".", "outputTokens": 2})
	}
	whole := strings.Join(lines, "")
	texts := map[string]string{"within an answer": strings.Join(lines[:3], ""), "within a line": strings.Join(lines[:5], "") + lines[5][:20]}
	for i := 1; i < len(lines); i++ {
		texts[fmt.Sprint("from line ", i)] = strings.Join(lines[i:], "")
	}
	for name, text := range texts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := New(t, nil)
			for _, version := range []string{whole, text} {
				w.Write(filepath.Join(w.User, ".copilot", "session-state", "s", "events.jsonl"), version)
				Must(w.Syncer.Sync(t.Context()))
			}
			w.Always(func() {
				session := w.Show("s")
				w.WantTurns("s", "apple", "banana")
				w.Equal("answers", answers(session.AllTurns()), "Looking.\n\nAbout apple. Looking.\n\nAbout banana.")
				w.Equal("tokens", *session.Usage.OutputTokens, int64(6))
				w.Equal("models", session.Turns[0].Model+session.Turns[1].Model, "mm")
			})
		})
	}
}

func TestHeadlessLogContinuesWhatLiesBesideIt(t *testing.T) {
	t.Parallel()
	t.Run("a chat file", func(t *testing.T) {
		t.Parallel()
		w := New(t, nil)
		w.Write(w.Storage("shop", "chatSessions", "s.json"), Line(Snapshot("s", w.Turn("apple"), begun(w.Turn("banana"), "Abo"))))
		w.Write(w.LogPath("s"), stream(1, "About banana."), Push(w.Turn("cherry")))
		w.Sync()
		w.Always(func() {
			w.WantTurns("s", "apple", "banana", "cherry")
			w.Equal("answers", answers(w.Show("s").AllTurns()), "About apple. About banana. About cherry.")
		})
	})
	t.Run("a transcript", func(t *testing.T) {
		t.Parallel()
		w := New(t, nil)
		w.Write(w.TranscriptPath("s"), w.Events("s", "apple", "About apple.", "banana", ""))
		w.Write(w.LogPath("s"), stream(1, "About banana."), Push(w.Turn("cherry")))
		w.Sync()
		w.Always(func() {
			w.WantTurns("s", "apple", "banana", "cherry")
			w.Equal("answers", answers(w.Show("s").AllTurns()), "About apple. About banana. About cherry.")
		})
	})
}

func TestTurnDeletedFromTheMiddleIsLabelled(t *testing.T) {
	t.Parallel()
	for _, compacted := range []bool{false, true} {
		t.Run(fmt.Sprint("compacted ", compacted), func(t *testing.T) {
			t.Parallel()
			w := New(t, nil)
			turns, path := w.Turns("apple", "banana", "cherry", "draft", "elder"), w.LogPath("s")
			w.Write(path, Opening("s"), Push(turns[:4]...), Resend(3, turns[4]))
			w.Sync()
			if compacted {
				w.Write(path, Opening("s", turns[0], turns[4]))
			} else {
				w.Extend(path, Resend(1, turns[4]))
			}
			w.Sync()
			w.Always(func() {
				w.WantTurns("s", "apple", "elder")
				got := Each(w.Show("s").Superseded, func(turn chat.Turn) string {
					return fmt.Sprint(turn.Prompt, " ", slices.Contains(turn.Labels, chat.LabelDeleted), " ", turn.Follows)
				})
				w.SameSet("superseded", got, []string{"banana true r-apple", "cherry true r-apple", "draft false r-apple"})
			})
		})
	}
}

func TestTotalsCountOnceWhenAnEventLogLosesItsStart(t *testing.T) {
	t.Parallel()
	// run is one prompt that takes 10 tokens to answer, and the totals that the CLI then states.
	run := func(n, input, output, credits int) (text string) {
		usage := Obj{"m": Obj{"usage": Obj{"inputTokens": input, "outputTokens": output}}}
		for i, event := range []Obj{
			{"type": "session.resume", "data": Obj{"selectedModel": "m"}},
			{"type": "user.message", "data": Obj{"content": fmt.Sprint("ask ", n)}},
			{"type": "assistant.message", "data": Obj{"content": "Done.", "outputTokens": 10}},
			{"type": "session.shutdown", "data": Obj{"totalNanoAiu": int64(credits) * 1e9, "modelMetrics": usage}},
		} {
			event["id"], event["timestamp"] = fmt.Sprint("e", n, i), fmt.Sprintf("2026-02-02T10:0%d:0%dZ", n, i)
			text += Line(event)
		}
		return text
	}
	first, runsOn, restarts := run(1, 100, 10, 1), run(2, 300, 20, 3), run(2, 200, 10, 2)
	for name, texts := range map[string][]string{
		"totals run on":                {first + runsOn, runsOn},
		"totals run on, not yet seen":  {first, runsOn},
		"totals restart":               {first + restarts, restarts},
		"totals restart, not yet seen": {first, restarts},
	} {
		w := New(t, nil)
		for _, text := range texts {
			w.Write(cliFile(w, "s", "events.jsonl"), text)
			w.Sync()
		}
		w.Always(func() {
			usage := w.Show("s").Usage
			w.Equal(name, fmt.Sprint(*usage.InputTokens, *usage.OutputTokens, *usage.Credits), "300 20 3")
		})
	}
}

package engine_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cce/engine/chat"
)

func answers(turns []chat.Turn) string {
	return strings.Join(each(turns, func(turn chat.Turn) string { return turn.Answer }), " ")
}

func cut(keep int) string { return line(obj{"kind": 2, "k": []string{"requests"}, "i": keep}) }

func stream(index int, text string) string {
	return line(obj{"kind": 2, "k": []any{"requests", index, "response"}, "i": 0, "v": []obj{{"value": text}}}) + set(obj{"value": 1}, "requests", index, "modelState")
}

func begun(request obj, answer string) obj {
	return with(answered(request, answer), "modelState", obj{"value": 0})
}

// Each text is what the log holds at a sync. A, B, C and D are the answers of four requests.
func TestALogLosesTurnsOnlyToTheUser(t *testing.T) {
	t.Parallel()
	request := func(name string) obj {
		return obj{"requestId": name, "timestamp": 1770000000000 + int64(name[0])*60_000, "message": obj{"text": "ask " + name},
			"response": []obj{{"value": name}}, "modelState": obj{"value": 1}}
	}
	a, b, c, d, empty := request("A"), request("B"), request("C"), request("D"), opening("s")
	both := empty + push(a) + push(b)
	for name, test := range map[string]struct {
		texts             []string
		turns, superseded string
		shrank            bool
	}{
		"blanked and continued":       {[]string{both, empty, empty + push(c)}, "A B C", "", true},
		"blanked unseen, twice":       {[]string{both, empty + push(c), empty + push(d)}, "A B C D", "", true},
		"blanked and compacted":       {[]string{both, empty + push(c), opening("s", c, d)}, "A B C D", "", true},
		"blanked by a later snapshot": {[]string{both + empty + push(c)}, "A B C", "", true},
		"blanked under the editor":    {[]string{both, empty + push(begun(c, "")) + stream(2, "C")}, "A B C", "", true},
		"blanked and edited":          {[]string{both, empty + push(c) + resend(0, d)}, "A B D", "C", true},
		"blanked and put back":        {[]string{both, empty + push(c), opening("s", a, b, c)}, "A B C", "", false},
		"first prompt edited":         {[]string{both + resend(0, c), opening("s", c)}, "C", "A B", false},
		"cut to nothing":              {[]string{both + cut(0), opening("s", c)}, "C", "A B", false},
		"compacted without its end":   {[]string{both, opening("s", a)}, "A", "B", false},
		"truncated":                   {[]string{both, empty + push(a)}, "A B", "", true},
		"truncated and continued":     {[]string{both, empty + push(a), empty + push(a) + push(c), opening("s", a, c, d)}, "A B C D", "", true},
		"truncated within an answer":  {[]string{empty + push(begun(a, "")) + stream(0, "A") + push(b), empty + push(begun(a, ""))}, "A B", "", true},
		"a line damaged":              {[]string{both + push(c), empty + push(a) + "{\"kind\":2,\x00\n" + push(c)}, "A B C", "", true},
		"lost its start":              {[]string{both, push(b) + push(c)}, "A B C", "", true},
		"lost a prompt's line":        {[]string{empty + push(a) + push(begun(b, "")), stream(1, "B") + push(c)}, "A B C", "", true},
		"lost its start and edited":   {[]string{both, resend(1, c)}, "A C", "B", true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			for _, text := range test.texts {
				w.write(w.log("s"), text)
				must(w.Syncer.Sync(t.Context()))
			}
			w.always(func() {
				session := w.show("s")
				w.equal("turns", answers(session.Turns), test.turns)
				w.equal("superseded", answers(session.Superseded), test.superseded)
				w.equal("shrank", session.Sources[0].Shrank, test.shrank)
				w.equal("title", session.Title, session.Turns[0].Prompt)
			})
		})
	}
}

func TestTurnEditedAfterABlankIsAVersionOfItsSuccessor(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	path := w.save("s", "apple", "banana")
	w.sync()
	w.write(path, opening("s"), push(w.turn("cherry")), resend(0, w.turn("date")))
	w.sync()
	replaced := w.show("s").Superseded[0]
	w.equal("place", fmt.Sprint(replaced.Number, " after ", replaced.Follows), "3 after r-banana")
}

func TestEventLogCutAtAnyLineKeepsItsTurns(t *testing.T) {
	t.Parallel()
	var lines []string
	add := func(kind string, data obj) {
		at := time.UnixMilli(1770000000000).Add(time.Duration(len(lines)) * time.Second)
		lines = append(lines, line(obj{"type": kind, "data": data, "id": fmt.Sprint("e", len(lines)), "timestamp": at.UTC().Format(time.RFC3339)}))
	}
	add("session.start", obj{"sessionId": "s", "selectedModel": "m"})
	for _, word := range []string{"apple", "banana"} {
		add("user.message", obj{"content": word})
		add("assistant.message", obj{"content": "Looking.", "outputTokens": 1, "toolRequests": []obj{{"toolCallId": word, "name": "view"}}})
		add("tool.execution_complete", obj{"toolCallId": word, "success": true})
		add("assistant.message", obj{"content": "About " + word + ".", "outputTokens": 2})
	}
	whole := strings.Join(lines, "")
	texts := map[string]string{"within an answer": strings.Join(lines[:3], ""), "within a line": strings.Join(lines[:5], "") + lines[5][:20]}
	for i := 1; i < len(lines); i++ {
		texts[fmt.Sprint("from line ", i)] = strings.Join(lines[i:], "")
	}
	for name, text := range texts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			for _, version := range []string{whole, text} {
				w.write(filepath.Join(w.user, ".copilot", "session-state", "s", "events.jsonl"), version)
				must(w.Syncer.Sync(t.Context()))
			}
			w.always(func() {
				session := w.show("s")
				w.wantTurns("s", "apple", "banana")
				w.equal("answers", answers(session.AllTurns()), "Looking.\n\nAbout apple. Looking.\n\nAbout banana.")
				w.equal("tokens", *session.Usage.OutputTokens, int64(6))
				w.equal("models", session.Turns[0].Model+session.Turns[1].Model, "mm")
			})
		})
	}
}

func TestHeadlessLogContinuesWhatLiesBesideIt(t *testing.T) {
	t.Parallel()
	t.Run("a chat file", func(t *testing.T) {
		t.Parallel()
		w := newWorld(t)
		w.write(w.storage("shop", "chatSessions", "s.json"), line(snapshot("s", w.turn("apple"), begun(w.turn("banana"), "Abo"))))
		w.write(w.log("s"), stream(1, "About banana."), push(w.turn("cherry")))
		w.sync()
		w.always(func() {
			w.wantTurns("s", "apple", "banana", "cherry")
			w.equal("answers", answers(w.show("s").AllTurns()), "About apple. About banana. About cherry.")
		})
	})
	t.Run("a transcript", func(t *testing.T) {
		t.Parallel()
		w := newWorld(t)
		w.write(w.transcript("s"), w.events("s", "apple", "About apple.", "banana", ""))
		w.write(w.log("s"), stream(1, "About banana."), push(w.turn("cherry")))
		w.sync()
		w.always(func() {
			w.wantTurns("s", "apple", "banana", "cherry")
			w.equal("answers", answers(w.show("s").AllTurns()), "About apple. About banana. About cherry.")
		})
	})
}

func TestTurnDeletedFromTheMiddleIsLabelled(t *testing.T) {
	t.Parallel()
	for _, compacted := range []bool{false, true} {
		t.Run(fmt.Sprint("compacted ", compacted), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			turns, path := w.turns("apple", "banana", "cherry", "draft", "elder"), w.log("s")
			w.write(path, opening("s"), push(turns[:4]...), resend(3, turns[4]))
			w.sync()
			if compacted {
				w.write(path, opening("s", turns[0], turns[4]))
			} else {
				w.extend(path, resend(1, turns[4]))
			}
			w.sync()
			w.always(func() {
				w.wantTurns("s", "apple", "elder")
				got := each(w.show("s").Superseded, func(turn chat.Turn) string {
					return fmt.Sprint(turn.Prompt, " ", slices.Contains(turn.Labels, chat.LabelDeleted), " ", turn.Follows)
				})
				w.sameSet("superseded", got, []string{"banana true r-apple", "cherry true r-apple", "draft false r-apple"})
			})
		})
	}
}

func TestTotalsCountOnceWhenAnEventLogLosesItsStart(t *testing.T) {
	t.Parallel()
	// run is one prompt that takes 10 tokens to answer, and the totals that the CLI then states.
	run := func(n, input, output, credits int) (text string) {
		usage := obj{"m": obj{"usage": obj{"inputTokens": input, "outputTokens": output}}}
		for i, event := range []obj{
			{"type": "session.resume", "data": obj{"selectedModel": "m"}},
			{"type": "user.message", "data": obj{"content": fmt.Sprint("ask ", n)}},
			{"type": "assistant.message", "data": obj{"content": "Done.", "outputTokens": 10}},
			{"type": "session.shutdown", "data": obj{"totalNanoAiu": int64(credits) * 1e9, "modelMetrics": usage}},
		} {
			event["id"], event["timestamp"] = fmt.Sprint("e", n, i), fmt.Sprintf("2026-02-02T10:0%d:0%dZ", n, i)
			text += line(event)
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
		w := newWorld(t)
		for _, text := range texts {
			w.write(w.cliFile("s", "events.jsonl"), text)
			w.sync()
		}
		w.always(func() {
			usage := w.show("s").Usage
			w.equal(name, fmt.Sprint(*usage.InputTokens, *usage.OutputTokens, *usage.Credits), "300 20 3")
		})
	}
}

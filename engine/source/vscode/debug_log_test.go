package vscode_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cce/engine/chat"
	. "cce/engine/enginetest"
	"cce/engine/result"
	"cce/engine/usage"
)

// debugLog writes the records of a debug log, a few milliseconds apart.
type debugLog struct {
	w        *World
	id, path string
}

func newDebugLog(w *World, id, name string) debugLog {
	return debugLog{w, id, w.Storage("shop", "GitHub.copilot-chat", "debug-logs", "s", name)}
}

func (l debugLog) record(kind, name, span, parent string, attrs Obj) string {
	now := l.w.Pass(5 * time.Millisecond).UnixMilli()
	return Line(Obj{"ts": now, "dur": 2, "sid": l.id, "type": kind, "name": name, "spanId": span, "parentSpanId": parent, "attrs": attrs})
}

func (l debugLog) prompt(text string) string {
	return l.record("user_message", "", "p", "", Obj{"content": text}) +
		l.record("tool_call", "manage_todo_list", "todo", "p", Obj{"args": `{"operation":"read"}`})
}

// reply is a model call that takes 1,000 tokens, 300 of them cached, and gives 10.
func (l debugLog) reply(parts ...Obj) string {
	request := Obj{
		"model": "m", "inputTokens": 1000, "cachedTokens": 300, "outputTokens": 10, "inputMessages": "SYSTEMPROMPT", "headers": "BEARER",
	}
	return l.record("llm_request", "chat:m", "r", "p", request) +
		l.record("agent_response", "", "a", "p", Obj{"response": Line([]Obj{{"role": "assistant", "parts": parts}})})
}

func (l debugLog) answer(text string) string { return l.reply(Obj{"type": "text", "content": text}) }

func (l debugLog) call(id, tool, output string) string {
	return l.reply(Obj{"type": "tool_call", "id": id, "name": tool, "arguments": "{}"}) +
		l.record("tool_call", tool, id, "p", Obj{"args": "{}", "result": output})
}

// withCall returns a request that called a tool, and has the input tokens of its last model call.
func withCall(w *World, prompt, tool string) Obj {
	card := Obj{"kind": "toolInvocationSerialized", "toolId": tool, "toolCallId": "c"}
	request := With(w.Turn(prompt), "response", []Obj{card, {"value": "Done."}})
	return With(With(With(request, "promptTokens", 1000), "completionTokens", 20), "copilotCredits", 1.5)
}

func wantTokens(w *World, want string) {
	w.T.Helper()
	for _, usage := range []chat.Usage{w.Show("s").Turns[0].Usage, Must(w.Usage.Report(w.T.Context(), usage.Request{})).Total.Usage} {
		got := result.Cost(chat.Usage{InputTokens: usage.InputTokens, OutputTokens: usage.OutputTokens, AtLeast: usage.AtLeast})
		w.Equal("tokens", strings.Join(got, ", "), want)
	}
}

func TestADebugLogGivesATurnTheTokensOfAllItsCalls(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	log := newDebugLog(w, "s", "main.jsonl")
	w.Write(w.LogPath("s"), Opening("s", withCall(w, "apple", "copilot_readFile")))
	start := log.prompt("apple") + log.call("c", "read_file", "package main")
	w.Write(log.path, start)
	w.Sync()
	wantTokens(w, "at least 1,000 tokens in, at least 20 tokens out")

	w.Write(log.path, start, log.answer("Done."), log.record("hook", "Stop", "h", "p", Obj{"input": "HOOKINPUT"}))
	report := Must(w.Syncer.Sync(t.Context()))
	w.Equal("notes", len(report.Unreadable)+len(report.Errors)+len(report.Warnings), 0)
	w.Always(func() {
		wantTokens(w, "1,400 tokens in, 20 tokens out")
		w.WantTurns("s", "apple")
		turn := w.Show("s").Turns[0]
		w.Equal("cached tokens, credits and parts", fmt.Sprint(*turn.Usage.CachedTokens, *turn.Usage.Credits, len(turn.Parts)), "600 1.5 2")
		w.Equal("the tool's output", turn.Parts[0].Output, "package main")
	})
	for _, word := range []string{"SYSTEMPROMPT", "BEARER", "HOOKINPUT"} {
		w.WantNowhere(word)
	}
}

func TestASubagentsDebugLogCompletesItsTurn(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	log, child := newDebugLog(w, "s", "main.jsonl"), newDebugLog(w, "x", "searchSubagent-x.jsonl")
	title := newDebugLog(w, "t", "title-t.jsonl")
	w.Write(w.LogPath("s"), Opening("s", withCall(w, "apple", "search_subagent")))
	w.Write(log.path, log.prompt("apple"), log.call("c", "search_subagent", "Found."),
		log.record("child_session_ref", "", "ref", "c", Obj{"childSessionId": "x", "label": "searchSubagent"}),
		log.record("child_session_ref", "", "ref", "", Obj{"childSessionId": "t", "label": "title"}), log.answer("Done."))
	w.Write(title.path, title.prompt("Name this chat"), title.answer("Apples"))
	w.Sync()
	wantTokens(w, "at least 1,400 tokens in, at least 20 tokens out")

	w.Write(child.path, child.prompt("look around"), child.answer("Found."))
	w.Sync()
	w.Always(func() {
		wantTokens(w, "2,100 tokens in, 30 tokens out")
		w.WantSessions("s")
		w.WantTurns("s", "apple")
		w.Equal("the subagent's answer", chat.AnswerOf(w.Show("s").Turns[0].Parts[0].Parts), "Found.")
	})

	other := New(t, nil)
	w.Write(filepath.Join(filepath.Dir(log.path), "system_prompt_0.json"), `{"content":"SYSTEMPROMPT"}`)
	other.ImportTwice(w.Storage("shop"))
	other.WantSessions("s")
	wantTokens(other, "2,100 tokens in, 30 tokens out")
	other.WantNowhere("SYSTEMPROMPT")
}

func TestAChatIsRecoveredFromItsDebugLog(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	log := newDebugLog(w, "s", "main.jsonl")
	const cutOff = `[{"role":"assistant","parts":[{"type":"text","content":"A \"long\" one\u00[truncated]`
	w.Write(log.path, log.prompt("apple"), log.record("user_message", "", "other", "", Obj{"content": "for another session"}),
		log.call("c", "runSubagent", ""), log.record("user_message", "", "sub", "c", Obj{"content": "look around"}),
		log.record("agent_response", "", "a", "sub", Obj{"response": "The subagent's."}), log.answer("Done."),
		log.prompt("banana"), log.record("agent_response", "", "a", "p", Obj{"response": cutOff}))
	w.Sync()
	w.WantTurns("s", "apple", "banana")
	session := w.Show("s")
	w.Equal("answers", []string{session.Turns[0].Answer, session.Turns[1].Answer}, []string{"Done.", `A "long" one`})
	w.Equal("recovered", session.Recovered, true)
}

func TestAPromptThatADebugLogCutShortIsNoSecondTurn(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	log := newDebugLog(w, "s", "main.jsonl")
	w.Write(w.LogPath("s"), Opening("s", w.Turn("apple and pear")))
	w.Write(log.path, log.prompt("apple a[truncated]"), log.answer("About apple."))
	w.Sync()
	w.WantTurns("s", "apple and pear")
	w.WantSuperseded()
	wantTokens(w, "700 tokens in, 10 tokens out")
}

func TestPrivateTextLeavesADebugLog(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	log, child := newDebugLog(w, "s", "main.jsonl"), newDebugLog(w, "c", "runSubagent-default-c.jsonl")
	w.Write(log.path, log.prompt("apple <private>hushhush"), log.call("v", "read_file", "<private>cutcutcut[truncated]"),
		log.call("c", "runSubagent", "It is hushhush."), log.answer("Done."))
	w.Write(child.path, child.prompt("look for hushhush"), child.answer("No hushhush here."))
	w.Sync()
	w.WantTurns("s", "apple [REDACTED]")
	w.WantNowhere("hushhush")
	w.WantNowhere("cutcutcut")

	Must(w.Forget.Session(t.Context(), "s", true))
	w.Write(child.path, w.Read(child.path), child.answer("Still looking."))
	w.Sync()
	w.WantSessions()
	w.WantNowhere("look")
}

func TestAnExcludedChatsDebugLogsStayOut(t *testing.T) {
	t.Parallel()
	for name, multiRoot := range map[string]bool{"by its folder": false, "by a file that it used": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := New(t, nil)
			log, child := newDebugLog(w, "s", "main.jsonl"), newDebugLog(w, "c", "runSubagent-default-c.jsonl")
			if multiRoot {
				w.Write(w.Storage("shop", "workspace.json"), Line(Obj{"workspace": FileURI(w.Path("gone.code-workspace"))}))
			}
			w.Write(filepath.Join(w.HomeDir, "config.json"), Line(Obj{"exclude": []string{w.ProjectDir("shop")}}))
			w.Write(w.LogPath("s"), Opening("s", Editing(w.Turn("payroll"), filepath.Join(w.ProjectDir("shop"), "a.go"), "x")))
			w.Write(log.path, log.prompt("payroll"), log.answer("Done."))
			w.Write(child.path, child.prompt("payroll"), child.answer("Done."))
			w.Sync()
			w.WantSessions()
			w.WantNowhere("payroll")
		})
	}
}

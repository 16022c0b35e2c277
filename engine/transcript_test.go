package engine_test

import (
	"testing"
	"time"
)

func TestTranscriptAddsToolTimesAndArguments(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	card := obj{"kind": "toolInvocationSerialized", "toolId": "copilot_readFile", "toolCallId": "call"}
	w.write(w.log("s"), opening("s", with(w.turn("apple"), "response", []obj{card, {"value": "From the chat file."}})))
	started := w.pass(time.Second)
	w.write(w.transcript("s"),
		line(obj{"type": "tool.execution_start", "id": "e1", "timestamp": started, "data": obj{"toolCallId": "call", "toolName": "read_file", "arguments": obj{"filePath": "/a.go"}}}),
		line(obj{"type": "tool.execution_complete", "id": "e2", "timestamp": started.Add(1500 * time.Millisecond), "data": obj{"toolCallId": "call", "success": true}}),
		line(obj{"type": "assistant.message", "id": "e3", "data": obj{"content": "From the transcript."}}))
	w.sync()
	w.always(func() {
		w.wantTurns("s", "apple")
		turn := w.show("s").Turns[0]
		w.equal("answer", turn.Answer, "From the chat file.")
		w.equal("duration", turn.Parts[0].DurationMS, int64(1500))
		w.equal("input", turn.Parts[0].Input, `{"filePath":"/a.go"}`)
	})
}

func TestForgettingAForkNamesTheTranscriptThatItShares(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ofOriginal := obj{"metadata": obj{"sessionId": "s"}}
	w.write(w.log("s"), opening("s", with(w.turn("apple"), "result", ofOriginal)))
	w.write(w.log("fork"), opening("fork", with(w.turn("banana"), "result", ofOriginal)))
	w.write(w.transcript("s"), w.events("s", "apple", "ok", "banana", "ok"))
	w.sync()
	w.wantTurns("s", "apple")
	w.equal("shared with", must(w.Forget.Session(t.Context(), "fork", true)).SharedWith, []string{"s"})
	w.equal("shared with", must(w.Forget.Session(t.Context(), "s", true)).SharedWith, []string(nil))
	w.wantNowhere("banana")
}

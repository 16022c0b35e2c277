package vscode

import (
	"strings"
	"testing"

	"cce/engine/chat"
	"cce/engine/source/internal/wire"
)

func turnOf(t *testing.T, request string) chat.Turn {
	t.Helper()
	reading, err := ReadSnapshot(strings.NewReader(`{"requests":[{"requestId":"r",`+request+`}]}`), wire.Options{})
	if err != nil || len(reading.Turns) != 1 {
		t.Fatalf("%s gave %v, %v", request, reading, err)
	}
	return reading.Turns[0]
}

func TestEachFormOfAToolsInputAndOutput(t *testing.T) {
	t.Parallel()
	for fields, want := range map[string][2]string{
		`"toolSpecificData":{"kind":"input","rawInput":{"a": 1}}`:                                                {`{"a":1}`, ""},
		`"toolSpecificData":{"kind":"simpleToolInvocation","input":"in","output":"out"}`:                         {"in", "out"},
		`"toolSpecificData":{"kind":"resources","values":[{"scheme":"file","path":"/a.go"}]}`:                    {"", "/a.go"},
		`"resultDetails":[{"uri":{"scheme":"file","path":"/a.go"},"range":{"startLineNumber":3}}]`:               {"", "/a.go:3"},
		`"resultDetails":{"input":"in","output":"older"}`:                                                        {"in", "older"},
		`"resultDetails":{"output":[{"type":"embed","mimeType":"text/plain","value":"aGk="}]}`:                   {"", "hi"},
		`"resultDetails":{"output":[{"type":"ref","uri":"file:///b%20c"},{"mimeType":"image/png","value":"x"}]}`: {"", "/b c\n[image/png]"},
		`"resultDetails":{"output":{"mimeType":"image/png","base64Data":"aGk="}}`:                                {"", "[image/png]"},
	} {
		call := turnOf(t, `"response":[{"kind":"toolInvocationSerialized","toolId":"x","toolCallId":"c",`+fields+`}]`).Parts[0]
		if got := [2]string{call.Input, call.Output}; got != want {
			t.Errorf("%s gave %q, want %q", fields, got, want)
		}
	}
}

func TestAResultTreeReadsTheSameInAnyMemberOrder(t *testing.T) {
	t.Parallel()
	tree := `{"node":{"children":[{"type":2,"text":"a"},{"text":"b","type":2},{"text":"c","lineBreakBefore":true,"type":2},` +
		`{"type":1,"ctor":2,"children":[{"type":2,"text":"d\n"},{"type":2,"lineBreakBefore":true,"text":"e"}]},` +
		`{"text":"hidden","type":3},7,{"children":[{"type":2,"text":"alt"}],"ctor":3,"type":1}],"type":1}}`
	turn := turnOf(t, `"response":[{"kind":"toolInvocationSerialized","toolCallId":"c"}],"result":{"metadata":{"toolCallResults":{"c":{"content":[{"value":`+tree+`}]}}}}`)
	if got, want := turn.Parts[0].Output, "ab\nc\nd\ne[image]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAMessageWithOnlyItsPiecesKeepsThem(t *testing.T) {
	t.Parallel()
	turn := turnOf(t, `"message":{"parts":[{"text":"add "},{"kind":3},{"text":"a button"}]},"response":[{"kind":"progressTask","content":{"value":"Working"}}]`)
	if turn.Prompt != "" || len(turn.Attachments) != 1 || turn.Attachments[0].Text != "add a button" || turn.Parts[0].Text != "Working" {
		t.Errorf("got %+v", turn)
	}
}

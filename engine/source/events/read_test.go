package events

import (
	"strings"
	"testing"

	"cce/engine/chat"
	"cce/engine/source/internal/wire"
)

func TestACommandThatNeverEndedIsNotSaidToHaveRun(t *testing.T) {
	t.Parallel()
	const log = `{"type":"session.start","data":{"sessionId":"s"}}
{"type":"user.message","id":"u","data":{"content":"go"}}
{"type":"tool.execution_start","data":{"toolCallId":"c","toolName":"bash","arguments":{"command":"ls"}}}
`
	for end, want := range map[string][2]string{
		"": {"Asked to run `ls`", chat.OutcomeUnfinished},
		`{"type":"tool.execution_complete","data":{"toolCallId":"c","success":true}}`: {"Ran `ls`", ""},
	} {
		reading, err := Read(strings.NewReader(log+end), wire.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if call := reading.Turns[0].Parts[0]; [2]string{call.Title, call.Outcome} != want {
			t.Errorf("got %q and %q, want %q", call.Title, call.Outcome, want)
		}
	}
}

func TestASubagentWithNoEndTakesOnlyItsOwnPrompt(t *testing.T) {
	t.Parallel()
	const log = `{"type":"user.message","id":"a","data":{"content":"first"}}
{"type":"tool.execution_start","data":{"toolCallId":"c","toolName":"runSubagent"}}
{"type":"user.message","id":"b","data":{"content":"look around"}}
{"type":"user.message","id":"c","data":{"content":"second"}}
{"type":"assistant.message","data":{"content":"Done."}}
`
	reading, err := Read(strings.NewReader(log), wire.Options{})
	if err != nil || len(reading.Turns) != 2 || reading.Turns[1].Prompt != "second" || reading.Turns[1].Parts[0].Text != "Done." {
		t.Errorf("got %+v, %v", reading.Turns, err)
	}
}

func TestCallsThatShareAnIDStayApart(t *testing.T) {
	t.Parallel()
	const round = `{"type":"tool.execution_start","data":{"toolCallId":"call_0","toolName":"view"}}
{"type":"tool.execution_complete","data":{"toolCallId":"call_0","result":{"content":"NAME"}}}
`
	reading, err := Read(strings.NewReader(strings.Replace(round, "NAME", "alpha", 1)+strings.Replace(round, "NAME", "beta", 1)), wire.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if parts := reading.Turns[0].Parts; len(parts) != 2 || parts[0].Output != "alpha" || parts[1].Output != "beta" {
		t.Errorf("got %+v", parts)
	}
}

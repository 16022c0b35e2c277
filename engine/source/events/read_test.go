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

package hook

import (
	"strings"
	"testing"

	"cce/engine/chat"
	"cce/engine/source/protocol"
)

func TestTheEventIsNamedAndNeverGuessed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ stdin, argument, want string }{
		{`{"hook_event_name":"PreCompact","session_id":"s"}`, "Stop", chat.PreCompact},
		{`{"sessionId":"s","stopReason":"end_turn"}`, "agentStop", chat.Stop},
		{`{"sessionId":"s","stopReason":"end_turn"}`, "", ""},
		{`no JSON`, "Stop", ""},
	} {
		got, _, err := readEvent(Call{Stdin: strings.NewReader(c.stdin), Event: c.argument, Protocol: protocol.Of("")})
		if got.Event != c.want || (err != nil) != (c.want == "") || (err == nil && got.Session != "s") {
			t.Errorf("%+v: got %+v, %v", c, got, err)
		}
	}
}

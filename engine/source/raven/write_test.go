package raven_test

import (
	"bytes"
	"testing"

	"cce/engine/chat"
	"cce/engine/source/internal/wire"
	"cce/engine/source/raven"
)

// write returns a session's journal, and what it reads as.
func write(t *testing.T, events ...raven.Event) ([]byte, chat.Reading) {
	t.Helper()
	lines, err := raven.Encode(nil, "ck3raven-20260202-0badcafe", chat.Workspace{}, 1770000000000, events)
	if err != nil {
		t.Fatal(err)
	}
	var text []byte
	for _, line := range lines {
		text = append(append(text, line...), '\n')
	}
	reading, err := raven.Read(bytes.NewReader(text), wire.Options{})
	if err != nil || len(reading.Turns) != 1 {
		t.Fatalf("%s reads as %+v, %v", text, reading, err)
	}
	return text, reading
}

func TestATurnReadsAsItWasWrittenButForPrivateText(t *testing.T) {
	turn := chat.Turn{ID: raven.NextTurnID(nil), Prompt: "key <private>hush</private>", Answer: "Noted."}
	text, reading := write(t, raven.SessionStart(), raven.TurnEvent(turn, 0))
	if got := reading.Turns[0]; got.Prompt != "key [REDACTED]" || got.Answer != "Noted." || bytes.Contains(text, []byte("hush")) {
		t.Errorf("%s reads as %+v", text, got)
	}
}

func TestAnUnfinishedTurnKeepsItsQuestionAndItsID(t *testing.T) {
	turn := chat.Turn{ID: raven.NextTurnID(nil), Prompt: "Why?"}
	text, reading := write(t, raven.SessionStart(), raven.TurnStartEvent(turn))
	if next := raven.NextTurnID(text); reading.Turns[0].Prompt != "Why?" || next == turn.ID {
		t.Errorf("the turn is %+v, and the next one %s", reading.Turns[0], next)
	}
}

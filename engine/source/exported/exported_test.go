package exported_test

import (
	"errors"
	"strings"
	"testing"

	"cce/engine/source/exported"
	"cce/engine/source/internal/wire"
)

const session = `{"id":"s","format":"v3","turns":[{"id":"a","prompt":"Why?","answer":"Because.","tags":["keep"],"bookmarked":true,"note":"mine"}]}`

func TestAnExportsTurnsComeBackWithoutTheirMarks(t *testing.T) {
	reading, err := exported.Read(strings.NewReader(session), wire.Options{})
	if err != nil || reading.SessionID != "s" || len(reading.Turns) != 1 {
		t.Fatalf("read %+v, %v", reading, err)
	}
	turn := reading.Turns[0]
	if turn.Answer != "Because." || turn.Bookmarked || turn.Note != "" || len(turn.Given) != 1 || turn.Given[0].Name != "keep" {
		t.Errorf("the turn is %+v", turn)
	}
}

func TestWhatIsNotOneSessionIsNamed(t *testing.T) {
	_, err := exported.Read(strings.NewReader(`{"sessions":[`+session+`,`+session+`]}`), wire.Options{})
	if several, ok := errors.AsType[*exported.SeveralError](err); !ok || len(several.Sessions) != 2 || string(several.Sessions[1]) != session {
		t.Errorf("the export of a window gave %v", err)
	}
	for text, want := range map[string]string{`{"id":"s"}`: wire.NotAChat, session[:40]: "cut short"} {
		if _, err := exported.Read(strings.NewReader(text), wire.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
}

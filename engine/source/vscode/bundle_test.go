package vscode

import (
	"bytes"
	"testing"
)

func TestEntriesHoldSessionsOrLocalHistory(t *testing.T) {
	for text, want := range map[string]int{
		`{"version":1,"resource":"file:///a.go","entries":[{"id":"x.go","timestamp":1}]}`: 0,
		`{"entries":{"a":{"requests":[]},"b":{"requests":[]}}}`:                           2,
	} {
		if got, err := sessionsIn([]byte(text)); err != nil || len(got) != want {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
}

func FuzzBundle(f *testing.F) {
	f.Add([]byte(`{"entries":[{"sessionId":"a","requests":[]},{"id":"x.go"}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		sessions, err := sessionsIn(text)
		for _, session := range sessions {
			if err != nil || !bytes.Contains(text, session) {
				t.Fatalf("%q is not byte for byte from the store (%v)", session, err)
			}
		}
	})
}

package source

import "testing"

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

package chat_test

import (
	"testing"
	"time"

	"cce/engine/chat"
)

func TestAnEndTakesInAllThatItNames(t *testing.T) {
	now := time.Date(2026, 3, 10, 12, 0, 5, 0, time.UTC)
	for text, want := range map[string]string{
		"2026-01-31T14:30":          "2026-01-31T14:30:59.999Z",
		" 2026-01-31 14:30 ":        "2026-01-31T14:30:59.999Z",
		"09:15":                     "2026-03-10T09:15:59.999Z",
		"2026-01-31T14:30:07":       "2026-01-31T14:30:07.999Z",
		"2026-01-31T14:30:07+01:00": "2026-01-31T13:30:07.999Z",
		"2026-01-31T14:30:07.250Z":  "2026-01-31T14:30:07.250Z",
		"2026-01-31":                "2026-01-31T23:59:59.999Z",
		"31 Jan 2026":               "2026-01-31T23:59:59.999Z",
		"2026-02":                   "2026-02-28T23:59:59.999Z",
		"2025":                      "2025-12-31T23:59:59.999Z",
		"Yesterday":                 "2026-03-09T23:59:59.999Z",
		"2h":                        "2026-03-10T10:00:05.000Z",
		"now":                       "2026-03-10T12:00:05.000Z",
	} {
		if got, err := chat.ParseEnd(text, now); err != nil || got.String() != want {
			t.Errorf("ParseEnd(%q) = %s, %v; want %s", text, got, err, want)
		}
	}
	if _, err := chat.ParseEnd("soon", now); err == nil {
		t.Error("a word that is no time was taken")
	}
}

package secrets

import (
	"strings"
	"testing"
)

func TestMask(t *testing.T) {
	body := strings.Repeat("a1", 18)
	block := func(label string) string {
		return "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----"
	}
	for text, want := range map[string]string{
		"use ghp_" + body + ".":              "use [MASKED].",
		"KEY=sk-" + body:                     "KEY=[MASKED]",
		"Authorization: Bearer " + body:      "Authorization: Bearer [MASKED]",
		"postgres://app:hunter2@db/x":        "postgres://app:[MASKED]@db/x",
		"redis://:hunter2@cache":             "redis://:[MASKED]@cache",
		block("RSA PRIVATE KEY"):             "[MASKED]",
		block("PGP PRIVATE KEY BLOCK"):       "[MASKED]",
		"task-list http://localhost:80/@app": "task-list http://localhost:80/@app",
	} {
		if got := Mask(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

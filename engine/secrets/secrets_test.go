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

func TestASecretThatAnExcerptCutsIsMasked(t *testing.T) {
	for text, want := range map[string]string{
		"clone https://bob:s3cretPass…": "clone https://bob:[MASKED]…", "use ghp_A1b2C3d4E…": "use [MASKED]",
		"at http://localhost:80…": "at http://localhost:80…", "the task-list is…": "the task-list is…",
	} {
		if got := Mask(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestRestore(t *testing.T) {
	const original = "a postgres://app:hunter2@db\ntypo\na postgres://app:other99@db"
	masked := Mask(original)
	if got, whole := Restore(masked+"\nmore", original); got != original+"\nmore" || !whole {
		t.Errorf("an added line gave %q, %t", got, whole)
	}
	if _, whole := Restore("b"+masked, original); whole {
		t.Error("a changed line with a secret counts as whole")
	}
}

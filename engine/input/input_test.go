package input_test

import (
	"strings"
	"testing"

	"cce/engine/input"
	"cce/engine/reply"
)

func TestTextIsCleanedToSuitItsLimit(t *testing.T) {
	for _, c := range []struct {
		typed string
		limit int
		want  string
	}{
		{" one\r\n two ", input.MaxTitle, "one two"},
		{" one\r\n two ", input.MaxNote, "one\n two"},
		{"a\xffb", input.MaxTag, "a\uFFFDb"},
		{"ééé", 3, "ééé"},
		{"the <private> tag", input.MaxNote + 1, "the <private> tag"},
	} {
		if got, err := input.Text("note", c.typed, c.limit); got != c.want || err != nil {
			t.Errorf("Text(%q, %d) = %q, %v, want %q", c.typed, c.limit, got, err, c.want)
		}
	}
	for _, typed := range []string{"key <private>hush</private>", "key <private>hush"} {
		if got, err := input.Text("note", typed, input.MaxNote); err != nil || !strings.HasPrefix(got, "key") || strings.Contains(got, "hush") {
			t.Errorf("Text(%q) = %q, %v", typed, got, err)
		}
	}
	if _, err := input.Text("tag", "éééé", 3); err == nil || !strings.Contains(err.Error(), "4 characters; the limit is 3") {
		t.Errorf("a text past its limit gave %v", err)
	}
}

func TestAChoiceMatchesInAnyCaseOrSpacing(t *testing.T) {
	allowed := []string{"open", "in_progress"}
	for _, typed := range []string{" In Progress ", "in-progress", "IN_PROGRESS"} {
		if got, err := input.OneOf("status", typed, allowed); got != "in_progress" || err != nil {
			t.Errorf("OneOf(%q) = %q, %v", typed, got, err)
		}
	}
	if _, err := input.OneOf("status", "in", allowed); err == nil || !strings.Contains(err.Error(), "use open, in_progress") {
		t.Errorf("an unknown choice gave %v", err)
	}
}

func TestAnIDIsFoundWholeOrByAUniquePrefix(t *testing.T) {
	ids, self := []string{"abc", "abd", "ab", "xyz"}, func(id string) string { return id }
	for prefix, want := range map[string]int{"ab": 2, "abd": 1, "x": 3} {
		if got, err := input.ByPrefix("Card", prefix, ids, self); got != want || err != nil {
			t.Errorf("ByPrefix(%q) = %d, %v, want %d", prefix, got, err, want)
		}
	}
	for prefix, want := range map[string]reply.Code{
		"a": reply.Ambiguous, "": reply.NotFound, "q": reply.NotFound, "../x": reply.OutOfScope, "C:x": reply.OutOfScope,
	} {
		if _, err := input.ByPrefix("Card", prefix, ids, self); err == nil || reply.CodeOf(err) != want {
			t.Errorf("ByPrefix(%q) gave %v, want the code %s", prefix, err, want)
		}
	}
}

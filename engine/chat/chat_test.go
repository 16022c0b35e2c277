package chat

import (
	"regexp"
	"strings"
	"testing"
)

func TestFingerprintVectors(t *testing.T) {
	turn := Turn{
		Prompt: "  Fix\r\n the  bug ", Answer: "Done.", Time: 1770000059999,
		Attachments: []Attachment{{URI: "file:///b"}, {}, {URI: "file:///a"}},
	}
	for _, c := range [][2]string{
		{turn.PromptFingerprint(), "86194e0b1d57df9bc256e2e793c2d2a5562ed3d3b551e85d9938d0b6e8d03ed5"},
		{MessageFingerprint("assistant", "Done.", nil, 0), "2fa39483a717247276c0cf6c52114e09943cbe0d3ea7e3d0db0605d27435a315"},
		{Fingerprint([]Turn{turn}), "7357311bdefc4c61e9354d3bea69362cbdc520717360a70e7a32c8f6008bb615"},
		{WorkspaceKey("", "/home/Ana/Mods/")[:16], "03e7861157fe793b"},
		{WorkspaceKey("", `C:\Users\Ana\My Mod\`)[:16], "935294db33d1e5af"},
		{WorkspaceKey("", "/srv/Äpfel")[:16], "aa55cc6fc6cce199"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestWrittenTags(t *testing.T) {
	for text, want := range map[string]string{
		"*TAG:  Big Fix * *tag:b* *tag: B*":   "big fix,b",
		"*tag: * *tag: two\nlines*":           "",
		"`*tag: span*` *tag: a*":              "a",
		"```go\n*tag: fenced*\n```\n*tag: a*": "a",
		"~~~\n*tag: unclosed*":                "",
		"a stray ` and *tag: a*":              "a",
	} {
		var names []string
		for _, tag := range (Turn{Answer: text}).WrittenTags() {
			names = append(names, tag.Name)
		}
		if got := strings.Join(names, ","); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestFileNamesAreSafeAndDistinct(t *testing.T) {
	safe, used := regexp.MustCompile(`^[a-z0-9_~-]{1,80}$`), map[string]bool{}
	for _, id := range []string{"", "..", "../../x", "CON", "con", "a:b", "a_b", "A_b", "archive", "日本", strings.Repeat("x", 300)} {
		name := FileName(id)
		if !safe.MatchString(name) || ReservedName(name) || used[name] {
			t.Errorf("%q is named %q", id, name)
		}
		used[name] = true
	}
}

func TestSplitAtFences(t *testing.T) {
	for text, want := range map[string]string{
		"__a__\n```go\nb\n```\n*c*": "__a__\n|```go\nb\n```|*c*",
		"````\r\n```\r\n````\r\n":   "|````\r\n```\r\n````|",
		"a ```b``` c":               "a ```b``` c",
		"a\n  ~~~\nopen":            "a\n|~~~\nopen",
	} {
		if got := strings.Join(SplitAtFences(text), "|"); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

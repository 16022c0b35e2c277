package knowledge

import (
	"strings"
	"testing"

	"cce/engine/chat"
)

func lessonsText(turn chat.Turn) string {
	var texts []string
	for _, lesson := range applyRules(turn) {
		texts = append(texts, lesson.Kind+": "+lesson.Text)
	}
	return strings.Join(texts, "; ")
}

func TestRulesOnPrompts(t *testing.T) {
	for prompt, want := range map[string]string{
		"Fix it. Please always use pnpm in this repo!":       "convention: Always use pnpm in this repo!",
		"- **Never** commit the .env file":                   "convention: Never commit the .env file",
		"No, we never call the API from a view.":             "convention: We never call the API from a view.",
		"From now on write the tests first.":                 "convention: From now on write the tests first.",
		"Note that the staging database is reset at night.":  "note: The staging database is reset at night.",
		"The build always fails on Windows.":                 "",
		"Never mind, I found the answer myself.":             "",
		"Always crashes when I press save.":                  "",
		"We never tested the export on a phone.":             "",
		"Should we always use a transaction here?":           "",
		"Never do that again without asking me.":             "",
		"```\n// Always close the file when done.\n```":      "",
		"> Always read the manual before you start.":         "",
		"Always use the key [REDACTED] for staging.":         "",
		"Always use tabs here. " + strings.Repeat("x ", 2e3): "",
	} {
		if got := lessonsText(chat.Turn{Prompt: prompt}); got != want {
			t.Errorf("%.60q gave %q, want %q", prompt, got, want)
		}
	}
}

func TestRulesOnSteps(t *testing.T) {
	run := func(command string, exit int) chat.Part {
		return chat.Part{Type: chat.ToolPart, Kind: chat.KindTerminal, Command: command, ExitCode: &exit}
	}
	edit := chat.Part{Type: chat.EditPart, Path: "a.go"}
	for _, c := range []struct {
		steps []chat.Part
		want  string
	}{
		{[]chat.Part{run("python -m pytest", 127), run("ls", 0), run("python3 -m pytest", 0)}, "hint: Run `python3 -m pytest`, not `python -m pytest`, which failed."},
		{[]chat.Part{run("npm install", 1), run("npm install --legacy-peer-deps", 0)}, "hint: Run `npm install --legacy-peer-deps`, not `npm install`, which failed."},
		{[]chat.Part{run("go test ./...", 1), edit, run("go test -v ./...", 0)}, ""},
		{[]chat.Part{run("go test ./...", 1), run("go test ./...", 0)}, ""},
		{[]chat.Part{run("go test ./a", 1), run("go test ./b", 0)}, ""},
		{[]chat.Part{run("npm test", 1), run("npm test | tail", 0)}, ""},
		{[]chat.Part{run("npm test", 1), run("npm test one.spec.js", 0)}, ""},
		{[]chat.Part{run("grep -r Foo .", 1), run("grep -ri Foo .", 0)}, ""},
		{[]chat.Part{run("false", 1), run("echo recovered", 0)}, ""},
	} {
		if got := lessonsText(chat.Turn{Parts: c.steps}); got != c.want {
			t.Errorf("after %q: got %q, want %q", c.steps[0].Command, got, c.want)
		}
	}
	const cause = "The root cause was that the cache key left out the tenant's id."
	if got, unmended := lessonsText(chat.Turn{Answer: cause, Parts: []chat.Part{edit}}), lessonsText(chat.Turn{Answer: cause}); got != "note: "+cause || unmended != "" {
		t.Errorf("a root cause gave %q, and with no edit %q", got, unmended)
	}
}

func TestTheManagedBlockChangesNoOtherByte(t *testing.T) {
	block := blockBegin + "\nnew\n" + blockEnd
	for _, c := range [][2]string{
		{"", block + "\n"},
		{"\ufeffMine \xff", "\ufeffMine \xff\n" + block},
		{"a\r\n" + blockBegin + "old" + blockEnd + "  \r\nb", "a\r\n" + strings.ReplaceAll(block, "\n", "\r\n") + "  \r\nb"},
		{"a\n" + blockBegin + "\nmine", "error"},
		{blockEnd + blockBegin, "error"},
		{block + block, "error"},
		{"a\x00b\x00", "error"},
	} {
		got, err := withBlock([]byte(c[0]), "new")
		if err != nil {
			got = []byte("error")
		}
		if string(got) != c[1] {
			t.Errorf("%q became %q, want %q", c[0], got, c[1])
		}
	}
}

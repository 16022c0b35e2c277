package outcome_test

import (
	"slices"
	"strings"
	"testing"

	"cce/engine/chat"
	"cce/engine/outcome"
	"cce/engine/result"
)

// noCode stands for the exit code of a source that keeps none.
const noCode = -1

func ran(code int, command, output string) chat.Part {
	call := chat.Part{Type: chat.ToolPart, Kind: chat.KindTerminal, Command: command, Output: output}
	if code != noCode {
		call.ExitCode = &code
	}
	return call
}

func factsOf(parts ...chat.Part) string {
	same := func(text string) string { return text }
	return strings.Join(result.OutcomeFacts(outcome.Of(turnOf("Go", parts...)), same, same), " | ")
}

func TestFacts(t *testing.T) {
	created := chat.Part{Type: chat.EditPart, Kind: chat.KindCreate, Path: "pay.go", Text: "a\nc\nd\n"}
	written := chat.Part{Type: chat.EditPart, Path: "pay.go", Text: "x\ny\n"}
	denied, reported := ran(noCode, "go test", ""), ran(noCode, "./migrate", "no table")
	denied.Outcome, reported.Outcome = chat.OutcomeDenied, chat.OutcomeFailed
	for want, parts := range map[string][]chat.Part{
		"pay.go +2 −2":         {edit, {Type: chat.ToolPart, Kind: chat.KindSubagent, Parts: []chat.Part{edit}}},
		"pay.go +3":            {created, edit},
		"pay.go +2":            {written},
		"pay.go +3 −1 or more": {edit, written},
		"pay.go":               {{Type: chat.EditPart, Path: "pay.go"}},
		"a.txt +1":             {ran(0, "cat > a.txt <<EOF\ngo test\nEOF", "")},

		"go test ./pay failed 2 times, then passed": {
			ran(1, "cd /src && go test ./pay 2>&1", ""), ran(1, "go test ./pay | tail -5", ""), ran(0, "go test ./pay", ""),
		},
		"go test ./pay -run X failed, then passed": {ran(1, "go test ./pay -run X", ""), ran(0, "go test ./...", "")},
		"pytest failed | pytest a.py::one passed":  {ran(1, "pytest", ""), ran(0, "pytest a.py::one", "")},
		"uv run pytest -q failed, then passed":     {ran(1, "python -m pytest", ""), ran(0, "uv sync; uv run pytest -q", "")},
		"npm test failed":                          {ran(0, "npm test", ""), ran(0, "npm test | tail", "Tests: 1 failed, 3 passed")},
		"cargo test failed, then passed":           {ran(noCode, "cargo test", "test result: FAILED."), ran(noCode, "cargo test", "4 passed")},
		"make test failed":                         {ran(2, "make test", ""), ran(noCode, "make test", "")},
		"git push failed, then passed":             {ran(1, "git push", ""), ran(0, "git push -u origin main", "")},
		"./gradlew :app:testDebug passed":          {ran(0, "./gradlew :app:testDebug", ""), ran(0, "./gradlew :app:installDebug", "")},
		"git pull failed":                          {ran(1, "git pull", ""), ran(0, "git fetch", "")},
		"./migrate failed, then passed":            {reported, ran(noCode, "./migrate", "migrated")},
		"npm run build && npm test failed":         {ran(1, "npm run build && npm test", ""), ran(0, "npm run build", "")},
		"": {
			ran(1, "grep -r key . | head", ""), denied, ran(0, "ls", ""), ran(noCode, "npm test", ""),
		},
		"commit 1234567 Check the key under a lock": {ran(0, `git commit -m "Check the key under a lock"`, "[main 1234567] Check the ke\ny")},
		"commit 89abcde Two": {
			ran(0, "git commit", "[main 1234567] One"), ran(0, "git commit --amend", "[main 89abcde] Two"),
		},
		"commit Quietly": {ran(0, "git commit -qm 'Quietly'", ""), ran(0, "git commit -qm 'No' || true", "")},
		"git commit -m 'Nothing to commit' failed": {ran(1, "git commit -m 'Nothing to commit'", "")},
	} {
		if got := factsOf(parts...); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestUnknownLinesAreNotZero(t *testing.T) {
	files := outcome.Of(turnOf("Go", chat.Part{Type: chat.EditPart, Path: "a", Text: "x"},
		chat.Part{Type: chat.EditPart, Path: "b", Kind: chat.KindDelete}, chat.Part{Type: chat.EditPart, Path: "c"})).Files
	if files[0].Removed != nil || files[1].Removed != nil || files[2].Added != nil || files[2].Removed != nil {
		t.Errorf("got %+v", files)
	}
}

func TestCommandsAreFollowedOverTurns(t *testing.T) {
	var commands outcome.Commands
	calls := []chat.Part{ran(1, "pytest a.py", "2 failed"), ran(1, "pytest a.py", "1 failed, 1 passed"), ran(0, "pytest", "9 passed")}
	for _, call := range calls {
		commands.Add(outcome.Of(turnOf("Go", call)).Commands)
	}
	want := []chat.CommandRuns{
		{Command: "pytest a.py", Kind: chat.CommandTest, Failures: 2, Passed: true},
		{Command: "pytest", Kind: chat.CommandTest, Passed: true, Tally: "9 passed"},
	}
	if got := commands.List(); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func BenchmarkOf(b *testing.B) {
	answer := "Perfect! I've moved the check in `pay.go` under the lock.\n\n" + strings.Repeat("- **One**: a change to the handler.\n", 30)
	turn := turnOf("Fix the double refund", say("Let me look."), read, edit, ran(1, "go test ./...", "FAIL"), edit,
		ran(0, "go test ./...", "ok"), say(answer))
	for b.Loop() {
		outcome.Of(turn)
	}
}

package outcome_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"cce/engine/chat"
	"cce/engine/outcome"
)

func say(text string) chat.Part { return chat.Part{Type: chat.TextPart, Text: text} }

var (
	read = chat.Part{Type: chat.ToolPart, Kind: chat.KindRead, Path: "pay.go"}
	edit = chat.Part{Type: chat.EditPart, Path: "pay.go", Changes: []chat.Change{{Old: "a\n", New: "b\n"}}}
	todo = chat.Part{Type: chat.ToolPart, Kind: chat.KindTodo}
)

func turnOf(prompt string, parts ...chat.Part) chat.Turn {
	return chat.Turn{Prompt: prompt, Parts: parts, State: chat.Complete}
}

const lock = "Should the handler check the key before or after taking the lock?"

func TestGist(t *testing.T) {
	for _, c := range []struct {
		name string
		turn chat.Turn
		want string
	}{
		{"the final answer", turnOf("Why?", say("The tests are in pay_test.go."), read, say("The lock is released twice.")),
			"The lock is released twice."},
		{"a preamble with no call after it", turnOf("Why?", say("Let me look at the handler.\n\nThe lock is released twice.")),
			"The lock is released twice."},
		{"a formula", turnOf("Why?", say("It divides by the length:\n\n$$\n\\frac{f}{d}\n$$\n\nLong pages lose.")),
			"It divides by the length: Long pages lose."},
		{"only a preamble", turnOf("Why?", say("Let me look at the handler."), read), ""},
		{"a preamble and a bare end", turnOf("Fix it", say("I'll fix the handler."), edit, say("Done.")), ""},
		{"a summary before the last call", turnOf("Fix it", edit, say("Moved the check under the lock."), read, say("All done!")),
			"Moved the check under the lock."},
		{"a summary before the to-do list", turnOf("Fix it", edit, say("Moved the check."), todo, say("Anything else?")), "Moved the check."},
		{"praise and offers", turnOf("Fix it", edit, say("Perfect! ✅ I've now added a **retry**. Let me know if you need more!")),
			"Added a retry."},
		{"headings and links", turnOf("Fix it", edit, say("## Summary\r\n\r\nDone — moved it to [`pay.go:12`](file:///a/pay.go).\r\n")),
			"Moved it to `pay.go`."},
		{"tests before the work", turnOf("Fix it", edit, say("All 12 tests pass.\n\nI moved the check under the lock.")),
			"Moved the check under the lock."},
		{"a cause and its fix", turnOf("Fix it", edit, say("The key was read before the lock was taken, so two requests got in. I moved it.")),
			"The key was read before the lock was taken, so two requests got in. Moved it."},
		{"a bare report", turnOf("Fix it", edit, say("Fixed the bug.\n\n### Root cause\nThe lock was released twice:\n```go\na\nb\n```")),
			"Fixed the bug. The lock was released twice."},
		{"a list", turnOf("What is left?", say("Two things remain:\n\n1. **Retries**: not begun\n2. **Logging**: half done")),
			"Two things remain: Retries, Logging."},
		{"a command", turnOf("How do I run it?", say("Run this:\n```sh\nmake serve\n```")), "Run this: `make serve`."},
		{"a wrapped paragraph", turnOf("Why?",
			say("The lock is released twice, e.g. when the second request comes in\nwhile the first waits. More.")),
			"The lock is released twice, e.g. when the second request comes in while the first waits."},
		{"a question back", turnOf("Deploy", say("Which cluster do you mean?")), "Which cluster do you mean?"},
		{"one word", turnOf("Is it on?", say("ok")), "ok"},
		{"a plan", turnOf("Plan it", say("## Plan: Retry refunds\n\nFirst the handler.")), "Plan: Retry refunds"},
		{"Japanese", turnOf("直して", edit, say("完璧です！✨ 再試行を追加しました。何かありますか？")), "再試行を追加しました。"},
		{"a decision at once", turnOf(lock, say("After. Otherwise two requests can both see no key.")),
			"After. Otherwise two requests can both see no key."},
		{"a decision after the options", turnOf(lock, say("Good question. There are two ways.\n\n- **Before**: faster\n- **After**: safer\n\n"+
			"I'd go with checking after the lock.")), "I'd go with checking after the lock."},
		{"a decision under its heading", turnOf(lock, say("Checking first is faster.\n\n## Recommendation\n\nCheck it under the lock.")),
			"Check it under the lock."},
		{"a decision after weighing", turnOf(lock, say("If it checks first, two requests can race. So it should check after taking the lock.")),
			"So it should check after taking the lock."},
		{"a decision with its label", turnOf(lock, say("Both can work.\n\n**Decision:** check after the lock. *tag: decision*")),
			"Check after the lock."},
		{"a decision that sounds like a plan", turnOf("Redis or SQLite?", say("I'll go with SQLite, since it is already there.")),
			"I'll go with SQLite, since it is already there."},
	} {
		if got := outcome.Of(c.turn).Gist; got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestASecretIsMaskedBeforeTheCut(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3dE6gH9", 4)
	for pad := 90; pad < 230; pad += 7 {
		words := strings.Repeat("x", pad) + "=" + token
		call := ran(0, "git commit -m '"+words+"'", "[main 1234567] "+words)
		got := outcome.Of(turnOf("Go", ran(1, "./deploy "+words, ""), call, say("Set "+words)))
		if all := got.Gist + got.Commands[0].Command + got.Commits[0].Subject; strings.Contains(all, "ghp_") {
			t.Fatalf("after %d characters: %s", pad, all)
		}
	}
	repeated := turnOf("Use password=Zq81xLm04pWv", say("Logged in with Zq81xLm04pWv as asked."))
	if got := outcome.Of(repeated).Gist; got != "Logged in with [MASKED] as asked." {
		t.Errorf("a secret without its label: %q", got)
	}
}

func TestAnyAnswerGivesOneShortLine(t *testing.T) {
	pieces := []string{
		"`", "```", "\n", "\n\n", "**", "- ", "1. ", "## ", ":", ". ", "?", "(", ")", "[", "](x)", `"`, " ", "Done", "I've added",
		"é", "。", "|",
		"Recommendation", "go with", strings.Repeat("word ", 30), "\t", "&&", "<<", ">", "go test", "=", "-k", ";", "'", "\\",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var text strings.Builder
		for range random.IntN(25) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		step := []chat.Part{read, edit}[random.IntN(2)]
		gist := outcome.Of(turnOf(lock, ran(random.IntN(2), text.String(), ""), step, say(text.String()))).Gist
		if !utf8.ValidString(gist) || utf8.RuneCountInString(gist) > 222 || strings.Contains(gist, "\n") || strings.Count(gist, "`")%2 == 1 {
			t.Fatalf("%q gives %q", text.String(), gist)
		}
		outcome.Request(text.String())
	}
}

func TestARequestKeepsItsLinesApart(t *testing.T) {
	if got := outcome.Request("The average is wrong\nFix it."); got != "The average is wrong. Fix it." {
		t.Errorf("got %q", got)
	}
}

func TestIsAssent(t *testing.T) {
	for prompt, want := range map[string]bool{
		"yes": true, "Yes, please go ahead!": true, "continue": true, `@agent Continue: "Continue to iterate?"`: true, "はい": true, "👍": true,
		"yes, and add a test": false, "Continue the migration": false, "Is it on?": false, "fix it": false,
	} {
		if outcome.IsAssent(prompt) != want {
			t.Errorf("%q: want %v", prompt, want)
		}
	}
}

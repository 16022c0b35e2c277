package merge

import (
	"testing"

	"cce/engine/chat"
)

func asking(prompt string, in Input) Input {
	in.Turns[0].Prompt = prompt
	return in
}

func TestTitle(t *testing.T) {
	t.Parallel()
	named := logOf("x", 1, "a")
	named.Title = "Plan"
	const tagged = "Use *tag: idea* a queue"
	for name, c := range map[string]struct {
		inputs        []Input
		outside, want string
		named         bool
	}{
		"tag within the line":        {inputs: []Input{asking(tagged, logOf("x", 1, "a"))}, want: "Use a queue"},
		"tag on a line of its own":   {inputs: []Input{asking("*tag: idea*\nUse a queue", logOf("x", 1, "a"))}, want: "Use a queue"},
		"only a tag":                 {inputs: []Input{asking("*tag: idea*", logOf("x", 1, "ab"))}, want: "ask b"},
		"the editor's, with the tag": {inputs: []Input{asking(tagged, logOf("x", 1, "a"))}, outside: tagged, want: "Use a queue"},
		"the editor's after a blank": {inputs: []Input{logOf("x", 1, "a"), logOf("x", 2, "b")}, outside: "ask b", want: "ask a"},
		"a name outlives a blank":    {inputs: []Input{named, logOf("x", 2, "b")}, outside: "ask b", want: "Plan", named: true},
		"renamed":                    {inputs: []Input{named}, outside: "Queues", want: "Queues", named: true},
	} {
		if got := Sessions(c.inputs, map[string]string{"s": c.outside})[0]; got.Title != c.want || got.Named != c.named {
			t.Errorf("%s: got %q, named %v", name, got.Title, got.Named)
		}
	}
}

func TestCopiesFromBeforeAndAfterRedactionAreOneTurn(t *testing.T) {
	t.Parallel()
	const plain, redacted = "log in <Private>with hunter2", "log in [REDACTED]"
	old := func(in Input) Input { return asking(plain, in) }
	for name, other := range map[string]Input{
		"older generation": old(logOf("x", 1, "a")),
		"further along":    old(logOf("y", 1, "ab")),
		"export":           old(input(chat.FormatExport, derived, "y", 1, "a")),
		"transcript":       old(transcriptOf("a")),
	} {
		got := Sessions([]Input{other, asking(redacted, logOf("x", 2, "a"))}, nil)
		if len(got) != 1 || len(got[0].Superseded) > 0 || len(got[0].Turns) != len(other.Turns) || got[0].Turns[0].Prompt != redacted {
			t.Errorf("%s: got %s, which starts with %q", name, outline(got), got[0].Turns[0].Prompt)
		}
	}
}

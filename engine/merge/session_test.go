package merge

import "testing"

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
		"a summary, with the tag": {
			inputs: []Input{asking(tagged, cliOf(1, "a"))}, outside: "Use *tag: idea* a...", want: "Use a...", named: true,
		},
		"cut off within the tag":     {inputs: []Input{asking(tagged, cliOf(1, "a"))}, outside: "Use *tag: id…", want: "Use", named: true},
		"a summary that is a tag":    {inputs: []Input{asking(tagged, cliOf(1, "a"))}, outside: "*tag: idea*", want: "Use a queue"},
		"bold is no tag":             {inputs: []Input{named}, outside: "Pin **tag: v2**", want: "Pin **tag: v2**", named: true},
		"the editor's after a blank": {inputs: []Input{logOf("x", 1, "a"), logOf("x", 2, "b")}, outside: "ask b", want: "ask a"},
		"a name outlives a blank":    {inputs: []Input{named, logOf("x", 2, "b")}, outside: "ask b", want: "Plan", named: true},
		"renamed":                    {inputs: []Input{named}, outside: "Queues", want: "Queues", named: true},
	} {
		if got := Sessions(c.inputs, map[string]string{"s": c.outside})[0]; got.Title != c.want || got.Named != c.named {
			t.Errorf("%s: got %q, named %v", name, got.Title, got.Named)
		}
	}
}

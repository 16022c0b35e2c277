package merge

import (
	"fmt"
	"strings"
	"testing"

	"cce/engine/chat"
)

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

// repeating is a chat whose first answer and second prompt repeat what its first prompt hid.
func repeating(in Input, prompt, secret string, change func(*chat.Turn)) Input {
	in.Turns[0].Prompt, in.Turns[1].Prompt = prompt, "is "+secret+" safe?"
	in.Turns[0].Parts[0].Text = "I used " + secret + ", and it works."
	change(&in.Turns[0])
	chat.Identify(in.Turns)
	return in
}

func TestRepeatsThatOnlyOneCopyHidesMakeNoEdit(t *testing.T) {
	t.Parallel()
	const secret, redacted = "hunter2-and-much-more", "log in [REDACTED]"
	asIs, withoutID := func(*chat.Turn) {}, func(turn *chat.Turn) { turn.ID = "" }
	halfStreamed := func(turn *chat.Turn) { turn.State, turn.Parts[0].Text = chat.Running, "I used "+secret+", a" }
	snapshot := func(generation int) Input { return input(chat.FormatSnapshot, "s", "x", generation, "ab") }
	transcript := func(generation int) Input { return input(chat.FormatTranscript, "s", "x", generation, "ab") }
	for name, c := range map[string]struct {
		old, next            Input
		changeOld, changeNew func(*chat.Turn)
	}{
		"log":                   {logOf("x", 1, "ab"), logOf("x", 2, "ab"), asIs, asIs},
		"half-streamed":         {logOf("x", 1, "ab"), logOf("x", 2, "ab"), halfStreamed, asIs},
		"no request id":         {snapshot(1), snapshot(2), withoutID, withoutID},
		"Copilot CLI":           {cliOf(1, "ab"), cliOf(2, "ab"), asIs, asIs},
		"transcript":            {transcript(1), transcript(2), asIs, asIs},
		"transcript beside log": {transcript(1), logOf("y", 1, "ab"), asIs, asIs},
	} {
		old := repeating(c.old, "log in <private>"+secret, secret, c.changeOld)
		got := Sessions([]Input{old, repeating(c.next, redacted, "[REDACTED]", c.changeNew)}, nil)[0]
		if len(got.Turns) != 2 || len(got.Superseded) > 0 || len(got.Warnings) > 0 || strings.Contains(fmt.Sprint(got), secret) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAnEditThatHidesTextIsStillAnEdit(t *testing.T) {
	t.Parallel()
	old, edited := logOf("x", 1, "ab"), logOf("x", 2, "ac")
	old.Turns[1].Prompt, edited.Turns[1].Prompt = "use hunter2", "use [REDACTED]"
	if got := Sessions([]Input{old, edited}, nil); len(got[0].Superseded) != 1 || got[0].Superseded[0].Prompt != "use hunter2" {
		t.Errorf("got %s", outline(got))
	}
}

package repo

import (
	"context"
	"slices"
	"strings"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/linematch"
)

// discountCopied takes from an edit what its turn and those just before it were given:
// in a prompt, or by a command or a read before the edit.
func (e *edit) discountCopied() {
	written := map[string]bool{}
	for _, line := range e.New.Lines {
		if line = withoutMargin(line); len(line) >= tellingLength {
			written[line] = true
		}
	}
	// Few outputs have a line of the edit, and looking is much quicker than parsing.
	shares := func(text string) bool {
		for line := range strings.Lines(text) {
			if written[withoutMargin(line)] {
				return true
			}
		}
		return false
	}
	if e.Written() == 0 || len(written) == 0 {
		return
	}
	for _, prompt := range e.turn.prompts {
		if shares(prompt) {
			e.DiscountMoved(linematch.Parse(prompt))
		}
	}
	for _, output := range e.seen {
		if (output.path == "" || output.path != pathKey(e.path)) && shares(output.text) {
			e.DiscountCopied(linematch.Parse(unnumbered(output.text)))
		}
	}
}

// output is what a call showed the agent. Path is the pathKey of the checkout's file that it read, if any.
type output struct{ path, text string }

// outputOf returns what a call showed the agent, with the path that the chat has for it.
func outputOf(part *chat.Part) (shown output, shows bool) {
	if part.Kind == chat.KindRead {
		return output{part.Path, part.Output}, part.Path == "" || !part.Failed()
	}
	return output{text: part.Output}, part.Command != ""
}

// given is what a turn brought into its chat. The paths of its outputs are those that the chat has.
type given struct {
	prompt  string
	outputs []output
}

// turnsRemembered is how many turns before an edit's own can have given it its text.
const turnsRemembered = 3

// givenBefore returns what the turns just before each of some turns were given, oldest first, by its row.
func (ev *evidence) givenBefore(ctx context.Context, places []catalog.Place) (map[int64][]given, error) {
	before, rows := map[int64][]int64{}, []int64{}
	for _, place := range places {
		turns := place.Session.Conversation()
		at, found := slices.BinarySearchFunc(turns, place.Turn.Number, func(t chat.TurnSummary, number int) int { return t.Number - number })
		for i := max(0, at-turnsRemembered); found && i < at; i++ {
			before[place.Turn.Row], rows = append(before[place.Turn.Row], turns[i].Row), append(rows, turns[i].Row)
		}
	}
	slices.Sort(rows)
	byRow := map[int64]given{}
	err := ev.locator.Catalog.Sessions.EachTurn(ctx, slices.Compact(rows), func(row int64, body chat.Turn) {
		g := given{prompt: body.Prompt}
		for part := range body.AllParts() {
			if shown, shows := outputOf(part); shows {
				g.outputs = append(g.outputs, shown)
			}
		}
		byRow[row] = g
	})
	earlier := map[int64][]given{}
	for row, others := range before {
		for _, other := range others {
			earlier[row] = append(earlier[row], byRow[other])
		}
	}
	return earlier, err
}

// tellingLength is that of the shortest line that is looked for, in bytes.
const tellingLength = 10

// withoutMargin takes off a line's indentation, and any number that a tool gave it.
func withoutMargin(line string) string {
	return strings.TrimLeft(strings.TrimSpace(line), " \tL0123456789→.:|")
}

package merge

import (
	"slices"
	"strconv"
	"strings"

	"cce/engine/chat"
	"cce/engine/private"
)

// withRedactions gives every copy of a turn the spelling that hides the most. A copy
// archived under weaker rules for <private> text would otherwise read as an edit.
func withRedactions(inputs []Input) []Input {
	if len(inputs) < 2 {
		return inputs
	}
	redacted := map[string][]*chat.Turn{}
	for _, in := range inputs {
		for _, turns := range [][]chat.Turn{in.Turns, in.Dropped} {
			for i := range turns {
				if turn := &turns[i]; isRedacted(turn.Prompt) || isRedacted(turn.Answer) {
					redacted[copyKey(turn)] = append(redacted[copyKey(turn)], turn)
				}
			}
		}
	}
	if len(redacted) == 0 {
		return inputs
	}
	inputs = slices.Clone(inputs)
	for i := range inputs {
		inputs[i].Turns, inputs[i].Dropped = respelt(inputs[i].Turns, redacted), respelt(inputs[i].Dropped, redacted)
	}
	return inputs
}

// copyKey is equal for the copies of a turn. An id that was made from the prompt changes with its spelling.
func copyKey(turn *chat.Turn) string {
	key := strconv.FormatInt(int64(turn.Time), 10)
	if turn.Trace.Anonymous {
		return key + " " + promptKey(turn.Prompt)
	}
	return key + "\x00" + turn.ID
}

func respelt(turns []chat.Turn, redacted map[string][]*chat.Turn) []chat.Turn {
	turns = slices.Clone(turns)
	renamed := map[string]string{}
	for i := range turns {
		turn := &turns[i]
		if id, ok := renamed[turn.Follows]; ok {
			turn.Follows = id
		}
		for _, other := range redacted[copyKey(turn)] {
			if turn.Prompt != other.Prompt && !hides(other.Prompt, turn.Prompt) {
				continue
			}
			if turn.Prompt != other.Prompt && turn.ID != other.ID &&
				!slices.ContainsFunc(turns, func(t chat.Turn) bool { return t.ID == other.ID }) {
				renamed[turn.ID], turn.Aliases, turn.ID = other.ID, append(slices.Clip(turn.Aliases), turn.ID), other.ID
			}
			turn.Prompt = other.Prompt
			if hidesAnswer(other, turn) {
				turn.Parts, turn.Answer = other.Parts, other.Answer
			}
		}
	}
	return turns
}

// hidesAnswer reports whether redacted has the answer of plain, or what that grew into, with some of it hidden.
func hidesAnswer(redacted, plain *chat.Turn) bool {
	start, _, found := strings.Cut(redacted.Answer, private.Placeholder)
	grew := found && !plain.Finished() && redacted.Finished() && !isRedacted(plain.Answer) &&
		len(plain.Answer) > len(start) && strings.HasPrefix(plain.Answer, start)
	return (grew || hides(redacted.Answer, plain.Answer)) && hasCallsOf(*redacted, *plain)
}

func isRedacted(text string) bool { return strings.Contains(text, private.Placeholder) }

// hides reports whether redacted is plain with placeholders in place of some of its text.
func hides(redacted, plain string) bool {
	pieces := strings.Split(redacted, private.Placeholder)
	rest, ok := strings.CutPrefix(plain, pieces[0])
	if !ok || len(pieces) == 1 || redacted == plain {
		return false
	}
	for _, piece := range pieces[1 : len(pieces)-1] {
		if _, rest, ok = strings.Cut(rest, piece); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, pieces[len(pieces)-1])
}

// promptKey is equal for copies of a prompt, though one was archived when an
// unclosed <private> tag hid nothing.
func promptKey(prompt string) string { return chat.CollapseSpace(private.Typed(prompt)) }

func samePrompt(a, b string) bool { return a == b || promptKey(a) == promptKey(b) }

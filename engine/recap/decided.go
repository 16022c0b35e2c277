package recap

import (
	"cmp"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/outcome"
)

const maxDecided = 6

func taggedDecision(t *turn) bool { return slices.ContainsFunc(t.TagNames(), chat.IsDecisionTag) }

// isDecision reports whether the user tagged a turn as one, settled a choice in its prompt, or took the advice that they asked for.
func isDecision(t *turn) bool {
	taken := t.next != nil && t.next.asked == t && t.next.worked()
	return taggedDecision(t) || outcome.Resolve(t.Headline) != "" ||
		((taken || t.worked()) && t.outcome.Decision != "" && outcome.AsksChoice(t.Headline))
}

// pickDecided returns the latest decisions, those that are tagged before the others.
func pickDecided(w *work) []*turn {
	var tagged, others []*turn
	for _, t := range slices.Backward(w.turns) {
		if taggedDecision(t) {
			tagged = append(tagged, t)
		} else if len(others) < maxDecided && isDecision(t) {
			others = append(others, t)
		}
	}
	decided := slices.Concat(tagged, others)
	return slices.SortedFunc(slices.Values(decided[:min(len(decided), maxDecided)]), compareTurns)
}

func decidedLines(w *work, decided []*turn) (lines []string) {
	for _, t := range decided {
		if line := decision(t); line != "" && !slices.Contains(lines, w.bullet(t.project, line)) {
			lines = append(lines, w.bullet(t.project, line))
		}
	}
	tagged := 0
	for _, t := range w.turns {
		if taggedDecision(t) {
			tagged++
		}
	}
	return append(lines, more(tagged-maxDecided, "earlier decision")...)
}

func decision(t *turn) string {
	answer := cmp.Or(t.outcome.Decision, t.outcome.Gist)
	// What the answer itself tagged is what it decided.
	answer = cmp.Or(besideDecisionTag(chat.Turn{Answer: t.whole.Answer, Given: t.whole.Given}), answer)
	tagged := besideDecisionTag(chat.Turn{Prompt: t.whole.Prompt})
	request := cmp.Or(outcome.Request(tagged), t.request())
	resolve, asks := outcome.Resolve(t.whole.Prompt), strings.ContainsAny(request, "?？")
	switch {
	case resolve != "" && !asks:
		return text(brief(outcome.Capitalised(resolve)))
	case request == "" || answer == "":
		return text(brief(cmp.Or(answer, request)))
	case !asks && t.worked() && t.outcome.Decision == "" && tagged != "" && tagged != outcome.Plain(chat.WithoutTags(t.whole.Prompt)):
		// The user set one line of the prompt apart as the decision, and the agent carried it out.
		return text(brief(tagged))
	}
	return pair(request, answer)
}

// besideDecisionTag returns the words that a turn's decision tag was written beside, if any.
func besideDecisionTag(turn chat.Turn) string {
	for _, tag := range turn.WrittenTags() {
		if chat.IsDecisionTag(tag.Name) {
			return outcome.Plain(tag.Text)
		}
	}
	return ""
}

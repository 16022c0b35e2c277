package knowledge

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"cce/engine/chat"
	"cce/engine/lazyregexp"
	"cce/engine/private"
	"cce/engine/result"
)

// The rules would rather miss a lesson than propose a poor one.
const (
	minSentence = 20
	maxSentence = 300
	// maxTypedPrompt is past what people type. A longer prompt is a pasted brief, whose rules are for that task.
	maxTypedPrompt = 2000
)

var (
	sentenceEnd = lazyregexp.New(`([.!?])\s+`)
	listMarker  = lazyregexp.New(`^\s*(?:[-*+]|\d+[.)])\s+`)
	// standingRule starts with the order itself, so "it always fails" and "I never said" do not match.
	standingRule = lazyregexp.New(`(?i)^(?:(?:please|also|and|but|so|no|ok|remember|important|note|` +
		`in this (?:project|repo|repository|codebase))[,:]? +)*((?:(?:we|you) (?:should |must )?)?(?:always|never) ([a-z]+)\b.*|` +
		`(?:from now on|going forward|in (?:the )?future),? .*)$`)
	// notAnOrder is a word after always or never that makes it a mere statement.
	notAnOrder = lazyregexp.New(`(?i)^(?:mind|the|a|an|been|had|have|has|was|is|seen|saw|said|got|heard|thought|knew|did|get|` +
		`[a-z]+[^e]ed|[a-z]{3,}ing|[a-z]+[^s]s)$`)
	statedFact = lazyregexp.New(`(?i)^(?:(?:please|also|and|but),? +)*` +
		`(?:note that|remember that|keep in mind(?: that)?|bear in mind(?: that)?|fyi|for future reference)[,:]? +(.+)$`)
	rootCause = lazyregexp.New(`(?i)^(?:the )?root cause(?: (?:is|was)|:) .+[^:]$`)
	// leansOnChat matches a sentence that makes no sense outside its conversation.
	leansOnChat = lazyregexp.New(`(?i)\b(?:do (?:this|that|it)|like (?:this|that)|above|below|` +
		`this (?:task|turn|session|prompt|time)|as follows)\b`)
)

// applyRules returns what a turn teaches, with only Kind, Text and Files set.
func applyRules(turn chat.Turn) (lessons []result.Learning) {
	if len(turn.Prompt) <= maxTypedPrompt && !slices.Contains(turn.Labels, chat.LabelAutomatic) {
		for _, sentence := range sentencesOf(turn.Prompt) {
			if match := standingRule.FindStringSubmatch(sentence); match != nil && !notAnOrder.MatchString(match[2]) {
				lessons = append(lessons, result.Learning{Kind: result.Convention, Text: capitalised(match[1])})
			} else if match := statedFact.FindStringSubmatch(sentence); match != nil && len(match[1]) >= minSentence {
				lessons = append(lessons, result.Learning{Kind: result.WorkingNote, Text: capitalised(match[1])})
			}
		}
	}
	return slices.Concat(lessons, causeOf(turn), hintsOf(turn))
}

// sentencesOf returns the statements of a text, outside code and quotations, that can stand alone.
func sentencesOf(text string) (sentences []string) {
	for _, line := range chat.Prose(chat.WithoutTags(text)) {
		if strings.HasPrefix(strings.TrimSpace(line), ">") {
			continue
		}
		line = strings.ReplaceAll(listMarker.ReplaceAllString(line, ""), "**", "")
		for sentence := range strings.SplitSeq(sentenceEnd.ReplaceAllString(line, "$1\n"), "\n") {
			sentence = chat.CollapseSpace(sentence)
			if len(sentence) >= minSentence && len(sentence) <= maxSentence && !strings.ContainsAny(sentence[len(sentence)-1:], "?:") &&
				!strings.Contains(sentence, private.Placeholder) && !leansOnChat.MatchString(sentence) {
				sentences = append(sentences, sentence)
			}
		}
	}
	return sentences
}

// capitalised leaves alone a first word that may be a name in code.
func capitalised(text string) string {
	word, _, _ := strings.Cut(text, " ")
	if strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == "" {
		_, size := utf8.DecodeRuneInString(text)
		return strings.ToUpper(text[:size]) + text[size:]
	}
	return text
}

// causeOf keeps the cause that an answer names, if the turn went on to mend it.
func causeOf(turn chat.Turn) []result.Learning {
	const minCause, maxFiles = 60, 5
	var edited []string
	for part := range turn.AllParts() {
		if part.Type == chat.EditPart && part.Path != "" {
			edited = union(edited, []string{part.Path})
		}
	}
	if edited == nil {
		return nil
	}
	for _, sentence := range slices.Backward(sentencesOf(turn.Answer)) {
		if len(sentence) >= minCause && rootCause.MatchString(sentence) {
			return []result.Learning{{Kind: result.WorkingNote, Text: capitalised(sentence), Files: edited[:min(len(edited), maxFiles)]}}
		}
	}
	return nil
}

const (
	maxHintCommand = 160
	// retriesOfHint is how many commands after a failed one can still be a second try at it.
	retriesOfHint = 3
)

// hintsOf finds a command that failed and the variant of it that then worked. An
// edit between the two is the likelier cure, so it ends the search.
func hintsOf(turn chat.Turn) (hints []result.Learning) {
	var failed []chat.Part
	for part := range turn.AllParts() {
		switch command := commandOf(*part); {
		case part.Type == chat.EditPart:
			failed = nil
		case command == "":
		case part.Failed():
			failed = append(failed, *part)
		default:
			for i, before := range slices.Backward(failed) {
				if len(failed)-i <= retriesOfHint && part.ExitCode != nil && isVariant(commandOf(before), command) {
					text := fmt.Sprintf("Run %s, not %s, which failed.", chat.CodeSpan(command), chat.CodeSpan(commandOf(before)))
					hints, failed = append(hints, result.Learning{Kind: result.ToolHint, Text: text}), nil
					break
				}
			}
			if failed != nil {
				failed = append(failed, chat.Part{}) // it counts towards the retries
			}
		}
	}
	return hints
}

var changeOfFolder = lazyregexp.New(`^cd (?:"[^"]*"|\S+) *(?:&&|;) *`)

// commandOf returns a terminal call's command, if it ran and is short enough to be a hint.
func commandOf(part chat.Part) string {
	command := strings.TrimSpace(part.Command)
	if part.Kind != chat.KindTerminal || (part.Outcome != "" && !part.Failed()) || strings.Contains(command, "\n") ||
		len(changeOfFolder.ReplaceAllString(command, "")) > maxHintCommand {
		return ""
	}
	return command
}

var (
	// probes fail to say "no", which teaches nothing.
	probes = []string{
		"grep", "rg", "ls", "cat", "find", "test", "which", "where", "diff", "head", "tail",
		"sed", "dir", "type", "get-content", "get-childitem", "select-string",
	}
	// masksFailure succeeds whatever the command itself does.
	masksFailure = lazyregexp.New(`\||; *(?:echo|true)\b`)
)

// isVariant reports whether worked is failed done another way: the same work with
// another program, prefix or flag, not other work.
func isVariant(failed, worked string) bool {
	a, b := strings.Fields(changeOfFolder.ReplaceAllString(failed, "")), strings.Fields(changeOfFolder.ReplaceAllString(worked, ""))
	if len(a) < 2 || failed == worked || slices.Contains(probes, strings.ToLower(a[0])) ||
		(masksFailure.MatchString(worked) && !masksFailure.MatchString(failed)) {
		return false
	}
	kept := 0
	for i, word := range a {
		switch {
		case slices.Contains(b, word):
			kept++
		case i > 0 && !strings.HasPrefix(word, "-"):
			return false
		}
	}
	// An argument added at the end narrows the work, as when only the tests that pass are run.
	narrowed := len(b) > len(a) && slices.Equal(b[:len(a)], a) && !strings.HasPrefix(b[len(a)], "-")
	return 2*kept >= len(a) && len(b) <= len(a)+4 && !narrowed
}

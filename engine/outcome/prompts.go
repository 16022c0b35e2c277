package outcome

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"cce/engine/chat"
)

const (
	// assents are the words of a prompt that only lets the agent go on, or greets it.
	assents phrases = "yes|yeah|yep|yup|y|ok|okay|k|sure|please|pls|go|ahead|on|continue|proceed|do|it|that|this|them|" +
		"thanks|thank|you|thx|ty|" +
		"lgtm|sounds|looks|good|great|perfect|keep|going|carry|next|try|again|retry|agent|start|implementation|implement|apply|fine|right|" +
		"correct|agreed|approved|approve|accept|confirm|now|so|and|all|both|let's|the|plan|to|iterate|for|me|with|resume|done|nice|cool|" +
		"works|makes|sense|from|where|left|off|finish|no|nope|hi|hello|hey|a|b|c|1|2|3|option|compact|clear|exit|" +
		"はい|続けて|続けてください|続き|お願いします|ありがとう|继续|好|好的|是|是的|да|продолжай|давай|спасибо|sí|si|continúa|oui|ja|weiter|bitte|sim"
	maxAssentWords = 8
	// refusals start an answer that does nothing for the work.
	refusals phrases = "i'm sorry|sorry|i can't|i cannot|i'm not able|i am not able|i'm unable|i'm github copilot|i'm claude"
	// orders start a sentence that says what to do.
	orders phrases = "add|fix|make|write|create|build|implement|remove|delete|rename|move|update|change|refactor|replace|find|run|please"
	// resolves mark a sentence in which the user settles a choice.
	resolves phrases = "go with|going with|let's use|let's keep|let's stick|we'll use|we will use|we'll keep|we will keep|we decided|" +
		"i decided|i've decided|we've decided|we chose|stick with|decision is"
)

// IsAssent reports whether a prompt asks for nothing of its own, as "yes" and "continue" do.
func IsAssent(prompt string) bool {
	words := strings.Fields(folded(prompt))
	return len(words) <= maxAssentWords && !slices.ContainsFunc(words, func(word string) bool { return !assents.are(word) })
}

// AsksChoice reports whether a prompt is a question that puts a choice.
func AsksChoice(prompt string) bool {
	return strings.ContainsAny(prompt, "?？") && choices.in(folded(prompt))
}

// Resolve returns the sentence in which a prompt settles a choice, if it has one.
func Resolve(prompt string) string {
	for _, sentence := range sentencesOf(prompt) {
		if !isQuestion(sentence) && resolves.in(folded(sentence)) {
			return withoutOpening(sentence)
		}
	}
	return ""
}

func sentencesOf(markdown string) (sentences []string) {
	for _, l := range answerOf(markdown).lines {
		if l.kind != code {
			sentences = append(sentences, Sentences(l.plain())...)
		}
	}
	return sentences
}

// requestRunes is the length from which the start of a prompt says what it asks for.
const requestRunes = 30

// Request returns what a prompt asks for, as a plain line: its first question, or else its start, up to what it says to do.
func Request(prompt string) string {
	sentences := slices.DeleteFunc(sentencesOf(prompt), IsAssent)
	for i, sentence := range sentences[:min(len(sentences), 3)] {
		if isQuestion(sentence) && (i == 0 || len(sentence) >= requestRunes) {
			return Capitalised(strings.TrimPrefix(strings.TrimPrefix(withoutOpening(sentence), "but "), "But "))
		}
	}
	// A prompt may describe the trouble before it says what to do.
	order := slices.IndexFunc(sentences[:min(len(sentences), 3)], func(sentence string) bool { return orders.start(folded(sentence)) })
	if order > 0 && len(strings.Join(sentences[:order+1], " ")) > 3*requestRunes+10 {
		sentences, order = sentences[order:], 0
	}
	request := ""
	for i, sentence := range sentences {
		// A line may end its sentence with no full stop.
		last, _ := utf8.DecodeLastRuneInString(request)
		if unicode.IsLetter(last) && i == order {
			request = ended(request)
		}
		request = strings.TrimSpace(request + " " + withoutOpening(sentence))
		if utf8.RuneCountInString(request) >= requestRunes && !introduces(request) && i >= order {
			break
		}
	}
	if inner, ok := strings.CutPrefix(request, `"`); ok && strings.Count(inner, `"`) == 1 {
		request = strings.Replace(inner, `"`, "", 1)
	}
	return Capitalised(request)
}

// ReportsWork reports whether a gist tells of something done, as "Added a test" does.
func ReportsWork(gist string) bool {
	_, done := deedOf(gist)
	return done
}

// Refuses reports whether a gist only says that the agent could not help.
func Refuses(gist string) bool { return refusals.start(folded(gist)) }

// Question returns what a turn's answer ends by asking, unless that is only an offer of more.
func Question(turn chat.Turn) string {
	const offers phrases = "anything else|you'd like|you like|you want|sound|sounds|make sense|makes sense|help you|" +
		"can i help|you prefer|like help"
	final, _ := finalTexts(turn)
	sentences := sentencesOf(final)
	if len(sentences) == 0 {
		return ""
	}
	last := sentences[len(sentences)-1]
	if words := folded(last); !isQuestion(last) || pleasantries.start(words) || offers.in(words) || len(last) < requestRunes {
		return ""
	}
	return last
}

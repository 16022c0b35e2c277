package outcome

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// phrases is a list of words and runs of words in lower case, with | between them.
type phrases string

// folded returns text as phrases are matched against it: words in lower case, each with a space before and after.
func folded(text string) string {
	words := append(make([]byte, 0, len(text)+2), ' ')
	for _, r := range text {
		switch {
		case 'a' <= r && r <= 'z', r == '\'', r == '_':
			words = utf8.AppendRune(words, r)
		case r == '’':
			words = append(words, '\'')
		case r != ' ' && (unicode.IsLetter(r) || unicode.IsDigit(r)):
			words = utf8.AppendRune(words, unicode.ToLower(r))
		case words[len(words)-1] != ' ':
			words = append(words, ' ')
		}
	}
	if len(words) == 1 || words[len(words)-1] != ' ' {
		words = append(words, ' ')
	}
	return string(words)
}

// byFirstWord holds the lists that have been used, each as its phrases by their first words.
var byFirstWord sync.Map

func (p phrases) index() map[string][]string {
	if known, ok := byFirstWord.Load(p); ok {
		return known.(map[string][]string)
	}
	index := map[string][]string{}
	for phrase := range strings.SplitSeq(string(p), "|") {
		word, _, _ := strings.Cut(phrase, " ")
		index[word] = append(index[word], phrase+" ")
	}
	byFirstWord.Store(p, index)
	return index
}

// opens reports whether some words, each with a space after it, start with one of the phrases, and returns all but the first.
func opens(index map[string][]string, words string) (rest string, found bool) {
	word, rest, _ := strings.Cut(words, " ")
	return rest, slices.ContainsFunc(index[word], func(phrase string) bool { return strings.HasPrefix(words, phrase) })
}

// start reports whether a folded text starts with one of the phrases.
func (p phrases) start(text string) bool {
	_, found := opens(p.index(), text[1:])
	return found
}

// in reports whether a folded text has one of the phrases.
func (p phrases) in(text string) (found bool) {
	for index, words := p.index(), text[1:]; words != "" && !found; {
		words, found = opens(index, words)
	}
	return found
}

// within reports whether any of the phrases is part of a text in lower case.
func (p phrases) within(text string) bool {
	for phrase := range strings.SplitSeq(string(p), "|") {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}

// are reports whether a folded text is one of the phrases.
func (p phrases) are(text string) bool {
	text = strings.TrimSpace(text)
	word, _, _ := strings.Cut(text, " ")
	return slices.ContainsFunc(p.index()[word], func(phrase string) bool { return phrase[:len(phrase)-1] == text })
}

const (
	// interjections open an answer and say nothing.
	interjections phrases = "perfect|great|excellent|done|all done|all set|sure|ok|okay|alright|got it|understood|absolutely|certainly|" +
		"of course|awesome|good|nice|good news|great news|success|thanks|thank you|hello|hi|update applied|task received|task complete|" +
		"summary|in summary|in short|short answer|tl dr|tldr|bottom line|answer|result|conclusion|verdict|so|well|now|" +
		"完璧です|完了です|完了しました|お疲れ様でした|なるほど|はい|承知しました|好的|完成|отлично|готово|perfecto|listo|parfait|perfekt|fertig"
	// compliments may open a sentence that goes on to say something.
	compliments phrases = "great question|good question|excellent question|great point|good point|excellent point|excellent points|" +
		"great responses|great idea|good idea|good catch|great catch|nice catch|you're right|you're absolutely right|you are right"
	// pleasantries start a sentence that is about the conversation, and not its matter.
	pleasantries = compliments + "|" +
		"you're welcome|my apologies|i apologize|apologies|sorry for|sorry about|thanks for|thank you for|now i understand|now i see|" +
		"now i have|i see|i now have|this gets into|happy to|glad|hope this|i hope|let me know|feel free|if you want|if you'd like|" +
		"if you need|if you have|if you would|if there are any|if there's anything|would you like|do you want|want me to|say the word|" +
		"just say|please let|once you confirm|you can now|the task is complete|it's all set|that's it|everything is|next i can|i can also"
	// announcements start a sentence that tells of work to come.
	announcements phrases = "let me|let's|let us|i'll|i will|i'm going to|i am going to|i need to|i want to|now i'll|now i will|now i need|" +
		"now let|now let's|next i'll|next let|first i'll|first let|first i need|i'm now|i am now|i'm checking|i'm looking|checking|" +
		"looking at|looking into|running|reading|searching|starting|one moment"
	// pointers start a sentence that only points at what follows.
	pointers phrases = "here's what|here is what|here's a summary|here is a summary|here's the summary|here's how|here is how|" +
		"here's a breakdown|here are the key|here are the changes|here are the methods|here are the details|it covers|" +
		"changes|changes made|what changed|what i changed|summary of changes|checklist|actions taken|主な更新内容"
	// verdicts mark a sentence that settles a choice.
	verdicts phrases = "i recommend|i'd recommend|i would recommend|my recommendation|recommendation is|i suggest|i'd suggest|" +
		"i would suggest|go with|going with|went with|i'd use|i would use|i'd pick|i'd choose|i chose|we chose|i picked|we'll use|" +
		"we will use|i'll use|let's use|we'll keep|decided|decision is|settled on|opted for|stick with|best option|best choice|" +
		"best approach|better choice|better option|better fit|right choice|right call|way to go|the answer is|the winner"
	// verdictStems has a piece of each of verdicts and verdictHeadings.
	verdictStems phrases = "recommend|suggest|go with|going with|went with|d use|l use|s use|pick|choose|chose|ll keep|deci|settled|opted|" +
		"stick with|best |better |right c|way to go|answer|winner|verdict|conclusion|bottom line|tl;dr|tldr|in short|結論|结论"
	// advice marks a sentence that may settle a choice, where none does so outright.
	advice phrases = "should|must|is better|is safer|is simpler|is best|is correct|is right|wins|prefer|is preferable"
	// imperatives start a sentence that tells the reader what to do.
	imperatives phrases = "use|keep|check|choose|pick|prefer|put|take|do|don't|avoid|store|go|stay|switch|yes|no"
	// verdictHeadings stand over the sentences that settle a choice.
	verdictHeadings phrases = "recommendation|my recommendation|recommended|recommended approach|decision|final decision|the decision|" +
		"verdict|conclusion|bottom line|tl dr|tldr|short answer|in short|answer|my pick|結論|结论"
	// choices mark a prompt that asks for a decision.
	choices phrases = "should|shall|which|or|vs|versus|decide|decision|choose|better|best|recommend|trade off|tradeoff|tradeoffs"
	// troubles mark a report that names what was mended, and not how. Under causeHeadings an answer says what was wrong.
	troubles      phrases = "issue|bug|problem|the plan|approved plan|as requested|gh|ticket"
	causeHeadings phrases = "issue found|root cause|cause|the problem|problem|the issue|issue|what was wrong|the bug"
	// deeds are the verbs that report work, besides those that end in -ed.
	deeds phrases = "built|wrote|rewrote|made|set|split|put|ran|took|kept|swept|rebuilt|hid|cut|sped"
	// idleDeeds report work that changes nothing.
	idleDeeds phrases = "inspected|looked|checked|reviewed|noticed|searched|examined|based|need|needed|expected|related|asked|tried|opened"
)

// withoutOpening returns a sentence without the interjections that it starts with, as in "Done — I fixed it".
func withoutOpening(sentence string) string {
	for {
		at := strings.IndexAny(sentence, ",:!—–、！")
		if dash := strings.Index(sentence, " - "); dash >= 0 && (at < 0 || dash < at) {
			at = dash + 1
		}
		if at <= 0 || at > 40 || strings.Contains(sentence[:at], "`") {
			return sentence
		}
		if opening := folded(sentence[:at]); !interjections.are(opening) && !verdictHeadings.are(opening) && !compliments.are(opening) {
			return sentence
		}
		_, size := utf8.DecodeRuneInString(sentence[at:])
		sentence = Capitalised(strings.TrimSpace(sentence[at+size:]))
	}
}

// Capitalised starts a text with a capital, unless its first word is a name from code.
func Capitalised(text string) string {
	word, _, _ := strings.Cut(text, " ")
	first, size := utf8.DecodeRuneInString(text)
	if text == "" || strings.ContainsFunc(strings.TrimRight(word, ",.:"), func(r rune) bool { return !unicode.IsLower(r) && r != '\'' }) {
		return text
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// deedOf returns a sentence that reports work from its verb on: "Added a test" for "I've now added a test".
func deedOf(sentence string) (deed string, ok bool) {
	if strings.Contains(sentence, "ました") {
		return sentence, true
	}
	words := strings.SplitN(sentence, " ", 7)
	lead := slices.IndexFunc(words, func(word string) bool {
		return !among(" i i've i’ve have now just successfully also ", strings.ToLower(word))
	})
	if lead < 0 || lead == len(words)-1 {
		return sentence, false
	}
	verb := strings.ToLower(words[lead])
	past := len(verb) > 4 && strings.HasSuffix(verb, "ed") && !strings.HasSuffix(verb, "eed") && !strings.ContainsAny(verb, "`-._")
	if (!past && !deeds.are(verb)) || idleDeeds.are(verb) {
		return sentence, false
	}
	return Capitalised(strings.Join(words[lead:], " ")), true
}

func isQuestion(sentence string) bool {
	return strings.HasSuffix(sentence, "?") || strings.HasSuffix(sentence, "？")
}

func introduces(sentence string) bool {
	return strings.HasSuffix(sentence, ":") || strings.HasSuffix(sentence, "：")
}

package outcome

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"cce/engine/chat"
	"cce/engine/lazyregexp"
	"cce/engine/secrets"
)

const (
	gistRunes = 220
	// enoughRunes is the length from which a sentence needs no other beside it.
	enoughRunes = 60
	// answerBytes is how much of an answer is read: its start, and its end if it is longer.
	answerBytes = 16 << 10
	// leadSentences is how far into an answer a report of work is looked for.
	leadSentences = 8
	allSentences  = 1 << 10
)

// sentence is one of an answer that says something.
type sentence struct {
	text, folded string
	// line is its place in the answer's lines.
	line int
	// settles means that it stands under, or after, a label such as "Recommendation".
	settles bool
}

// answer reads the sentences of a text as they are needed.
type answer struct {
	text      string
	lines     []line
	sentences []sentence
	read      int
	// question is the first that the answer asks.
	question string
}

// maxPartBytes is how much of a text's two ends is looked at. A gist comes from its first lines or its last.
const maxPartBytes = 1 << 20

// finalTexts returns what a turn said after its last piece of work and, before that, what it said last while working.
func finalTexts(turn chat.Turn) (final, earlier string) {
	var texts []string
	for _, part := range slices.Backward(turn.Parts) {
		works := part.Type == chat.EditPart || (part.Type == chat.ToolPart && part.Kind != chat.KindTodo)
		if part.Type == chat.TextPart {
			part.Text = chat.Ends(part.Text, maxPartBytes)
		}
		switch {
		case part.Type == chat.TextPart && texts != nil && texts[0] == "":
			return strings.Join(texts[1:], "\n\n"), part.Text
		case part.Type == chat.TextPart && strings.TrimSpace(part.Text) != "":
			texts = slices.Insert(texts, 0, part.Text)
		case works && (texts == nil || texts[0] != ""):
			texts = slices.Insert(texts, 0, "")
		}
	}
	return strings.Join(texts, "\n\n"), ""
}

func gistOf(turn chat.Turn, worked bool) (gist, decision string) {
	final, earlier := finalTexts(turn)
	prompt := folded(turn.Prompt[:min(len(turn.Prompt), 1000)])
	choosing := choices.in(prompt) && (!worked || strings.Contains(turn.Prompt, "?") || strings.Contains(prompt, " decision "))
	a := answerOf(final)
	gist = a.gist(worked, choosing)
	if at := a.outright(); at >= 0 {
		decision = Shorten(masked(a.from(at, false), turn), gistRunes)
	}
	// A summary may be followed by a last call, and then by no more than "Done".
	if gist == "" && turn.State == chat.Complete {
		if before := answerOf(earlier); before.at(0) != nil && !introduces(before.lastLine()) {
			gist = before.gist(worked, choosing)
		}
	}
	if gist == "" {
		gist = a.question
	}
	if gist == "" && !worked && len(a.lines) == 1 && turn.State == chat.Complete && !announcements.start(folded(a.lines[0].text)) {
		gist = a.lines[0].plain()
	}
	return Shorten(masked(gist, turn), gistRunes), decision
}

func answerOf(text string) *answer {
	text = chat.StripEscapes(chat.WithoutTags(text))
	// A key in a block of its own is told by its first and last lines, which a gist would leave out.
	if len(text) > answerBytes || strings.Contains(text, "-----BEGIN") {
		text = secrets.Mask(text)
	}
	lines := linesIn(text)
	size := 0
	for i := range lines {
		if lines[i].kind != code {
			lines[i].text = strings.ToValidUTF8(lines[i].text[:min(len(lines[i].text), answerBytes)], "")
			size += len(lines[i].text)
		}
		if size > answerBytes {
			return &answer{text: text, lines: append(lines[:i+1], lines[max(i+1, len(lines)-10):]...)}
		}
	}
	return &answer{text: text, lines: lines}
}

// plain returns the line's text. Only a code block of one short line has any.
func (l line) plain() string {
	if l.kind != code {
		return Plain(l.text)
	}
	if l.text == "" || len(l.text) > 80 || strings.ContainsAny(l.text, "\n`") {
		return ""
	}
	return "`" + l.text + "`"
}

func (a *answer) lastLine() string { return a.lines[len(a.lines)-1].text }

// at returns the sentence at an index, or nil past the last.
func (a *answer) at(index int) *sentence {
	for ; len(a.sentences) <= index && a.read < len(a.lines); a.read++ {
		a.readLine(a.read)
	}
	if index >= len(a.sentences) {
		return nil
	}
	return &a.sentences[index]
}

func (a *answer) readLine(at int) {
	l := a.lines[at]
	if l.kind == code || l.unticked {
		return
	}
	text := l.plain()
	label, _, labelled := strings.Cut(text, ":")
	settles := labelled && len(label) < 30 && verdictHeadings.are(folded(label))
	states := labelled && len(text) > len(label)+4 && (settles || label == "Plan")
	if l.kind == heading && !states {
		return
	}
	settles = settles || (at > 0 && a.lines[at-1].kind == heading && verdictHeadings.are(folded(a.lines[at-1].text)))
	for _, text := range Sentences(text) {
		text = withoutOpening(text)
		words := folded(text)
		switch {
		case isQuestion(text):
			if a.question == "" && !pleasantries.start(words) {
				a.question = text
			}
		case words == "  " || interjections.are(words) || pleasantries.start(words) || pointers.start(words):
		case announcements.start(words) && !verdicts.in(words):
		case a.isLabel(at, text):
		default:
			a.sentences = append(a.sentences, sentence{text: text, folded: words, line: at, settles: settles})
		}
	}
}

// isLabel reports whether a line's text is a heading that is not marked as one.
func (a *answer) isLabel(at int, text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	return at+1 < len(a.lines) && a.lines[at].kind == paragraph && len(a.lines[at].text) < 32 && !strings.ContainsRune(".!。！:：", last)
}

func (a *answer) gist(worked, choosing bool) string {
	if a.at(0) == nil {
		return ""
	}
	chosen := -1
	if choosing {
		chosen = a.verdict()
	}
	if chosen < 0 && worked {
		chosen = a.report()
	}
	if chosen >= 0 && worked && !introduces(a.at(chosen).text) {
		if explained := a.explained(chosen); explained != "" {
			return explained
		}
	}
	return a.from(max(chosen, 0), worked)
}

// explained follows a report such as "Fixed the issue" with what was wrong, or with what is different.
func (a *answer) explained(index int) string {
	s := *a.at(index)
	report, done := deedOf(s.text)
	if !done || len(report) > gistRunes/2 || !troubles.in(s.folded) {
		return ""
	}
	at := a.first(index+leadSentences, func(next *sentence) bool {
		_, reports := deedOf(next.text)
		caused := next.line > 0 && a.lines[next.line-1].kind == heading && causeHeadings.are(folded(a.lines[next.line-1].text))
		return next.line > s.line && (caused || reports || strings.Contains(next.folded, " now "))
	})
	if at < 0 {
		return ""
	}
	reason, _ := deedOf(a.at(at).text)
	return ended(report) + " " + ended(strings.TrimRight(reason, ":："))
}

// ended returns a sentence with its full stop.
func ended(text string) string {
	switch last, _ := utf8.DecodeLastRuneInString(text); {
	case strings.ContainsRune(".!。！…", last):
		return text
	case unicode.In(last, unicode.Han, unicode.Hiragana, unicode.Katakana):
		return text + "。"
	}
	return text + "."
}

// first returns the index of the first sentence that passes a test, among the first limit, or -1.
func (a *answer) first(limit int, test func(*sentence) bool) int {
	for i := 0; i < limit && a.at(i) != nil; i++ {
		if test(a.at(i)) {
			return i
		}
	}
	return -1
}

// outright finds the sentence that says in so many words that it settles a choice.
func (a *answer) outright() int {
	// Most answers have none, and are spared the reading of every sentence.
	if !verdictStems.within(strings.ToLower(a.text)) {
		return -1
	}
	if at := a.first(allSentences, func(s *sentence) bool { return s.settles }); at >= 0 {
		return at
	}
	return a.first(allSentences, func(s *sentence) bool { return a.lines[s.line].kind != item && verdicts.in(s.folded) })
}

// verdict finds the sentence that settles a choice which the prompt put.
func (a *answer) verdict() int {
	inProse := func(s *sentence) bool { return a.lines[s.line].kind != item }
	if lead := a.at(0); inProse(lead) && !introduces(lead.text) && (imperatives.start(lead.folded) || verdicts.in(lead.folded)) {
		return 0
	}
	if at := a.outright(); at >= 0 {
		return at
	}
	const weighing phrases = "there are|it depends|both|this is a|that depends|either|you have|two options|each|the question|the choice"
	if lead := a.at(0); inProse(lead) && !introduces(lead.text) && !weighing.start(lead.folded) && !strings.Contains(lead.folded, " if ") {
		return -1
	}
	return a.first(allSentences, func(s *sentence) bool {
		return inProse(s) && !introduces(s.text) && (advice.in(s.folded) || imperatives.start(s.folded))
	})
}

// report finds the first sentence that tells what was done.
func (a *answer) report() int {
	const status phrases = "pass|passes|passing|passed|fail|fails|failure|green"
	return a.first(leadSentences, func(s *sentence) bool {
		text := s.text
		if place, rest, ok := strings.Cut(text, ": "); ok && !strings.Contains(place, " ") {
			text = rest
		}
		_, done := deedOf(text)
		// An answer that opens on its matter, such as the cause of a bug, is taken at its word.
		opens := s == a.at(0) && a.lines[s.line].kind == paragraph && !status.in(s.folded) && !strings.HasPrefix(s.folded, " i ")
		return done || opens || (strings.Contains(s.folded, " now ") && !status.in(s.folded))
	})
}

// from returns the sentence at an index, with as much of what follows as it needs to be understood.
func (a *answer) from(index int, worked bool) string {
	s := *a.at(index)
	text := s.text
	if worked {
		text, _ = deedOf(text)
	}
	for {
		if introduces(text) {
			return a.completed(text, s.line)
		}
		index++
		next := a.at(index)
		if next == nil {
			return text
		}
		length := utf8.RuneCountInString(text)
		fits := length+utf8.RuneCountInString(next.text) <= gistRunes || length <= enoughRunes/2
		if !fits || !a.goesWith(s, *next, length, worked) {
			return text
		}
		s = *next
		if worked {
			s.text, _ = deedOf(s.text)
		}
		text = ended(text) + " " + s.text
	}
}

// goesWith reports whether the next sentence belongs in a gist of some length that ends with s.
func (a *answer) goesWith(s, next sentence, length int, worked bool) bool {
	_, reports := deedOf(next.text)
	switch kind := a.lines[s.line].kind; {
	case kind == heading, introduces(next.text) && length > enoughRunes/2:
		return false
	case next.line == s.line:
		// The cause of a bug is followed by its fix, and a choice by its reason.
		return length < enoughRunes || (worked && reports)
	case kind == item && a.lines[next.line].kind == item:
		return next.line == s.line+1 && length < 2*enoughRunes
	}
	return length < enoughRunes/2 && a.lines[next.line].kind == paragraph
}

// completed follows a sentence that ends in a colon with the leading words of what it introduces.
func (a *answer) completed(text string, at int) string {
	const pointing phrases = "following|these|follows|below|because|this|are|is|to|with"
	text = strings.TrimRight(text, ":： ")
	words := strings.Fields(folded(text))
	ending := folded(strings.Join(words[max(0, len(words)-2):], " "))
	if ReportsWork(text) && len(text) >= 3*enoughRunes/4 && !pointing.in(ending) {
		return ended(text)
	}
	rest := a.lines[at+1:]
	for len(rest) > 1 && rest[0].kind == heading && rest[1].kind == item && !numbered(rest[0]) {
		rest = rest[1:]
	}
	var leads []string
	for _, l := range rest {
		sameKind := l.kind == rest[0].kind && !l.nested && (l.kind != heading || numbered(l))
		if sameKind && l.lead() != "" {
			leads = append(leads, l.lead())
		}
		if rest[0].kind == code || rest[0].kind == paragraph || (rest[0].kind == item && l.kind != item) || len(leads) > 8 {
			break
		}
	}
	if len(leads) == 0 {
		return ended(text)
	}
	separator := ", "
	if slices.ContainsFunc(leads, func(lead string) bool { return strings.Contains(lead, ",") || len(lead) > enoughRunes/2 }) {
		separator = "; "
	}
	return ended(text + ": " + strings.Join(leads, separator))
}

var numbering = lazyregexp.New(`^(?:(?:Option|Method|Step|Approach) \w+[:.]|\d+\.)\s*`)

func numbered(l line) bool { return numbering.MatchString(l.plain()) }

// lead returns the words that a line starts with in bold, or else its first sentence.
func (l line) lead() string {
	if bold, ok := strings.CutPrefix(l.text, "**"); ok && l.kind == item {
		l.text, _, _ = strings.Cut(bold, "**")
	}
	sentences := Sentences(numbering.ReplaceAllString(l.plain(), ""))
	if len(sentences) == 0 {
		return ""
	}
	return strings.TrimRight(sentences[0], ".:：。! ")
}

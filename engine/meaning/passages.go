package meaning

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"cce/engine/chat"
)

// These bound the work on a turn to about 350 tokens. Embedding more of it ranked no better.
const (
	openingRunes   = 560
	passageRunes   = 120
	promptPassages = 4
	turnPassages   = 8
	// A turn with fewer passages than this in its prompt and answer is also described by its work.
	fewPassages = 2
	// endBytes is how much is looked at of each end of a long text.
	endBytes = 16 << 10
)

// Passage is a sentence or two of a turn, on one line.
type Passage struct {
	Field chat.Field
	Text  string
}

// Outline is what is embedded of a turn: its opening, which says what it is about, and passages, which hold its details.
type Outline struct {
	// Opening is the start of the prompt and of the answer, as one text.
	Opening  string
	Passages []Passage
	// HasError means that the first passage is the line of an error, from the prompt or from a tool's output.
	HasError bool
}

// OutlineOf chooses what to embed of a turn. An empty turn has no passages.
func OutlineOf(doc chat.Doc) (o Outline) {
	for _, field := range []chat.Field{chat.FieldPrompt, chat.FieldOutput} {
		if line := errorLine(doc.Text[field]); line != "" && !o.HasError {
			o.Passages, o.HasError = []Passage{{field, line}}, true
		}
	}
	add := func(field chat.Field, texts []string) int {
		for _, text := range texts {
			o.Passages = append(o.Passages, Passage{field, text})
		}
		return len(texts)
	}
	prompt, answer := split(doc.Text[chat.FieldPrompt]), split(withoutCode(doc.Text[chat.FieldAnswer]))
	if len(answer) == 0 {
		answer = split(doc.Text[chat.FieldAnswer])
	}
	said := add(chat.FieldPrompt, ends(prompt, promptPassages))
	said += add(chat.FieldAnswer, evenly(answer, turnPassages-said))
	for _, field := range []chat.Field{chat.FieldThinking, chat.FieldEdit, chat.FieldCommand} {
		if said < fewPassages {
			add(field, ends(split(doc.Text[field]), 1))
		}
	}
	add(chat.FieldTitle, ends(split(doc.Text[chat.FieldTitle]), 1))
	add(chat.FieldNote, ends(split(doc.Text[chat.FieldNote]), 2))
	asked := firstRunes(strings.Join(prompt, " "), openingRunes/2)
	o.Opening = firstRunes(strings.TrimSpace(asked+" "+strings.Join(answer, " ")), openingRunes)
	if o.Opening == "" && len(o.Passages) > 0 {
		o.Opening = o.Passages[0].Text
	}
	return o
}

// texts returns what gets a vector, in the order in which those are stored.
func (o Outline) texts() (texts []string) {
	if len(o.Passages) > 0 {
		texts = []string{withoutMarks(o.Opening)}
	}
	for _, passage := range o.Passages {
		texts = append(texts, withoutMarks(passage.Text))
	}
	return texts
}

// withoutMarks turns brackets, quotes, pictures and what joins the parts of a name or a path into spaces. Each would be
// a token that counts as much as a word, and make texts alike that share only their notation.
func withoutMarks(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.Is(unicode.So, r) || strings.ContainsRune(`_/\{}()[]<>"“”•`, r)
	})
	return cmp.Or(strings.Join(words, " "), text)
}

// key is the same for turns with the same outline, so that a copy or a rebuilt catalog costs no embedding.
func (o Outline) key() int64 {
	return int64(xxhash.Sum64String(strings.Join(o.texts(), "\n"))) //nolint:gosec // any 64 bits will do
}

// ends keeps at most so many items: two thirds from the start, which says what is wanted, and the rest from the end, which sums up.
func ends(items []string, most int) []string {
	if len(items) <= most {
		return items
	}
	last := most / 3
	return append(items[:most-last:most-last], items[len(items)-last:]...)
}

// evenly keeps at most so many items, which is two or more: the first, the last and others at equal steps.
// It suits an answer, whose start the opening already has.
func evenly(items []string, most int) []string {
	if len(items) <= most {
		return items
	}
	kept := make([]string, most)
	for i := range kept {
		kept[i] = items[(i*(len(items)-1)+(most-1)/2)/(most-1)]
	}
	return kept
}

func firstRunes(text string, count int) string {
	for at := range text {
		if count--; count < 0 {
			return text[:at]
		}
	}
	return text
}

// shortened leaves out the middle of a long text, and colour codes.
func shortened(text string) string {
	if len(text) > 2*endBytes {
		text = text[:endBytes] + "\n" + text[len(text)-endBytes:]
	}
	return chat.StripEscapes(strings.ToValidUTF8(text, ""))
}

func withoutCode(text string) string {
	var prose strings.Builder
	for i, piece := range chat.SplitAtFences(text) {
		if i%2 == 0 {
			prose.WriteString(piece + "\n")
		}
	}
	return prose.String()
}

// split returns a text as passages of whole sentences, where these are short enough.
func split(text string) (passages []string) {
	length := 0
	for line := range strings.Lines(shortened(text)) {
		for _, sentence := range sentences(plain(line)) {
			runes := utf8.RuneCountInString(sentence)
			if length += runes; len(passages) > 0 && length <= passageRunes {
				passages[len(passages)-1] += " " + sentence
			} else {
				passages, length = append(passages, sentence), runes
			}
		}
	}
	return passages
}

// sentences cuts a line after each sentence, and within one that is much longer than a passage.
func sentences(line string) (found []string) {
	start, runes, space, last := 0, 0, 0, ' '
	for at, r := range line {
		end := 0
		switch runes++; {
		case r == ' ' && strings.ContainsRune(".!?", last), strings.ContainsRune("。！？", last):
			end = at
		case runes > passageRunes*4/3 && space > start:
			end = space
		case runes > passageRunes*4/3:
			end = at
		case r == ' ' && runes <= passageRunes:
			space = at
		}
		if end > start {
			found = append(found, strings.TrimSpace(line[start:end]))
			start, runes = end, utf8.RuneCountInString(line[end:at])
		}
		last = r
	}
	if rest := strings.TrimSpace(line[start:]); rest != "" {
		found = append(found, rest)
	}
	return found
}

// plain takes Markdown's marks and the targets of its links from a line. One with no letter or digit becomes empty.
func plain(line string) string {
	if !strings.ContainsFunc(line, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		return ""
	}
	var text strings.Builder
	for line = strings.TrimLeft(line, " \t#>*+-"); ; {
		before, target, isLink := strings.Cut(line, "](")
		open := strings.LastIndexByte(before, '[')
		_, after, closed := strings.Cut(target, ")")
		if !isLink || !closed || open < 0 {
			break
		}
		text.WriteString(before[:open] + before[open+1:])
		line = after
	}
	text.WriteString(line)
	return chat.CollapseSpace(strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(text.String(), "**", ""), "`", ""), "|", " "))
}

// leastErrorWords keeps out a line such as "Error: exit 1", which any two turns may share.
const leastErrorWords = 4

// errorLine returns the first line of a text that reports an error as programs do.
func errorLine(text string) string {
	for line := range strings.Lines(shortened(text)) {
		line = firstRunes(strings.TrimSpace(line), 2*passageRunes)
		lower := strings.ToLower(line)
		for _, sign := range []string{"error: ", "error[", "error ts", "error cs", "exception: ", "panic: ", "fatal: ", "npm err! "} {
			// Source code that handles errors ends its lines as no message does.
			if strings.Contains(lower, sign) && len(strings.Fields(line)) >= leastErrorWords &&
				!strings.ContainsAny(line[len(line)-1:], ";,{(") {
				return chat.CollapseSpace(line)
			}
		}
	}
	return ""
}

package private

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/lazyregexp"
)

// A shorter text is too likely a common word for its repeats to be copies.
const (
	minRepeat          = 8
	minRepeatWithDigit = 4
)

// These bound the work on each string. A copy follows its prompt closely.
const (
	maxSecrets   = 128
	maxLines     = 512
	maxFileLines = 2048
)

// secret is one spelling of a text that a prompt hid.
type secret struct {
	text string
	// isName marks a file or symbol that the text refers to.
	isName bool
	// isLine marks one line of a longer text.
	isLine bool
	// inFile marks a line that a file hid, not a prompt.
	inFile bool
}

// secrets lists the latest ones, oldest first.
type secrets []secret

var referenceName = lazyregexp.New(`#\w+:([^\s:]+)`)

func (s *secrets) learn(prompt string) {
	for _, span := range textTags.spans([]byte(prompt), true) {
		text := strings.TrimSpace(prompt[span.textStart:span.textEnd])
		s.addSpellings(secret{text: text})
		if span.textStart-span.start > len("<private>") {
			// Such a tag marks nothing outside a prompt, so its copy has to be known.
			s.addSpellings(secret{text: prompt[span.start:span.end]})
		}
		for _, name := range referenceName.FindAllStringSubmatch(text, maxSecrets/4) {
			s.add(secret{text: name[1], isName: true})
		}
		s.learnLines(text)
	}
}

// learnLines notes the parts of a text that line breaks and inner tags divide it into.
func (s *secrets) learnLines(text string) {
	learnt := 0
	for line := range strings.Lines(textTags.tag.ReplaceAllLiteralString(text, "\n")) {
		next := secret{text: strings.TrimSpace(line), isLine: true}
		if next.text != text && next.distinctive() && strings.ContainsFunc(next.text, isWordRune) {
			s.addSpellings(next)
			if learnt++; learnt == maxLines/2 {
				return
			}
		}
	}
}

// learnFromFile notes the lines of a text that is private in a file.
func (s *secrets) learnFromFile(text string) {
	var lines secrets
	lines.learnLines(text + "\n")
	for _, next := range lines {
		if next.inFile = true; !strings.Contains(next.text, Placeholder) {
			s.add(next)
		}
	}
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// addSpellings also adds its spelling in a string that holds JSON, such as a tool's arguments.
func (s *secrets) addSpellings(next secret) {
	s.add(next)
	quoted, _ := jsontext.AppendQuote(nil, next.text) // the only error is invalid UTF-8, which is replaced
	next.text = string(quoted[1 : len(quoted)-1])
	s.add(next)
}

// add makes room among the secrets of the same sort, so that lines push out no whole text.
func (s *secrets) add(next secret) {
	if next.text == "" || slices.Contains(*s, next) {
		return
	}
	room := maxSecrets
	if next.isLine {
		room = maxLines
	}
	if next.inFile {
		room = maxFileLines
	}
	alike := func(known secret) bool { return known.isLine == next.isLine && known.inFile == next.inFile }
	for _, known := range *s {
		if alike(known) {
			room--
		}
	}
	if room <= 0 {
		oldest := slices.IndexFunc(*s, alike)
		*s = slices.Concat((*s)[:oldest], (*s)[oldest+1:])
	}
	*s = append(*s, next)
}

// remove replaces the repeats of the secrets in text, and those of their names if asked.
func (s secrets) remove(text string, names bool) string {
	if len(s) == 0 {
		return text
	}
	found := s.find(text, names)
	if strings.ContainsAny(text, "%&") {
		found = append(found, s.findEscaped(text, names, false)...)
	}
	if strings.Contains(text, "+") {
		found = append(found, s.findEscaped(text, names, true)...)
	}
	return replace(text, found)
}

// repeat is where a text has a secret.
type repeat struct{ start, end int }

func (s secrets) find(text string, names bool) []repeat {
	found := s.findCutShort(text)
	for _, known := range s {
		if (known.isName && names) || (!known.isName && known.distinctive()) {
			found = append(found, findWords(text, known.text)...)
		}
	}
	return found
}

// replace puts one placeholder for repeats that overlap.
func replace(text string, found []repeat) string {
	if len(found) == 0 {
		return text
	}
	slices.SortFunc(found, func(a, b repeat) int { return a.start - b.start })
	var clean strings.Builder
	copied := 0
	for _, next := range found {
		if next.start >= copied {
			clean.WriteString(text[copied:next.start] + Placeholder)
		}
		copied = max(copied, next.end)
	}
	return clean.String() + text[copied:]
}

func (s secret) distinctive() bool {
	return len(s.text) >= minRepeat || (len(s.text) >= minRepeatWithDigit && strings.ContainsFunc(s.text, unicode.IsDigit))
}

// findCutShort finds each opening tag that a secret, or the start of one, follows.
func (s secrets) findCutShort(text string) (found []repeat) {
	if !strings.Contains(text, "<") || !mayHoldTag([]byte(text)) {
		return nil
	}
	for _, next := range textTags.find([]byte(text)) {
		rest := strings.TrimLeftFunc(text[next.end:], unicode.IsSpace)
		if size := s.longestStart(rest); size > 0 && !next.closes {
			found = append(found, repeat{next.start, len(text) - len(rest) + size})
		}
	}
	return found
}

func (s secrets) longestStart(text string) (longest int) {
	for _, known := range s {
		size := 0
		for size < min(len(text), len(known.text)) && text[size] == known.text[size] {
			size++
		}
		for size > 0 && size < len(text) && !utf8.RuneStart(text[size]) {
			size--
		}
		if !known.isName && size >= min(minRepeat, len(known.text), len(text)) {
			longest = max(longest, size)
		}
	}
	return longest
}

// findWords finds words where they are not part of a longer word or number.
func findWords(text, words string) (found []repeat) {
	for at := 0; ; {
		next := strings.Index(text[at:], words)
		if next < 0 {
			return found
		}
		start, end := at+next, at+next+len(words)
		afterEscape := start > 1 && text[start-2] == '\\'
		if (afterEscape || !inWord(text, start)) && !inWord(text, end) {
			found = append(found, repeat{start, end})
		}
		at = end
	}
}

// inWord reports whether an offset lies between two ASCII letters or digits. Other scripts may have no spaces.
func inWord(text string, at int) bool {
	return at > 0 && at < len(text) && isAlphanumeric(text[at-1]) && isAlphanumeric(text[at])
}

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

package private

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// A shorter text is too likely a common word for its repeats to be copies.
const (
	minRepeat          = 8
	minRepeatWithDigit = 4
)

// maxSecrets bounds the work on each string. A copy follows its prompt closely.
const maxSecrets = 128

// secret is one spelling of a text that a prompt hid.
type secret struct {
	text string
	// isName marks a file or symbol that the text refers to.
	isName bool
}

// secrets lists the latest ones, oldest first.
type secrets []secret

var (
	hiddenText    = regexp.MustCompile(`(?is)<private>(.*?)(?:</private>|$)`)
	plainOpening  = regexp.MustCompile(`(?i)<private>\s*`)
	referenceName = regexp.MustCompile(`#\w+:([^\s:]+)`)
)

func (s *secrets) learn(prompt string) {
	for _, match := range hiddenText.FindAllStringSubmatch(prompt, -1) {
		text := strings.TrimSpace(match[1])
		s.add(secret{text: text})
		// This is its spelling in a string that holds JSON, such as a tool's arguments.
		quoted, _ := jsontext.AppendQuote(nil, text) // the only error is invalid UTF-8, which is replaced
		s.add(secret{text: string(quoted[1 : len(quoted)-1])})
		for _, name := range referenceName.FindAllStringSubmatch(text, maxSecrets/4) {
			s.add(secret{text: name[1], isName: true})
		}
	}
}

func (s *secrets) add(next secret) {
	if next.text != "" && !slices.Contains(*s, next) {
		*s = append((*s)[max(0, len(*s)+1-maxSecrets):], next)
	}
}

// remove replaces the repeats of the secrets in text, and those of their names if asked.
func (s secrets) remove(text string, names bool) string {
	text = s.removeCutShort(text)
	for _, known := range s {
		if (known.isName && names) || (!known.isName && known.distinctive()) {
			text = replaceWords(text, known.text)
		}
	}
	return text
}

func (s secret) distinctive() bool {
	return len(s.text) >= minRepeat || (len(s.text) >= minRepeatWithDigit && strings.ContainsFunc(s.text, unicode.IsDigit))
}

// removeCutShort replaces each unclosed tag that a secret, or the start of one, follows.
func (s secrets) removeCutShort(text string) string {
	if !strings.Contains(text, "<") {
		return text
	}
	var clean strings.Builder
	copied := 0
	for _, tag := range plainOpening.FindAllStringIndex(text, -1) {
		if size := s.longestStart(text[tag[1]:]); size > 0 && tag[0] >= copied {
			clean.WriteString(text[copied:tag[0]] + Placeholder)
			copied = tag[1] + size
		}
	}
	return clean.String() + text[copied:]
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

// replaceWords replaces words where they are not part of a longer word or number.
func replaceWords(text, words string) string {
	var clean strings.Builder
	copied := 0
	for at := 0; ; {
		next := strings.Index(text[at:], words)
		if next < 0 {
			break
		}
		start, end := at+next, at+next+len(words)
		afterEscape := start > 1 && text[start-2] == '\\'
		if (afterEscape || !inWord(text, start)) && !inWord(text, end) {
			clean.WriteString(text[copied:start] + Placeholder)
			copied = end
		}
		at = end
	}
	if copied == 0 {
		return text
	}
	return clean.String() + text[copied:]
}

// inWord reports whether an offset lies between two ASCII letters or digits. Other scripts may have no spaces.
func inWord(text string, at int) bool {
	return at > 0 && at < len(text) && isAlphanumeric(text[at-1]) && isAlphanumeric(text[at])
}

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

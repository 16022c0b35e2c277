// Package private removes what the user wrapped in <private>…</private>.
package private

import (
	"bytes"
	"regexp"
	"strings"
)

// Placeholder stands where private text was.
const Placeholder = "[REDACTED]"

var (
	closedText   = regexp.MustCompile(`(?is)<private>.*?</private>`)
	unclosedText = regexp.MustCompile(`(?is)<private>.*`)
)

// Text redacts text that the user did not type, in which an unclosed tag is only a word.
func Text(text string) string {
	if !strings.Contains(text, "<") {
		return text
	}
	return closedText.ReplaceAllLiteralString(text, Placeholder)
}

// Typed redacts what the user typed, or the start of it. An unclosed tag hides the rest.
func Typed(text string) string {
	return unclosedText.ReplaceAllLiteralString(Text(text), Placeholder)
}

// In JSON the tags' punctuation may be escaped, and more than once in a string
// that itself holds JSON.
const (
	lessThan    = `(?:<|\\+u003c)`
	greaterThan = `(?:>|\\+u003e)`
)

var (
	openingTag = regexp.MustCompile(`(?i)` + lessThan + `private` + greaterThan)
	closingTag = regexp.MustCompile(`(?i)` + lessThan + `(?:\\*/|\\+u002f)private` + greaterThan)
)

// removeSpans replaces the private spans of a JSON string's content, as it is spelt.
// Open means that it hid the rest for want of a closing tag.
func removeSpans(text []byte, hideUnclosed bool) (out []byte, open bool) {
	for mayHoldTag(text) {
		opening := openingTag.FindIndex(text)
		if opening == nil {
			break
		}
		closing := closingTag.FindIndex(text[opening[1]:])
		if closing == nil && !hideUnclosed {
			break
		}
		out = append(append(out, text[:opening[0]+literalBackslashes(text[opening[0]:])]...), Placeholder...)
		if closing == nil {
			return append(out, lineEnd(text)...), true
		}
		text = text[opening[1]+closing[1]:]
	}
	if out == nil {
		return text, false
	}
	return append(out, text...), false
}

func lineEnd(text []byte) []byte { return text[len(bytes.TrimRight(text, "\r\n")):] }

// literalBackslashes counts the backslashes at the start of a tag that belong to
// the text before it: all but the last of an odd run.
func literalBackslashes(tag []byte) int {
	if run := len(tag) - len(bytes.TrimLeft(tag, `\`)); run%2 == 1 {
		return run - 1
	}
	return 0
}

// mayHoldTag is a quick test that spares nearly every line the regular expressions.
func mayHoldTag(text []byte) bool {
	const name = "private"
	for _, opener := range []string{"<", `u003c`, `u003C`} {
		for rest, found := text, true; found; {
			_, rest, found = bytes.Cut(rest, []byte(opener))
			if len(rest) > len(name) && bytes.EqualFold(rest[:len(name)], []byte(name)) {
				return true
			}
		}
	}
	return false
}

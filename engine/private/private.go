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

// Text redacts plain text. An unclosed tag hides nothing.
func Text(text string) string {
	if !strings.Contains(text, "<") {
		return text
	}
	return closedText.ReplaceAllLiteralString(text, Placeholder)
}

// Title redacts text that may have been cut short, so an unclosed tag hides the rest.
func Title(text string) string {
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

	cutShortKeys = `"(?:inputText|inputValue|customTitle|computedTitle|title|generatedTitle|session_title)"`
	// cutShortKey matches the key of a draft or title.
	cutShortKey = regexp.MustCompile(`^` + cutShortKeys + `$`)
	// cutShortPath matches a log entry that sets a draft or title.
	cutShortPath = regexp.MustCompile(`"k"\s*:\s*\[[^\[\]]*` + cutShortKeys + `\s*\]`)
)

// JSONLine redacts the strings on one line of JSON, and changes no other byte.
// A match never spans two strings. An unclosed tag hides the rest of a draft, a
// title or a string that the line breaks off in. The line need not be valid.
func JSONLine(line []byte) (redacted []byte, changed bool) {
	if !mayHoldTag(line) {
		return line, false
	}
	setsCutShort := cutShortPath.Match(line)
	redacted = make([]byte, 0, len(line))
	var previous []byte
	for rest := line; ; {
		start := bytes.IndexByte(rest, '"')
		if start < 0 {
			// Text outside any string is damage, but may be what is left of a prompt.
			redacted = appendRedacted(redacted, rest, true)
			return redacted, !bytes.Equal(redacted, line)
		}
		redacted = append(appendRedacted(redacted, rest[:start], true), '"')
		size, closed := stringSize(rest[start+1:])
		content := rest[start+1 : start+1+size]
		if mayHoldTag(content) {
			isValue := bytes.Equal(bytes.TrimSpace(rest[:start]), []byte(":"))
			cutShort := isValue && (cutShortKey.Match(previous) || (setsCutShort && string(previous) == `"v"`))
			redacted = appendRedacted(redacted, content, cutShort || !closed)
		} else {
			redacted = append(redacted, content...)
		}
		end := start + 1 + size
		if closed {
			redacted = append(redacted, '"')
			end++
		}
		previous, rest = rest[start:end], rest[end:]
	}
}

// stringSize measures a string's content, up to its closing quote if it has one.
func stringSize(text []byte) (size int, closed bool) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i, true
		}
	}
	return len(text), false
}

func appendRedacted(out, text []byte, hideUnclosed bool) []byte {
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
			return append(out, text[len(bytes.TrimRight(text, "\r\n")):]...)
		}
		text = text[opening[1]+closing[1]:]
	}
	return append(out, text...)
}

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

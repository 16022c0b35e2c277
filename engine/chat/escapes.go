package chat

import (
	"strings"
	"unicode"

	"cce/engine/lazyregexp"
)

// Escape matches a terminal's control sequence: a CSI, such as a colour, or an OSC.
var Escape = lazyregexp.New(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[()][0-~]|[0-~]?)`)

// StripEscapes removes the control sequences from a terminal's output.
func StripEscapes(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return Escape.ReplaceAllLiteralString(text, "")
}

// Printable returns text without anything that a terminal would act on, but for line ends and tabs.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, StripEscapes(text))
}

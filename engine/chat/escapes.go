package chat

import (
	"regexp"
	"strings"
)

// Escape matches a terminal's control sequence: a CSI, such as a colour, or an OSC.
var Escape = regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[()][0-~]|[0-~]?)`)

// StripEscapes removes the control sequences from a terminal's output.
func StripEscapes(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return Escape.ReplaceAllLiteralString(text, "")
}

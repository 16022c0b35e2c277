// Package private removes what the user wrapped in <private>…</private>.
package private

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
)

// Placeholder stands where private text was.
const Placeholder = "[REDACTED]"

// Text redacts text that the user did not type, in which an unclosed tag is only a word.
func Text(text string) string { return redactText(textTags, text, false) }

// Output redacts a tool's output, in which a tag with attributes is XML.
func Output(text string) string { return redactText(bareTags, text, false) }

// Typed redacts what the user typed, or the start of it. An unclosed tag hides the rest.
func Typed(text string) string { return redactText(textTags, text, true) }

func redactText(tags spelling, text string, hideUnclosed bool) string {
	var clean []byte
	copied := 0
	for _, next := range tags.spans([]byte(text), hideUnclosed) {
		clean, copied = append(append(clean, text[copied:next.start]...), Placeholder...), next.end
	}
	return string(clean) + text[copied:]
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
	opens, _ := mayHoldTags(text)
	return opens
}

// mayHoldTags also tells of a plain closing tag in a text that has no opening one.
func mayHoldTags(text []byte) (opens, closes bool) {
	const name = "private"
	// One of the name's four runs of four letters starts at a multiple of four. The low bits of its first letter tell which.
	const priv, riva, ivat, vate = 0x76697270, 0x61766972, 0x74617669, 0x65746176
	runs := [8]uint32{priv & 7: priv, riva & 7: riva, ivat & 7: ivat, vate & 7: vate}
	for rest := text; len(rest) >= 4; rest = rest[4:] {
		run := binary.LittleEndian.Uint32(rest) | 0x20202020
		if run != runs[run&7] {
			continue
		}
		start := len(text) - len(rest) - strings.IndexByte(name, byte(run&0xff))
		if start < 0 || len(text)-start <= len(name) || !bytes.EqualFold(text[start:start+len(name)], []byte(name)) {
			continue
		}
		before, slashed := bytes.CutSuffix(text[:start], []byte("/"))
		if slices.ContainsFunc(openers, func(opener string) bool { return bytes.HasSuffix(before, []byte(opener)) }) {
			if !slashed {
				return true, false
			}
			closes = true
		}
	}
	return false, closes
}

// openers are how the spellings of "<" end.
var openers = []string{"<", "3c", "3C", "lt;"}

// Untouched reports that some whole lines have no tag in any spelling. A Redactor changes nothing in a file that has none.
func Untouched(lines []byte) bool {
	opens, closes := mayHoldTags(lines)
	return !opens && !closes && !mayHoldEncodedTag(lines)
}

package chat

import (
	"slices"
	"strings"

	"cce/engine/lazyregexp"
)

// Tag is a name on a turn, with the words that it was written beside.
type Tag struct {
	Name string `json:"name"`
	Text string `json:"text,omitempty"`
}

// tagPattern takes in the stars before a mark, which tell italics from bold.
var tagPattern = lazyregexp.New(`(?i)(\\?\*+)tag:([^*\n]*)\*`)

const tagTextRunes = 200

// TagName returns name as tags are kept: trimmed and in lower case.
func TagName(name string) string { return strings.ToLower(CollapseSpace(name)) }

// WrittenTags returns the `*tag: name*` marks of the prompt and the answer,
// once each, leaving out those inside code. The source's own tags come first.
func (t Turn) WrittenTags() []Tag {
	tags := slices.Clone(t.Given)
	for _, text := range []string{t.Prompt, t.Answer} {
		if !mayHoldTag(text) {
			continue
		}
		before := ""
		walkProse(text, func(_ int, line string) {
			marks := tagMarks(line)
			if words := strings.Trim(withoutMarks(line, marks), " \t\r\n-*>#"); words != "" {
				before = words
			}
			for _, mark := range marks {
				if !slices.ContainsFunc(tags, func(tag Tag) bool { return tag.Name == mark.name }) {
					tags = append(tags, Tag{mark.name, Excerpt(before, tagTextRunes)})
				}
			}
		})
	}
	return slices.DeleteFunc(tags, func(tag Tag) bool { return slices.Contains(t.Removed, tag.Name) })
}

// WithoutTags returns text without the marks that make tags.
func WithoutTags(text string) string {
	if !mayHoldTag(text) {
		return text
	}
	var marks []tagMark
	walkProse(text, func(start int, line string) {
		for _, mark := range tagMarks(line) {
			marks = append(marks, tagMark{start + mark.start, start + mark.end, mark.name})
		}
	})
	return withoutMarks(text, marks)
}

// tagMark is where a text has `*tag: name*`.
type tagMark struct {
	start, end int
	name       string
}

// tagMarks finds the marks of one line. A mark is in italics, though it may lie within
// bold text. `**tag: latest**`, a label such as `*tag:*` and an escaped star are plain Markdown.
func tagMarks(line string) (marks []tagMark) {
	for _, match := range tagPattern.FindAllStringSubmatchIndex(blankCodeSpans(line), -1) {
		opening, rest := line[match[2]:match[3]], line[match[1]:]
		italic := opening == "*" || (opening == "***" && !strings.HasPrefix(rest, "*"))
		if name := TagName(line[match[4]:match[5]]); italic && name != "" {
			marks = append(marks, tagMark{match[3] - 1, match[1], name})
		}
	}
	return marks
}

func withoutMarks(text string, marks []tagMark) string {
	var kept strings.Builder
	at := 0
	for _, mark := range marks {
		kept.WriteString(text[at:mark.start])
		at = mark.end
	}
	return kept.String() + text[at:]
}

func mayHoldTag(text string) bool {
	for piece := range strings.SplitSeq(text, "*") {
		if len(piece) >= 4 && strings.EqualFold(piece[:4], "tag:") {
			return true
		}
	}
	return false
}

package chat

import (
	"regexp"
	"slices"
	"strings"
)

// Tag is a name on a turn, with the words that it was written beside.
type Tag struct {
	Name string `json:"name"`
	Text string `json:"text,omitempty"`
}

var tagPattern = regexp.MustCompile(`(?i)\*tag:([^*\n]*)\*`)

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
		walkProse(text, func(line string) {
			if words := strings.Trim(WithoutTags(line), " \t\r\n-*>#"); words != "" {
				before = words
			}
			for _, match := range tagPattern.FindAllStringSubmatchIndex(blankCodeSpans(line), -1) {
				name := TagName(line[match[2]:match[3]])
				if name != "" && !slices.ContainsFunc(tags, func(tag Tag) bool { return tag.Name == name }) {
					tags = append(tags, Tag{name, Excerpt(before, tagTextRunes)})
				}
			}
		})
	}
	return tags
}

// WithoutTags returns text with its tag marks removed.
func WithoutTags(text string) string {
	if !mayHoldTag(text) {
		return text
	}
	return tagPattern.ReplaceAllString(text, "")
}

func mayHoldTag(text string) bool {
	for piece := range strings.SplitSeq(text, "*") {
		if len(piece) >= 4 && strings.EqualFold(piece[:4], "tag:") {
			return true
		}
	}
	return false
}

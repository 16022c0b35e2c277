package chat

import (
	"iter"
	"regexp"
	"slices"
	"strings"
)

// Tag is a name on a turn, with the words that it was written beside.
type Tag struct {
	Name string `json:"name"`
	Text string `json:"text,omitempty"`
}

var (
	tagPattern      = regexp.MustCompile(`(?i)\*tag:([^*\n]*)\*`)
	listItemPattern = regexp.MustCompile(`^\s*([-*+]|\d+[.)])\s`)
)

const tagTextRunes = 200

// TagName returns name as tags are kept: trimmed and in lower case.
func TagName(name string) string { return strings.ToLower(CollapseSpace(name)) }

// WrittenTags returns the `*tag: name*` marks of the prompt and the answer,
// once each, leaving out those inside code.
func (t Turn) WrittenTags() []Tag {
	var tags []Tag
	for _, text := range []string{t.Prompt, t.Answer} {
		if !mayHoldTag(text) {
			continue
		}
		before := ""
		for line := range proseLines(text) {
			if words := strings.Trim(WithoutTags(line), " \t\r\n-*>#"); words != "" {
				before = words
			}
			for _, match := range tagPattern.FindAllStringSubmatchIndex(blankCodeSpans(line), -1) {
				name := TagName(line[match[2]:match[3]])
				if name != "" && !slices.ContainsFunc(tags, func(tag Tag) bool { return tag.Name == name }) {
					tags = append(tags, Tag{name, Excerpt(before, tagTextRunes)})
				}
			}
		}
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

// proseLines yields the lines of Markdown that lie outside code blocks.
func proseLines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		fence, inList, codeMayStart := "", false, true
		for line := range strings.Lines(text) {
			content := strings.TrimSpace(strings.TrimLeft(line, " \t>"))
			indented := strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t")
			switch marker := fenceOf(strings.TrimSpace(listItemPattern.ReplaceAllString(content, ""))); {
			case fence != "":
				if marker == content && strings.HasPrefix(marker, fence) {
					fence = ""
				}
			case content == "":
				codeMayStart = true
			case indented && codeMayStart && !inList:
			case marker != "":
				fence = marker
			default:
				codeMayStart = false
				inList = listItemPattern.MatchString(line) || (inList && (line[0] == ' ' || line[0] == '\t'))
				if !yield(line) {
					return
				}
			}
		}
	}
}

// fenceOf returns the code fence that line starts with, if any.
func fenceOf(line string) string {
	for _, mark := range []string{"`", "~"} {
		info := strings.TrimLeft(line, mark)
		if size := len(line) - len(info); size >= 3 && !strings.Contains(info, "`") {
			return line[:size]
		}
	}
	return ""
}

var tickRunPattern = regexp.MustCompile("`+")

// blankCodeSpans overwrites inline code with spaces, keeping every offset.
func blankCodeSpans(line string) string {
	runs := tickRunPattern.FindAllStringIndex(line, -1)
	closer, nextOfSize := make([]int, len(runs)), map[int]int{}
	for i, run := range slices.Backward(runs) {
		closer[i], nextOfSize[run[1]-run[0]] = nextOfSize[run[1]-run[0]], i
	}
	blanked := []byte(line)
	for i := 0; i < len(runs); i++ {
		if end := closer[i]; end > 0 {
			copy(blanked[runs[i][0]:], strings.Repeat(" ", runs[end][1]-runs[i][0]))
			i = end
		}
	}
	return string(blanked)
}

package chat

import (
	"slices"
	"strings"

	"cce/engine/lazyregexp"
)

// CodeSpan returns text as Markdown inline code, whatever backticks it holds.
func CodeSpan(text string) string {
	if text = strings.Join(strings.Fields(text), " "); text == "" {
		return ""
	}
	ticks := strings.Repeat("`", longestTicks(text)+1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// CodeBlock returns text as a Markdown fenced block that it cannot close.
func CodeBlock(language, text string) string {
	fence := strings.Repeat("`", max(3, longestTicks(text)+1))
	return fence + language + "\n" + strings.TrimRight(text, "\r\n") + "\n" + fence
}

func longestTicks(text string) (longest int) {
	run := 0
	for i := range len(text) {
		if text[i] != '`' {
			run = 0
			continue
		}
		run++
		longest = max(longest, run)
	}
	return longest
}

// OpenFence returns the fence of the code block that Markdown breaks off in, if any.
func OpenFence(text string) string {
	if !strings.Contains(text, "```") && !strings.Contains(text, "~~~") {
		return ""
	}
	return walkProse(text, func(int, string) {})
}

var listItemPattern = lazyregexp.New(`^\s*([-*+]|\d+[.)])\s`)

// walkProse visits the lines of Markdown that lie outside code blocks, each with its
// offset. It returns the fence that is still open at the end.
func walkProse(text string, visit func(start int, line string)) (fence string) {
	inList, codeMayStart, end := false, true, 0
	for line := range strings.Lines(text) {
		end += len(line)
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
			visit(end-len(line), line)
		}
	}
	return fence
}

// Prose returns the lines of Markdown that lie outside code blocks.
func Prose(text string) (lines []string) {
	walkProse(text, func(_ int, line string) { lines = append(lines, line) })
	return lines
}

// SplitAtFences parts a text into what lies outside its fenced code blocks, at the even places, and those blocks.
func SplitAtFences(text string) (pieces []string) {
	fence, from, at := "", 0, 0
	for line := range strings.Lines(text) {
		content := strings.TrimSpace(line)
		switch marker := fenceOf(content); {
		case fence == "" && marker != "":
			pieces, fence, from = append(pieces, text[from:at]), marker, at+strings.Index(line, marker)
		case fence != "" && marker == content && strings.HasPrefix(marker, fence):
			pieces, fence, from = append(pieces, text[from:at]+marker), "", at+len(line)
		}
		at += len(line)
	}
	return append(pieces, text[from:])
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

var tickRunPattern = lazyregexp.New("`+")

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

package diff

import (
	"slices"
	"strings"
	"unicode/utf16"

	"cce/engine/chat"
)

const (
	// unknown stands for text that no edit has shown.
	unknown = "\x00"
	// maxLines keeps a damaged range from asking for all the memory.
	maxLines = 1 << 20
)

// Replay works out a file from its edits alone, which come oldest first. What they
// do not show is left out, so a line is empty or partial where it is not known.
func Replay(edits []chat.Part) (lines []string) {
	for _, edit := range edits {
		switch {
		case edit.Kind == chat.KindDelete:
			lines = nil
		case edit.Kind == chat.KindCreate && edit.Text != "":
			lines = splitLines(edit.Text)
		case len(edit.Ranges) > 0:
			for _, at := range edit.Ranges {
				lines = replaceRange(lines, at, edit.Text)
			}
		case edit.HasOldText() && lines != nil:
			lines = replaceTexts(lines, edit.Changes)
		}
	}
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(line, unknown, "")
	}
	return lines
}

func splitLines(text string) []string {
	return strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
}

func replaceRange(lines []string, at chat.EditRange, text string) []string {
	if at.Line < 1 || at.Line > maxLines || at.From < 0 || at.From > at.To || at.To > len(text) {
		return lines
	}
	for len(lines) < at.Line {
		lines = append(lines, unknown)
	}
	last := max(at.Line, at.EndLine)
	head, _ := cutAtColumn(lines[at.Line-1], at.Column)
	tail := unknown
	if last <= len(lines) {
		_, tail = cutAtColumn(lines[last-1], at.EndColumn)
	}
	return slices.Replace(lines, at.Line-1, min(last, len(lines)), splitLines(head+text[at.From:at.To]+tail)...)
}

// cutAtColumn cuts where unknown text starts, if the column lies past that.
func cutAtColumn(line string, column int) (before, after string) {
	units := 1
	for i, r := range line {
		if units >= column {
			return line[:i], line[i:]
		}
		if string(r) == unknown {
			return line[:i+1], line[i:]
		}
		units += utf16.RuneLen(r)
	}
	return line, ""
}

func replaceTexts(lines []string, changes []chat.Change) []string {
	text := strings.Join(lines, "\n")
	for _, change := range changes {
		if change.Old != "" {
			text = strings.Replace(text, strings.ReplaceAll(change.Old, "\r\n", "\n"), change.New, 1)
		}
	}
	return splitLines(text)
}

// Package diff shows an edit as the lines that it kept, removed and added.
package diff

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"cce/engine/chat"
)

// Op is what an edit did with a line.
type Op byte

// The ops, as a unified diff spells them. Gap stands for lines that are left out.
const (
	Kept    Op = ' '
	Removed Op = '-'
	Added   Op = '+'
	Gap     Op = '@'
)

// Line is one line of a diff, without its line break.
type Line struct {
	Op   Op
	Text string
}

const contextLines = 3

var ops = map[udiff.OpKind]Op{udiff.Equal: Kept, udiff.Delete: Removed, udiff.Insert: Added}

// Of returns the lines of an edit. Where the old text is unknown, all are added.
func Of(edit chat.Part) []Line {
	var lines []Line
	for _, change := range changesOf(edit) {
		for _, hunk := range hunksOf(wholeLines(change.Old), wholeLines(change.New)) {
			if len(lines) > 0 {
				lines = append(lines, Line{Op: Gap})
			}
			lines = append(lines, hunk...)
		}
	}
	return lines
}

func changesOf(edit chat.Part) []chat.Change {
	if len(edit.Changes) == 0 {
		return []chat.Change{{New: edit.Text}}
	}
	return edit.Changes
}

// Sizes counts the added and the removed lines of Of, without making them.
func Sizes(edit chat.Part) (added, removed int) {
	for _, change := range changesOf(edit) {
		before, after := wholeLines(change.Old), wholeLines(change.New)
		edits := []udiff.Edit{{End: len(before), New: after}}
		if before != "" && after != "" {
			edits = udiff.Lines(before, after)
		}
		for _, e := range edits {
			added, removed = added+strings.Count(e.New, "\n"), removed+strings.Count(before[e.Start:e.End], "\n")
		}
	}
	return added, removed
}

func hunksOf(before, after string) (hunks [][]Line) {
	if before != "" && after != "" {
		if unified, err := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), contextLines); err == nil {
			for _, hunk := range unified.Hunks {
				lines := make([]Line, len(hunk.Lines))
				for i, line := range hunk.Lines {
					lines[i] = Line{ops[line.Kind], strings.TrimSuffix(line.Content, "\n")}
				}
				hunks = append(hunks, lines)
			}
			return hunks
		}
	}
	if lines := slices.Concat(all(Removed, before), all(Added, after)); len(lines) > 0 {
		hunks = append(hunks, lines)
	}
	return hunks
}

func all(op Op, text string) (lines []Line) {
	for line := range strings.Lines(text) {
		lines = append(lines, Line{op, strings.TrimSuffix(line, "\n")})
	}
	return lines
}

func wholeLines(text string) string {
	if text = strings.ReplaceAll(text, "\r\n", "\n"); text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text
}

// Count returns how many of lines have op.
func Count(lines []Line, op Op) (count int) {
	for _, line := range lines {
		if line.Op == op {
			count++
		}
	}
	return count
}

// Text returns lines as in a unified diff.
func Text(lines []Line) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteByte(byte(line.Op))
		if line.Op == Gap {
			text.WriteByte(byte(Gap))
		}
		text.WriteString(line.Text + "\n")
	}
	return text.String()
}

package markdown

import "strings"

// Past these limits a text is shown plain, since some Markdown takes time that
// grows with the square of its length or of its nesting.
const (
	maxBytes     = 512 << 10
	maxLineBytes = 32 << 10
	// maxMarks is how many marks of emphasis, links and quotation one paragraph may have.
	// Several paragraphs share it, each by the square of its own count.
	maxMarks = 8000
	// maxCells bounds tables, whose short rows are filled up to the widest.
	maxCells = 200_000
)

func tooLarge(text string) bool {
	if len(text) > maxBytes {
		return true
	}
	var earlier, paragraph struct{ work, cells int }
	marks, rows, columns := 0, 0, 0
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" {
			earlier.work, earlier.cells = earlier.work+paragraph.work, earlier.cells+paragraph.cells
			marks, rows, columns = 0, 0, 0
		}
		for _, mark := range []string{"*", "_", "[", ">", "- "} {
			marks += strings.Count(line, mark)
		}
		rows, columns = rows+1, max(columns, strings.Count(line, "|"))
		paragraph.work, paragraph.cells = marks*marks, rows*columns
		if len(line) > maxLineBytes || earlier.work+paragraph.work > maxMarks*maxMarks || earlier.cells+paragraph.cells > maxCells {
			return true
		}
	}
	return false
}

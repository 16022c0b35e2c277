package diff

import (
	"slices"
	"strings"

	"cce/engine/chat"
)

const (
	// distinctive is the length from which a line's text alone is evidence. A
	// shorter one, such as a closing brace, also needs a distinctive neighbour.
	distinctive = 8
	neighbours  = 3
)

// Wrote scores the evidence that an edit wrote the line of a file at index. It is
// zero for none, and grows with the neighbours that agree. Indentation is ignored.
func Wrote(edit chat.Part, file []string, index int) (score int) {
	target := chat.CollapseSpace(file[index])
	written := slices.DeleteFunc(Of(edit), func(line Line) bool { return line.Op == Removed })
	// Without its call's arguments, an edit has only the characters that changed.
	partial := len(edit.Changes) == 0 || (len(edit.Changes) > 1 && !edit.HasOldText())
	for at, line := range written {
		if line.Op != Added {
			continue
		}
		text := chat.CollapseSpace(line.Text)
		fragment := partial && len(text) >= 2*distinctive && strings.Contains(target, text)
		if text != target && !fragment {
			continue
		}
		agreeing, evidence := 0, len(target) >= distinctive
		for _, step := range []int{-1, 1} {
			for offset := step; offset*step <= neighbours; offset += step {
				i, j := at+offset, index+offset
				if i < 0 || j < 0 || i >= len(written) || j >= len(file) ||
					chat.CollapseSpace(written[i].Text) != chat.CollapseSpace(file[j]) {
					break
				}
				agreeing, evidence = agreeing+1, evidence || len(chat.CollapseSpace(file[j])) >= distinctive
			}
		}
		if evidence || len(written) == 1 {
			score = max(score, 1+agreeing)
		}
	}
	return score
}

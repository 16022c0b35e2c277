package toolcall

import (
	"cmp"
	"strings"

	"cce/engine/chat"
)

// editsOf returns one edit part for each file that a writing tool's call changes.
func editsOf(args arguments, input string) []chat.Part {
	var edits []chat.Part
	switch content := cmp.Or(args.Content, args.FileText); {
	case strings.HasPrefix(input, "***"):
		edits = patchEdits(input)
	case args.Patch != "":
		edits = patchEdits(args.Patch)
	case len(args.Replacements) > 0:
		for _, replacement := range args.Replacements {
			if len(edits) == 0 || edits[len(edits)-1].Path != replacement.path() {
				edits = append(edits, chat.Part{Path: replacement.path()})
			}
			last := &edits[len(edits)-1]
			last.Changes = append(last.Changes, replacement.change())
		}
	case args.path() == "":
	case content != "":
		edits = []chat.Part{{Kind: chat.KindCreate, Path: args.path(), Changes: []chat.Change{{New: content}}}}
	default:
		edits = []chat.Part{{Path: args.path(), Changes: []chat.Change{args.change()}}}
	}
	for i := range edits {
		edits[i].Type, edits[i].Text = chat.EditPart, edits[i].Written()
	}
	return edits
}

func (a arguments) change() chat.Change {
	return chat.Change{Old: cmp.Or(a.OldString, a.OldStr), New: cmp.Or(a.NewString, a.NewStr, a.Code)}
}

var patchHeaders = map[string]string{"*** Update File": "", "*** Add File": chat.KindCreate, "*** Delete File": chat.KindDelete}

// patchEdits reads the apply_patch format: a header for each file, then hunks
// that are parted by @@ lines.
func patchEdits(patch string) []chat.Part {
	var edits []chat.Part
	var before, after strings.Builder
	endHunk := func() {
		if len(edits) > 0 && before.Len()+after.Len() > 0 {
			last := &edits[len(edits)-1]
			last.Changes = append(last.Changes, chat.Change{Old: before.String(), New: after.String()})
		}
		before.Reset()
		after.Reset()
	}
	for line := range strings.Lines(patch) {
		switch {
		case strings.HasPrefix(line, "***"), strings.HasPrefix(line, "@@"):
			endHunk()
			header, path, _ := strings.Cut(line, ":")
			if kind, ok := patchHeaders[header]; ok {
				edits = append(edits, chat.Part{Kind: kind, Path: strings.TrimSpace(path)})
			}
		case line[0] == '-':
			before.WriteString(line[1:])
		case line[0] == '+':
			after.WriteString(line[1:])
		default:
			context := strings.TrimPrefix(line, " ")
			before.WriteString(context)
			after.WriteString(context)
		}
	}
	endHunk()
	return edits
}

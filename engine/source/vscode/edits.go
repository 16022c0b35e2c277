package vscode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/source/internal/wire"
)

// editTexts collects the new text of edits, however their lists are nested.
type editTexts []string

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (e *editTexts) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() == '[' {
		var lists []editTexts
		err := json.UnmarshalDecode(dec, &lists)
		*e = slices.Concat(lists...)
		return err
	}
	var edit struct {
		Text   string    `json:"text"`
		Source string    `json:"source"`
		Edit   editTexts `json:"edit"`
		Cells  editTexts `json:"cells"`
	}
	err := json.UnmarshalDecode(dec, &edit)
	if *e = slices.Concat(edit.Edit, edit.Cells); edit.Text+edit.Source != "" {
		*e = append(*e, edit.Text+edit.Source)
	}
	return err
}

func editGroupPart(part *responsePart) chat.Part {
	group := wire.Loose[struct {
		Edits editTexts `json:"edits"`
	}](part.raw)
	var text strings.Builder
	for i, piece := range group.Edits {
		// A streamed file comes as one edit for each line, with or without its break.
		if i > 0 && !strings.HasSuffix(group.Edits[i-1], "\n") && piece[0] != '\n' && piece[0] != '\r' {
			text.WriteByte('\n')
		}
		text.WriteString(piece)
	}
	return chat.Part{Type: chat.EditPart, Path: part.URI.FilePath(), Text: text.String()}
}

func fileOperationParts(part *responsePart) []chat.Part {
	operation := wire.Loose[struct {
		EditKind string `json:"editKind"`
		Edits    []struct {
			Old resource `json:"oldResource"`
			New resource `json:"newResource"`
		} `json:"edits"`
	}](part.raw)
	var parts []chat.Part
	if path := part.URI.FilePath(); path != "" {
		parts = append(parts, chat.Part{Type: chat.EditPart, Path: path})
		if slices.Contains([]string{chat.KindCreate, chat.KindDelete, chat.KindRename}, operation.EditKind) {
			parts[0].Kind = operation.EditKind
		}
	}
	for _, edit := range operation.Edits {
		from, to := edit.Old.FilePath(), edit.New.FilePath()
		change := chat.Part{Type: chat.EditPart, Kind: chat.KindRename, Path: cmp.Or(to, from)}
		switch {
		case from == "":
			change.Kind = chat.KindCreate
		case to == "":
			change.Kind = chat.KindDelete
		default:
			change.Title = "from " + chat.CodeSpan(from)
		}
		parts = append(parts, change)
	}
	return parts
}

// editMatcher gives an edit group, which has only new text, the old text that
// its tool call named.
type editMatcher struct{ expected []chat.Part }

// maxExpected bounds the search: a group follows its call closely.
const maxExpected = 64

func (m *editMatcher) expect(edits []chat.Part) {
	m.expected = append(m.expected, edits...)
	m.expected = m.expected[max(0, len(m.expected)-maxExpected):]
}

// withChanges goes by the text as well as the path, since a call that failed has
// no group.
func (m *editMatcher) withChanges(group chat.Part) chat.Part {
	path := chat.NormalPath(group.Path)
	at := slices.IndexFunc(m.expected, func(asked chat.Part) bool {
		return strings.HasSuffix(path, chat.NormalPath(asked.Path)) && sharesText(group.Text, asked.Text)
	})
	if at >= 0 {
		group.Kind, group.Changes = m.expected[at].Kind, m.expected[at].Changes
		m.expected = slices.Delete(m.expected, at, at+1)
	}
	return group
}

// sharesText reports whether either text holds the other's longest line. A group
// may have just the characters that differ, or the whole file.
func sharesText(a, b string) bool {
	return strings.Contains(b, longestLine(a)) || strings.Contains(a, longestLine(b))
}

func longestLine(text string) (longest string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); len(line) > len(longest) {
			longest = line
		}
	}
	return longest
}

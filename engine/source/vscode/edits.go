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

// textEdit is new text for a range of lines, which is zero where it is unknown.
type textEdit struct {
	text  string
	lines lineRange
	// wholeCell means that the text is all of a notebook's cell, and inCell names the cell that it changes.
	wholeCell bool
	inCell    string
}

// adjoins reports whether next goes on where e ends. Its range may count lines
// as they were before e or, as in a streamed file, after it.
func (e textEdit) adjoins(next textEdit) bool {
	if e.wholeCell || next.wholeCell || e.inCell != next.inCell {
		return false
	}
	start := next.lines.First
	startsAt := func(line int) bool { return start == line || start == line+1 }
	return start == 0 || start == e.lines.First || startsAt(e.lines.Last) || startsAt(e.lines.First+strings.Count(e.text, "\n"))
}

// textEdits collects the edits that have new text, however their lists are nested.
type textEdits []textEdit

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (e *textEdits) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() == '[' {
		var lists []textEdits
		err := json.UnmarshalDecode(dec, &lists)
		*e = slices.Concat(lists...)
		return err
	}
	var edit struct {
		Text   string    `json:"text"`
		Range  lineRange `json:"range"`
		Source string    `json:"source"`
		Cell   struct {
			Fragment string `json:"fragment"`
		} `json:"uri"`
		Edit  textEdits `json:"edit"`
		Cells textEdits `json:"cells"`
	}
	err := json.UnmarshalDecode(dec, &edit)
	for i := range edit.Edit {
		edit.Edit[i].inCell = edit.Cell.Fragment
	}
	*e = slices.Concat(edit.Edit, edit.Cells)
	if text := edit.Text + edit.Source; text != "" {
		*e = append(*e, textEdit{text: text, lines: edit.Range, wholeCell: edit.Source != ""})
	}
	return err
}

// joined returns the edits' text. A streamed file comes as one edit for each
// line, with or without its break.
func (e textEdits) joined() string {
	var text strings.Builder
	for i, edit := range e {
		if i > 0 && !strings.HasSuffix(e[i-1].text, "\n") && edit.text[0] != '\n' && edit.text[0] != '\r' {
			text.WriteByte('\n')
		}
		text.WriteString(edit.text)
	}
	return text.String()
}

// changes returns a change for each run of edits that adjoin.
func (e textEdits) changes() (changes []chat.Change) {
	start := 0
	for i := range e {
		if i+1 == len(e) || !e[i].adjoins(e[i+1]) {
			changes = append(changes, chat.Change{New: e[start : i+1].joined()})
			start = i + 1
		}
	}
	return changes
}

func editGroupPart(part *responsePart) chat.Part {
	edits := wire.Loose[struct {
		Edits textEdits `json:"edits"`
	}](part.raw).Edits
	group := chat.Part{Type: chat.EditPart, Path: part.URI.FilePath(), Text: edits.joined()}
	group.Ranges = editRanges(part, group.Text)
	if changes := edits.changes(); len(changes) > 1 {
		group.Changes = changes
	}
	return group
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
		asked := m.expected[at]
		group.Kind = asked.Kind
		if asked.HasOldText() || len(asked.Changes) >= len(group.Changes) {
			group.Changes = asked.Changes
		}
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

package chat

import (
	"strings"
	"unicode/utf8"
)

// Field is one kind of text that can be searched.
type Field uint8

// The fields. Those from FieldPrompt on come from a turn's source, the others
// mostly from the user's marks.
const (
	FieldTitle Field = iota
	FieldTag
	FieldNote
	FieldPrompt
	FieldAnswer
	FieldEdit
	FieldCommand
	FieldFile
	FieldThinking
	FieldOutput
	FieldCount
)

var fieldNames = [FieldCount]string{"title", "tag", "note", "prompt", "answer", "edit", "command", "file", "thinking", "output"}

func (f Field) String() string { return fieldNames[f] }

// Fields is a set of fields.
type Fields uint16

// AllFields holds every field.
const AllFields Fields = 1<<FieldCount - 1

// Has reports whether f is in the set.
func (s Fields) Has(f Field) bool { return s&(1<<f) != 0 }

// Doc is the searchable text of a turn or a window.
type Doc struct {
	Row int64
	// Seq orders the changes to all docs.
	Seq int64
	// Gone means that what the doc stood for has been removed.
	Gone bool
	Text [FieldCount]string
}

// What the index takes of one tool call, in bytes. A longer text gives its start
// and its end. The text of a file that was merely read is left out.
const (
	MaxIndexedOutput = 16 << 10
	MaxIndexedEdit   = 128 << 10
)

// maxIndexedField is what the index takes of each field of a turn, likewise.
const maxIndexedField = 16 << 20

// maxStripped is how much of the ends of an output or an edit is cleared of colour codes to find those bytes.
const maxStripped = 4 << 20

// Texts returns the turn's text by field: all of it if whole, else what is indexed.
func (t Turn) Texts(whole bool) (texts [FieldCount]string) {
	var fields [FieldCount][]string
	add := func(field Field, text string, limit int) {
		if !whole && limit > 0 {
			text = Ends(text, maxStripped)
		}
		// The letter that ends a colour code would run into the word after it.
		text = StripEscapes(text)
		if !whole && limit > 0 {
			text = Ends(text, limit)
		}
		if text != "" {
			fields[field] = append(fields[field], text)
		}
	}
	paths := map[string]bool{"": true}
	addPath := func(path string) {
		if !paths[path] {
			paths[path] = true
			add(FieldFile, path, 0)
		}
	}
	add(FieldPrompt, t.Prompt, 0)
	add(FieldAnswer, t.Answer, 0)
	add(FieldOutput, t.Error, 0)
	for _, attachment := range t.Attachments {
		if !attachment.Automatic {
			addPath(attachment.Path)
			add(FieldPrompt, attachment.Text, MaxIndexedEdit)
			if attachment.Link() != "" {
				add(FieldPrompt, attachment.Name+" "+attachment.Link(), MaxIndexedEdit)
			}
		}
	}
	var visit func(parts []Part, nested bool)
	visit = func(parts []Part, nested bool) {
		for _, part := range parts {
			addPath(part.Path)
			if part.Type != TextPart || nested {
				part.addTexts(add, whole)
			}
			visit(part.Parts, true)
		}
	}
	visit(t.Parts, false)
	for field, pieces := range fields {
		texts[field] = strings.Join(pieces, "\n")
		if !whole {
			texts[field] = Ends(texts[field], maxIndexedField)
		}
	}
	return texts
}

func (p Part) addTexts(add func(field Field, text string, limit int), whole bool) {
	switch {
	case p.Type == ThinkingPart:
		add(FieldThinking, p.Text, 0)
	case p.Type == EditPart:
		add(FieldEdit, p.Written(), MaxIndexedEdit)
	case p.Kind == KindQuestion || p.Kind == KindPlan:
		add(FieldAnswer, p.Title+"\n"+p.Text, 0)
	case p.Type != ToolPart:
		add(FieldOutput, strings.TrimSpace(p.Title+"\n"+p.Text), MaxIndexedOutput)
	case whole:
		add(FieldCommand, strings.TrimSpace(p.Command+"\n"+p.Input), 0)
		add(FieldOutput, p.Output, 0)
	case p.Kind == KindRead || (p.Kind == KindWrite && !p.Failed()):
	case p.Kind == KindTerminal:
		add(FieldCommand, p.Command, MaxIndexedOutput)
		add(FieldOutput, p.Output, MaxIndexedOutput)
	default:
		add(FieldCommand, p.Name+" "+p.Input, MaxIndexedOutput)
		add(FieldOutput, p.Output, MaxIndexedOutput)
	}
}

// Ends returns text, or if it is over limit its start and its end.
func Ends(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head, tail := limit/2, len(text)-limit/2
	for head > 0 && !utf8.RuneStart(text[head]) {
		head--
	}
	for tail < len(text) && !utf8.RuneStart(text[tail]) {
		tail++
	}
	return text[:head] + "\n…\n" + text[tail:]
}

// Span is a piece of a snippet. Hit marks what the query matched.
type Span struct {
	Text string `json:"text"`
	Hit  bool   `json:"hit,omitzero"`
}

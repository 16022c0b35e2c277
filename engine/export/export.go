// Package export writes sessions as Markdown, as JSON, and in the form that VS
// Code imports.
package export

import (
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/secrets"
)

// JSON writes value indented, and the same each time.
func JSON[T any](w io.Writer, value T) error {
	options := json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.WithIndent("  "))
	return json.MarshalEncode(jsontext.NewEncoder(w, options), value, options)
}

// Masked returns session with the token-shaped secrets in its text masked.
func Masked(session chat.Session) chat.Session {
	mask(&session.Title, &session.Note)
	session.Turns, session.Superseded = maskedTurns(session.Turns), maskedTurns(session.Superseded)
	return session
}

func maskedTurns(turns []chat.Turn) []chat.Turn {
	turns = slices.Clone(turns)
	for i := range turns {
		turn := &turns[i]
		mask(&turn.Prompt, &turn.Answer, &turn.Error, &turn.Note)
		turn.Parts, turn.Attachments = maskedParts(turn.Parts), slices.Clone(turn.Attachments)
		for j := range turn.Attachments {
			mask(&turn.Attachments[j].Name, &turn.Attachments[j].Text)
		}
	}
	return turns
}

func maskedParts(parts []chat.Part) []chat.Part {
	parts = slices.Clone(parts)
	for i := range parts {
		part := &parts[i]
		mask(&part.Title, &part.Text, &part.Input, &part.Output, &part.Command)
		part.Parts, part.Changes, part.Todos = maskedParts(part.Parts), slices.Clone(part.Changes), slices.Clone(part.Todos)
		for j := range part.Changes {
			mask(&part.Changes[j].Old, &part.Changes[j].New)
		}
		for j := range part.Todos {
			mask(&part.Todos[j].Title)
		}
	}
	return parts
}

func mask(texts ...*string) {
	for _, text := range texts {
		*text = secrets.Mask(*text)
	}
}

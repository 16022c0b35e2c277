package export

import (
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/secrets"
)

// WithoutNotes returns session without what the user noted on it for themselves.
func WithoutNotes(session chat.Session) chat.Session {
	session.Note, session.Actions = "", nil
	session.Turns, session.Superseded = slices.Clone(session.Turns), slices.Clone(session.Superseded)
	for _, turns := range [][]chat.Turn{session.Turns, session.Superseded} {
		for i := range turns {
			turns[i].Note = ""
		}
	}
	return session
}

// Masked returns session with its secrets masked.
func Masked(session chat.Session) chat.Session {
	derived := len(session.Turns) > 0 && session.Title == chat.TitleFrom(session.Turns)
	if !derived {
		session.Title = MaskedTitle(session.Title)
	}
	m := masker{commands: map[*chat.Part]string{}}
	m.add(&session.Title, &session.Note)
	session.Tags, session.Warnings = m.list(session.Tags), m.list(session.Warnings)
	if session.Origin != nil {
		session.Origin = new(*session.Origin)
		session.Origin.Warnings = m.list(session.Origin.Warnings)
	}
	session.Turns, session.Superseded = m.turns(session.Turns), m.turns(session.Superseded)
	m.mask()
	if derived {
		session.Title = chat.TitleFrom(session.Turns)
	}
	return session
}

// MaskedTurn returns turn with its secrets masked. Excerpts are to be cut from that.
func MaskedTurn(turn chat.Turn) chat.Turn {
	return Masked(chat.Session{Turns: []chat.Turn{turn}}).Turns[0]
}

// MaskedTitle masks a session's title, which may have been cut from a prompt in mid-secret.
func MaskedTitle(title string) string {
	longer := title + "..."
	if chat.TitleFrom([]chat.Turn{{Prompt: longer}}) != longer {
		return secrets.MaskCut(title)
	}
	return secrets.Mask(title)
}

// masker gathers the texts of a session, in copies of whatever holds them.
type masker struct {
	texts []*string
	// commands holds each call that has one, with that command unmasked.
	commands map[*chat.Part]string
}

func (m *masker) add(texts ...*string) { m.texts = append(m.texts, texts...) }

func (m *masker) list(texts []string) []string {
	texts = slices.Clone(texts)
	for i := range texts {
		m.add(&texts[i])
	}
	return texts
}

func (m *masker) turns(turns []chat.Turn) []chat.Turn {
	turns = slices.Clone(turns)
	for i := range turns {
		turn := &turns[i]
		m.add(&turn.Prompt, &turn.Answer, &turn.Error, &turn.Note)
		turn.Parts, turn.Tags, turn.Removed = m.parts(turn.Parts), m.list(turn.Tags), m.list(turn.Removed)
		turn.Attachments, turn.Given = slices.Clone(turn.Attachments), slices.Clone(turn.Given)
		for j := range turn.Attachments {
			attachment := &turn.Attachments[j]
			m.add(&attachment.Name, &attachment.Text, &attachment.URI, &attachment.Path)
		}
		for j := range turn.Given {
			m.add(&turn.Given[j].Name, &turn.Given[j].Text)
		}
	}
	return turns
}

func (m *masker) parts(parts []chat.Part) []chat.Part {
	parts = slices.Clone(parts)
	for i := range parts {
		part := &parts[i]
		m.add(&part.Title, &part.Text, &part.Input, &part.Output, &part.Command, &part.Path)
		if part.Command != "" {
			m.commands[part] = part.Command
		}
		part.Ranges = nil // they count the bytes of the text as it was
		part.Parts, part.Changes, part.Todos = m.parts(part.Parts), slices.Clone(part.Changes), slices.Clone(part.Todos)
		for j := range part.Changes {
			m.add(&part.Changes[j].Old, &part.Changes[j].New)
		}
		for j := range part.Todos {
			m.add(&part.Todos[j].Title)
		}
	}
	return parts
}

// commandRunes is how much of a command a call's title shows.
const commandRunes = 160

func (m *masker) mask() {
	secrets.MaskAll(m.texts)
	// A title quotes the start of its command, which may end in half a secret.
	for call, command := range m.commands {
		verb, _, quotes := strings.Cut(call.Title, "`")
		if quotes && call.Command != command {
			call.Title = verb + chat.CodeSpan(chat.Excerpt(call.Command, commandRunes))
		}
	}
}

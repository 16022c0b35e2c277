package journal

import (
	"cmp"
	"maps"
	"slices"

	"cce/engine/chat"
)

// Edits says when the user last edited each part of a closed window, so that two copies can be merged part by part.
// It is zero until the first edit.
type Edits struct {
	// Since is the time of the parts that have not been edited: that of the close.
	Since chat.Time `json:"since"`
	Name  chat.Time `json:"name,omitzero"`
	Note  chat.Time `json:"note,omitzero"`
	Span  chat.Time `json:"span,omitzero"`
	// Sessions holds when each was last left out or put back.
	Sessions map[string]chat.Time `json:"sessions,omitempty"`
}

// edits returns a copy in which Since is set.
func (m *Manifest) edits() Edits {
	e := m.Edits
	e.Since, e.Sessions = cmp.Or(e.Since, m.Window.LastChange()), map[string]chat.Time{}
	maps.Copy(e.Sessions, m.Edits.Sessions)
	return e
}

// setEdits spells equal edits alike.
func (m *Manifest) setEdits(e Edits) {
	if len(e.Sessions) == 0 {
		e.Sessions = nil
	}
	if e.Since == m.Window.LastChange() && max(e.Name, e.Note, e.Span) == 0 && e.Sessions == nil {
		e = Edits{}
	}
	m.Edits = e
}

// SpanSet returns when the window's span was last set. Its turns are those that any copy has listed since.
func (m *Manifest) SpanSet() chat.Time {
	return cmp.Or(m.Edits.Span, m.Edits.Since, m.Window.LastChange())
}

// NoteEdit dates the parts that differ from a former manifest's to the window's last change.
func (m *Manifest) NoteEdit(former Manifest) {
	was, is := former.Window, m.Window
	edits, now := former.edits(), is.LastChange()
	if is.Name != was.Name {
		edits.Name = now
	}
	if is.Note != was.Note {
		edits.Note = now
	}
	if is.Started != was.Started || is.Closed != was.Closed {
		edits.Span = now
	}
	for _, id := range slices.Concat(was.LeftOut, is.LeftOut) {
		if slices.Contains(was.LeftOut, id) != slices.Contains(is.LeftOut, id) {
			edits.Sessions[id] = now
		}
	}
	m.setEdits(edits)
}

// Merge gives each part of the window the value of its last edit, here or in another copy, or else that of the later close.
// Copies that are merged in any order end equal. With another span go this manifest's turns, and the caller lists the new ones.
func (m *Manifest) Merge(other Manifest) {
	a, b, span := m.Window.Window, other.Window.Window, m.SpanSet()
	ours, theirs := m.edits(), other.edits()
	// compare is above 0 if their edit of a part counts, and below if ours does.
	compare := func(theirEdit, ourEdit chat.Time) int {
		if theirEdit == 0 && ourEdit == 0 {
			return cmp.Compare(theirs.Since, ours.Since)
		}
		return cmp.Compare(theirEdit, ourEdit)
	}
	merged := a
	if cmp.Or(compare(theirs.Span, ours.Span), cmp.Compare(b.Started, a.Started), cmp.Compare(b.Closed, a.Closed)) > 0 {
		merged, m.Telemetry = b, other.Telemetry
	}
	merged.Name, merged.NamedAfter, merged.Note, merged.LeftOut = a.Name, a.NamedAfter, a.Note, nil
	if cmp.Or(compare(theirs.Name, ours.Name), cmp.Compare(b.Name, a.Name), cmp.Compare(b.NamedAfter, a.NamedAfter)) > 0 {
		merged.Name, merged.NamedAfter = b.Name, b.NamedAfter
	}
	if cmp.Or(compare(theirs.Note, ours.Note), cmp.Compare(b.Note, a.Note)) > 0 {
		merged.Note = b.Note
	}
	for _, id := range leftOutOfEither(a, b) {
		order := compare(theirs.Sessions[id], ours.Sessions[id])
		if (order <= 0 && slices.Contains(a.LeftOut, id)) || (order >= 0 && slices.Contains(b.LeftOut, id)) {
			merged.LeftOut = append(merged.LeftOut, id)
		}
	}
	merged.Changed = max(a.Changed, b.Changed)
	if a.LastChange() != b.LastChange() {
		merged.Changed = max(a.LastChange(), b.LastChange())
	}
	for id, at := range theirs.Sessions {
		ours.Sessions[id] = max(ours.Sessions[id], at)
	}
	m.Window.Window = merged
	m.setEdits(Edits{
		max(ours.Since, theirs.Since), max(ours.Name, theirs.Name), max(ours.Note, theirs.Note), max(ours.Span, theirs.Span), ours.Sessions,
	})
	if m.SpanSet() != span {
		m.Exports, m.Unexported = nil, nil
	}
}

// leftOutOfEither lists the sessions that the later of two copies leaves out, and then those that only the other does.
func leftOutOfEither(a, b chat.Window) []string {
	if cmp.Or(cmp.Compare(b.LastChange(), a.LastChange()), slices.Compare(b.LeftOut, a.LeftOut)) > 0 {
		a, b = b, a
	}
	others := slices.DeleteFunc(slices.Clone(b.LeftOut), func(id string) bool { return slices.Contains(a.LeftOut, id) })
	return slices.Concat(a.LeftOut, others)
}

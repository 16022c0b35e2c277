package chat

import (
	"cmp"
	"slices"
)

// ExportedSession is a session in CCE's json format, which it also imports.
type ExportedSession struct {
	Session
	// Partial means that the session has more turns than these.
	Partial bool           `json:"partial,omitzero"`
	Turns   []ExportedTurn `json:"turns"`
	// Images holds the bytes of those that the turns name, by id.
	Images map[string][]byte `json:"images,omitempty"`
}

// ExportedTurn is a turn with what tells a copy of it from a new one.
type ExportedTurn struct {
	Turn
	ResponseID string `json:"response_id,omitempty"`
}

// ExportedList is the json format of a window or a search.
type ExportedList struct {
	Title    string            `json:"title"`
	Sessions []ExportedSession `json:"sessions"`
}

// Origin is what an export says of where its session was first read. It is passed on unchanged by whoever imported it.
type Origin struct {
	Format      Format      `json:"format"`
	Aliases     []string    `json:"aliases"`
	Workspace   Workspace   `json:"workspace"`
	Workspaces  []Workspace `json:"workspaces"`
	Branch      string      `json:"branch,omitempty"`
	Recovered   bool        `json:"recovered"`
	ArchiveOnly bool        `json:"archive_only"`
	Sources     []Source    `json:"sources"`
	Warnings    []string    `json:"warnings"`
	// Partial means that the export has only some of the session's turns.
	Partial bool `json:"partial,omitzero"`
	// Replaced means that those had all been superseded.
	Replaced bool `json:"replaced,omitzero"`
}

// Exported returns s in the json format, without the bytes of its images.
func (s Session) Exported() ExportedSession {
	exported := ExportedSession{Partial: s.LacksTurns()}
	for _, turn := range s.Turns {
		exported.Turns = append(exported.Turns, ExportedTurn{turn.WithOwnTags(), turn.Trace.Response})
	}
	if from := s.Origin; from != nil {
		s.Format, s.Aliases, s.Recovered, s.ArchiveOnly = from.Format, from.Aliases, from.Recovered, from.ArchiveOnly
		s.Sources, s.Warnings, s.Origin, exported.Partial = from.Sources, from.Warnings, nil, exported.Partial || from.Partial
		if s.Workspace.Path == from.Workspace.Path {
			s.Workspace, s.Workspaces = from.Workspace, from.Workspaces
		}
	}
	exported.Session = s
	return exported
}

// LacksTurns reports whether the turns' numbers or times show that the session has others.
func (s Session) LacksTurns() bool {
	latest := s.Created
	for i, turn := range s.Turns {
		if latest = max(latest, turn.Time); cmp.Or(turn.Number, i+1) != i+1 {
			return true
		}
	}
	return len(s.Turns) == 0 || s.Updated > latest
}

// WithOwnTags returns the turn with WrittenTags giving its Tags, so that it keeps them without the marks that added or removed some.
// Nil Tags have not been worked out, and change nothing.
func (t Turn) WithOwnTags() Turn {
	names := t.Tags
	if names == nil {
		return t
	}
	t.Given = slices.DeleteFunc(slices.Clone(t.Given), func(tag Tag) bool { return !slices.Contains(names, tag.Name) })
	t.Removed = nil
	written := t.WrittenTags()
	for _, tag := range written {
		if !slices.Contains(names, tag.Name) {
			t.Removed = append(t.Removed, tag.Name)
		}
	}
	for _, name := range names {
		if name = TagName(name); name != "" && !slices.ContainsFunc(written, func(tag Tag) bool { return tag.Name == name }) {
			t.Given, written = append(t.Given, Tag{Name: name}), append(written, Tag{Name: name})
		}
	}
	t.Tags = nil
	for _, tag := range t.WrittenTags() {
		t.Tags = append(t.Tags, tag.Name)
	}
	return t
}

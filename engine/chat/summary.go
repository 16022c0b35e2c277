package chat

import (
	"slices"
	"strings"
)

// SessionSummary is a session without its text, with its marks applied.
type SessionSummary struct {
	ID              string    `json:"id"`
	Title           string    `json:"title"`
	TurnCount       int       `json:"turn_count"`
	SupersededCount int       `json:"superseded_count"`
	Workspace       Workspace `json:"workspace"`
	Created         Time      `json:"created"`
	Updated         Time      `json:"updated"`
	Agent           string    `json:"agent"`
	Branch          string    `json:"branch,omitempty"`
	Format          Format    `json:"format"`
	Recovered       bool      `json:"recovered"`
	ArchiveOnly     bool      `json:"archive_only"`
	Bookmarked      bool      `json:"bookmarked"`
	Hidden          bool      `json:"hidden,omitzero"`
	Note            string    `json:"note,omitempty"`
	LastNote        string    `json:"-"`
	Tags            []string  `json:"tags"`

	// Machines names those that have read it. It is empty until a remote has been set.
	Machines []string `json:"machines,omitempty"`

	// Stored is the session as merged, without its turns.
	Stored Session `json:"-"`
	// Named is false when Title is only the start of the first prompt.
	Named        bool `json:"-"`
	BookmarkedAt Time `json:"-"`
	// Turns holds the conversation, then the superseded turns.
	Turns []TurnSummary `json:"-"`
	// Actions are those noted on the session or its turns.
	Actions []Action `json:"-"`
	// BoundTo is the key of the project that the user put the session in, if any.
	BoundTo string `json:"-"`
	// Dismissed means that the user wants the session in no project.
	Dismissed bool `json:"-"`
}

// TurnSummary is a turn without its text.
type TurnSummary struct {
	// Row identifies the turn in the catalog and the index.
	Row        int64
	ID         string
	Aliases    []string
	Version    string
	Number     int
	Follows    string
	Superseded bool
	// Deleted means that the turn has LabelDeleted.
	Deleted  bool
	Time     Time
	Headline string
	Model    string
	Branch   string
	Usage    Usage
	Billing  Billing
	// Type is one of TurnTypes.
	Type        string
	AnswerBytes int
	// Failed means that the turn failed, or one of its commands did. Its Outcome in the catalog says which.
	Failed bool
	// Response is shared by a fork's copy of the turn.
	Response string
	// Replayed means that the turn is known only from the history with which a transcript begins.
	Replayed bool
	// Original is the row of the turn in another session that this one is a copy of, if any.
	Original     int64
	Tags         []Tag
	BookmarkedAt Time
	Note         string
	// LastNote is the latest note, also of a bookmark that has been removed.
	LastNote string
	Windows  []string
	// FormerTags are the names that its tags had before they were renamed.
	FormerTags []string
	// Seen is when the journal first had the turn.
	Seen Time
}

// Conversation returns the turns that are not superseded.
func (s *SessionSummary) Conversation() []TurnSummary { return s.Turns[:s.TurnCount] }

// OwnChatsFolder is in the NormalPath of each chat with CCE's own assistant.
const OwnChatsFolder = "/journals/chats/"

// Asked reports whether the session is a chat with CCE's own assistant.
func (s *SessionSummary) Asked() bool {
	return slices.ContainsFunc(s.Stored.Sources, func(source Source) bool {
		return strings.Contains(NormalPath(source.Path), OwnChatsFolder)
	})
}

// When returns a turn's time or, if that is unknown, the session's.
func (s *SessionSummary) When(turn *TurnSummary) Time {
	if turn.Time.Known() {
		return turn.Time
	}
	return s.Updated
}

// IsCopy reports whether the turn happened in another session, and counts there.
func (t *TurnSummary) IsCopy() bool { return t.Original != 0 }

// Bookmarked reports whether the turn is bookmarked.
func (t *TurnSummary) Bookmarked() bool { return t.BookmarkedAt.Known() }

// TagNames returns the names of the turn's tags.
func (t *TurnSummary) TagNames() []string {
	names := make([]string, len(t.Tags))
	for i, tag := range t.Tags {
		names[i] = tag.Name
	}
	return names
}

// RequestID is the turn's id without the version that sets a replaced one apart.
func (t *TurnSummary) RequestID() string {
	id, _, _ := strings.Cut(t.ID, VersionID("", t.Version))
	return id
}

// TurnFinder returns a function that finds a turn by an id that it has or had.
// Given a version, it prefers the turn that still has that text.
func (s *SessionSummary) TurnFinder() func(id, version string) *TurnSummary {
	byID := make(map[string]*TurnSummary, len(s.Turns))
	for i := range slices.Backward(s.Turns) {
		for _, alias := range s.Turns[i].Aliases {
			byID[alias] = &s.Turns[i]
		}
	}
	for i := range s.Turns {
		byID[s.Turns[i].ID] = &s.Turns[i]
	}
	return func(id, version string) *TurnSummary {
		turn := byID[id]
		if replaced := byID[VersionID(id, version)]; replaced != nil && (turn == nil || turn.Version != version) {
			return replaced
		}
		return turn
	}
}

// MarkedTexts returns what the turn at index is found by besides its own text.
// The first turn also stands for the session.
func (s *SessionSummary) MarkedTexts(index int) (title, tags, notes string) {
	turn := &s.Turns[index]
	names, noted := turn.TagNames(), []string{turn.Note}
	if index == 0 {
		names, noted = append(names, s.Tags...), append(noted, s.Note)
		if s.Named {
			title = s.Title
		}
	}
	for _, action := range s.Actions {
		if action.TurnID == turn.ID || (index == 0 && action.TurnID == "") {
			noted = append(noted, action.Title, action.Details, strings.Join(action.Tags, " "))
		}
	}
	return title, strings.Join(names, ", "), strings.TrimSpace(strings.Join(noted, "\n"))
}

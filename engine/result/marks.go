package result

import (
	"cce/engine/chat"
	"cce/engine/reply"
)

// Mark is the state of a session or turn after it was marked.
type Mark struct {
	SessionID  string   `json:"session_id"`
	TurnID     string   `json:"turn_id"`
	Title      string   `json:"title"`
	Tags       []string `json:"tags"`
	Bookmarked bool     `json:"bookmarked"`
	Note       string   `json:"note"`
	Message    string   `json:"-"`
}

// Summary implements reply.Outcome.
func (m Mark) Summary() (reply.Code, string) { return reply.Marked, m.Message }

// TagRename is a tag that was renamed. ID names the renaming, for undoing it.
type TagRename struct {
	ID      string `json:"-"`
	Message string `json:"-"`
}

// Summary implements reply.Outcome.
func (r TagRename) Summary() (reply.Code, string) { return reply.Marked, r.Message }

// Moment is a tagged turn or, with no TurnID, a tagged session.
type Moment struct {
	// Tag is the first of Tags that was asked for.
	Tag  string   `json:"tag"`
	Tags []string `json:"tags"`
	TurnRef
	// Text is what Tag was written beside, or else the start of the turn. OtherTexts holds those of its other tags that differ.
	Text       string   `json:"text"`
	OtherTexts []string `json:"other_texts,omitempty"`
	WindowIDs  []string `json:"window_ids"`
}

// Moments lists moments, newest first.
type Moments struct {
	Total   int      `json:"total"`
	Moments []Moment `json:"moments"`
	// Tags counts the uses of every tag, whatever was asked for.
	Tags []Tally `json:"tags"`
	// Windows holds those that the moments lie in, by id.
	Windows map[string]chat.Window `json:"-"`
}

// Summary implements reply.Outcome.
func (m Moments) Summary() (reply.Code, string) {
	return reply.Retrieved, Count(m.Total, "moment") + "."
}

// Tally is how often something occurs. Value is what a filter takes for it.
type Tally struct {
	Value string `json:"value"`
	Label string `json:"label"`
	Count int    `json:"count"`
}

// Bookmark is a bookmarked turn or, with no TurnID, session.
type Bookmark struct {
	TurnRef
	Note  string    `json:"note"`
	Added chat.Time `json:"added"`
}

// Bookmarks lists bookmarks, the latest first.
type Bookmarks struct {
	Bookmarks []Bookmark `json:"bookmarks"`
}

// Summary implements reply.Outcome.
func (b Bookmarks) Summary() (reply.Code, string) {
	return reply.Retrieved, Count(len(b.Bookmarks), "bookmark") + "."
}

// Actions is the to-do list, the most pressing first.
type Actions struct {
	Actions []chat.Action `json:"actions"`
	// Titles holds the titles of their sessions, by id.
	Titles map[string]string `json:"-"`
}

// Summary implements reply.Outcome.
func (a Actions) Summary() (reply.Code, string) {
	return reply.Retrieved, Count(len(a.Actions), "action") + "."
}

// Action is an action after a change to it.
type Action struct {
	Action  chat.Action `json:"action"`
	Message string      `json:"-"`
}

// Summary implements reply.Outcome.
func (a Action) Summary() (reply.Code, string) { return reply.Marked, a.Message }

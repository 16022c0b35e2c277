package result

import (
	"strings"

	"cce/engine/chat"
	"cce/engine/reply"
)

// Card is a piece of knowledge that the user keeps.
type Card struct {
	ID       string   `json:"id"`
	Title    string   `json:"title"`
	Category string   `json:"category"`
	Tags     []string `json:"tags"`
	// Folder is a path such as Net/HTTP, or empty.
	Folder string `json:"folder"`
	// Project is a key, and is empty for a card of no project.
	Project     string `json:"project"`
	ProjectName string `json:"project_name"`
	Pinned      bool   `json:"pinned"`
	Archived    bool   `json:"archived"`
	// Global makes the card one of every project's.
	Global  bool      `json:"global"`
	Created chat.Time `json:"created"`
	Updated chat.Time `json:"updated"`
	// Content is Markdown.
	Content string          `json:"content"`
	Sources []chat.Citation `json:"sources"`
	Anchors []Anchor        `json:"anchors"`
	// ConflictOf is set on the other side of a conflict: a refused edit, or a repository's version.
	ConflictOf string `json:"conflict_of,omitempty"`
	// Version changes with the card's file. An edit that gives an older one is refused.
	Version string `json:"version"`
	Path    string `json:"path"`
}

// CardCategories lists the categories, the default first.
func CardCategories() []string {
	return []string{"note", "architecture", "pattern", "convention", "explanation", "other"}
}

// Anchor ties a card to lines of code.
type Anchor struct {
	// Path lies within the project, unless it is a full one.
	Path  string `json:"path"`
	Quote string `json:"quote"`
	// Status and Line are set when one card is read.
	Status string `json:"status,omitempty"`
	Line   int    `json:"line,omitzero"`
}

// What has become of an anchor's lines.
const (
	AnchorCurrent = "current"
	AnchorChanged = "changed"
	AnchorMissing = "missing"
	// AnchorUnknown means that the project's folder is not on this machine.
	AnchorUnknown = "unknown"
)

// CardDetail is one card, read or just changed.
type CardDetail struct {
	Card Card `json:"card"`
	// Turns are those of the card's sources that the journal still has.
	Turns []TurnRef `json:"turns"`
	// Similar lists near duplicates, and Conflicts the other sides of its conflicts.
	Similar   []CardRef `json:"similar"`
	Conflicts []CardRef `json:"conflicts"`
	// Did says what was done to it; it is empty for a read.
	Did string `json:"-"`
	// ScopeChange says, after a merge, which projects gained or lost a text by it.
	ScopeChange string `json:"scope_change,omitempty"`
}

// CardRef names a card.
type CardRef struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// ScopeChange says, of a near duplicate, which projects would gain or lose a text by a merge into it.
	ScopeChange string `json:"scope_change,omitempty"`
}

// Summary implements reply.Outcome.
func (d CardDetail) Summary() (reply.Code, string) {
	if d.Did == "" {
		return reply.Retrieved, "Retrieved the card “" + d.Card.Title + "”."
	}
	return reply.KnowledgeSaved, strings.TrimSpace(d.Did + " the card “" + d.Card.Title + "”. " + d.ScopeChange)
}

// Cards lists cards: the pinned first, then the latest.
type Cards struct {
	Total int    `json:"total"`
	Cards []Card `json:"cards"`
	// Folders counts the cards that choosing each folder would list.
	Folders []Tally `json:"folders"`
	// Errors lists the files that cannot be read as cards.
	Errors []Problem `json:"errors"`
}

// Summary implements reply.Outcome.
func (c Cards) Summary() (reply.Code, string) { return reply.Retrieved, Count(c.Total, "card") + "." }

// Proposal is a card that waits for the user's review.
type Proposal struct {
	ID       string   `json:"id"`
	Title    string   `json:"title"`
	Category string   `json:"category"`
	Tags     []string `json:"tags"`
	Content  string   `json:"content"`
	Project  string   `json:"project"`
	// Reason says why it is proposed.
	Reason  string          `json:"reason"`
	Sources []chat.Citation `json:"sources"`
	// Replaces lists the cards that a model merged into it. Approving it archives them.
	Replaces []string `json:"replaces,omitempty"`
	// Basis is a hash of their texts as the model read them.
	Basis   string    `json:"basis,omitempty"`
	Turns   []TurnRef `json:"turns,omitempty"`
	Similar []CardRef `json:"similar,omitempty"`
}

// Queue is the review queue.
type Queue struct {
	Proposals []Proposal `json:"proposals"`
}

// Summary implements reply.Outcome.
func (q Queue) Summary() (reply.Code, string) {
	return reply.Retrieved, Count(len(q.Proposals), "proposal") + "."
}

// The kinds of learning.
const (
	Convention  = "convention"
	WorkingNote = "note"
	ToolHint    = "hint"
)

// LearningKinds lists the kinds.
func LearningKinds() []string { return []string{Convention, WorkingNote, ToolHint} }

// How sure a learning is. Only the user confirms one.
const (
	Inferred  = "inferred"
	Confirmed = "confirmed"
)

// Learning is a convention, a working note or a tool hint.
type Learning struct {
	ID         string `json:"id"`
	Kind       string `json:"kind"`
	Text       string `json:"text"`
	Confidence string `json:"confidence"`
	Project    string `json:"project"`
	// Time is that of the turn that it came from, or of its making.
	Time    chat.Time       `json:"time"`
	Sources []chat.Citation `json:"sources"`
	// Files are those that a note is about. Stale means that one has changed since.
	Files []string `json:"files,omitempty"`
	Stale bool     `json:"possibly_stale,omitzero"`
}

// Learnings lists learnings, the latest first.
type Learnings struct {
	Learnings []Learning `json:"learnings"`
	// Muted lists the kinds that were discarded so often that no more are proposed.
	Muted []string `json:"muted"`
}

// Summary implements reply.Outcome.
func (l Learnings) Summary() (reply.Code, string) {
	return reply.Retrieved, Count(len(l.Learnings), "learning") + "."
}

// Learned is a learning after a change to it.
type Learned struct {
	Learning Learning `json:"learning"`
	Message  string   `json:"-"`
}

// Summary implements reply.Outcome.
func (l Learned) Summary() (reply.Code, string) { return reply.KnowledgeSaved, l.Message }

// Observations is a project's turns by type, the latest first.
type Observations struct {
	Counts []TypeCount   `json:"counts"`
	Total  int           `json:"total"`
	Turns  []Observation `json:"observations"`
}

// TypeCount counts the recent turns of one type.
type TypeCount struct {
	Type    string `json:"type"`
	Day     int    `json:"last_24_hours"`
	Quarter int    `json:"last_90_days"`
}

// Observation is a turn with its type.
type Observation struct {
	TurnRef
	Type string `json:"type"`
}

// Summary implements reply.Outcome.
func (o Observations) Summary() (reply.Code, string) {
	return reply.Retrieved, Count(o.Total, "observation") + "."
}

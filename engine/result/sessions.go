package result

import (
	"fmt"
	"strings"

	"cce/engine/chat"
	"cce/engine/reply"
)

// Sessions is a page of the session list, newest first.
type Sessions struct {
	Total    int                    `json:"total"`
	Offset   int                    `json:"offset"`
	Sessions []*chat.SessionSummary `json:"sessions"`
	// Hidden counts the hidden sessions that fit the filter, whether or not they are listed.
	Hidden int   `json:"hidden"`
	Order  Order `json:"-"`
	// Projects holds the names of their projects, by session id.
	Projects map[string]string `json:"-"`
}

// Summary implements reply.Outcome.
func (s Sessions) Summary() (reply.Code, string) {
	return reply.Retrieved, fmt.Sprintf("%d of %s.", len(s.Sessions), Count(s.Total, "session"))
}

// Session is one whole session.
type Session struct {
	Session chat.Session `json:"session"`
	// Machines names those that have read it, once a remote has been set.
	Machines []string `json:"machines,omitempty"`
}

// Summary implements reply.Outcome.
func (s Session) Summary() (reply.Code, string) {
	return reply.Retrieved, fmt.Sprintf("Retrieved session '%s'.", s.Session.ID)
}

// Passage is a run of a session's turns, with what the reader shows around them.
type Passage struct {
	Session *chat.SessionSummary
	Turns   []chat.Turn
	// From and To are the run's place in Session.Turns.
	From, To int
	// Target is the turn that was asked for, if any.
	Target  string
	Windows []chat.Window
	Edited  []EditedFile
}

// EditedFile is a file, with the turns that edited it.
type EditedFile struct {
	Path string `json:"path"`
	// Name is the path within its workspace.
	Name  string    `json:"name"`
	Turns []TurnRef `json:"turns"`
}

// TurnRef names a turn, with what a list shows of it.
type TurnRef struct {
	SessionID string    `json:"session_id"`
	TurnID    string    `json:"turn_id"`
	Number    int       `json:"number"`
	Time      chat.Time `json:"time"`
	// Title is the session's, and Headline the start of the turn.
	Title      string         `json:"title"`
	Headline   string         `json:"headline"`
	Workspace  chat.Workspace `json:"workspace"`
	Agent      string         `json:"agent"`
	AgentName  string         `json:"agent_name"`
	Branch     string         `json:"branch,omitempty"`
	Superseded bool           `json:"superseded,omitzero"`
	// Outcome is filled in by the lists that show it, which find it by Row.
	Outcome *chat.Outcome `json:"outcome,omitzero"`
	Row     int64         `json:"-"`
}

// RefOf names a turn or, if turn is nil, its session.
func RefOf(session *chat.SessionSummary, turn *chat.TurnSummary) TurnRef {
	ref := TurnRef{SessionID: session.ID, Title: session.Title, Workspace: session.Workspace, Time: session.Updated}
	ref.Agent, ref.AgentName, ref.Branch = session.Agent, session.Stored.AgentName, session.Branch
	if turn != nil {
		ref.TurnID, ref.Number, ref.Time, ref.Row = turn.ID, turn.Number, session.When(turn), turn.Row
		ref.Headline, ref.Superseded, ref.Branch = turn.Headline, turn.Superseded, session.BranchOf(turn)
	}
	return ref
}

// Files lists the files that chats edited or read, the latest first.
type Files struct {
	Total int    `json:"total"`
	Files []File `json:"files"`
}

// File is a file's part in the chats.
type File struct {
	Path      string         `json:"path"`
	Name      string         `json:"name"`
	Workspace chat.Workspace `json:"workspace"`
	Edits     int            `json:"edits"`
	Reads     int            `json:"reads"`
	Last      chat.Time      `json:"last"`
	// Project is the name of its workspace's project.
	Project string `json:"-"`
}

// Summary implements reply.Outcome.
func (f Files) Summary() (reply.Code, string) { return reply.Retrieved, Count(f.Total, "file") + "." }

// Why lists the turns behind a file or one of its lines, the likeliest first.
type Why struct {
	Path string `json:"path"`
	Line int    `json:"line,omitzero"`
	// Text is the line as it now stands.
	Text string    `json:"text,omitempty"`
	Hits []TurnRef `json:"hits"`
	// Replayed means that the file is not on this machine, so the line was worked out from the stored edits.
	Replayed bool `json:"replayed,omitzero"`
	// Reads lists the turns that only read the file. It is empty for a line.
	Reads []TurnRef `json:"reads"`
}

// Summary implements reply.Outcome.
func (w Why) Summary() (reply.Code, string) {
	if w.Replayed {
		return reply.Searched, fmt.Sprintf("%s wrote line %d of %s, going by the stored edits: the file is not on this machine.",
			Count(len(w.Hits), "turn"), w.Line, w.Path)
	}
	if w.Line > 0 {
		return reply.Searched, fmt.Sprintf("%s wrote line %d of %s.", Count(len(w.Hits), "turn"), w.Line, w.Path)
	}
	return reply.Searched, fmt.Sprintf("%s edited %s.", Count(len(w.Hits), "turn"), w.Path)
}

// Export says where an exported document went, or holds it.
type Export struct {
	Format string `json:"format"`
	// Name is a fitting file name, and MediaType its type.
	Name      string `json:"name"`
	MediaType string `json:"media_type"`
	Sessions  int    `json:"sessions"`
	Path      string `json:"path,omitempty"`
	Document  string `json:"document,omitempty"`
}

// Summary implements reply.Outcome.
func (e Export) Summary() (reply.Code, string) {
	message := fmt.Sprintf("Exported %s as %s", Count(e.Sessions, "session"), e.Format)
	if strings.HasSuffix(e.Name, ".zip") {
		message += ", in a zip archive,"
	}
	if e.Path != "" {
		message += " to " + e.Path
	}
	return reply.Exported, message + "."
}

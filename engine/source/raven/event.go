// Package raven reads and writes the ck3raven event journal: the chats of CCE's
// own assistant, and those of the @ck3raven participant that came before it.
package raven

import (
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
)

// The types of event.
const (
	typeSessionStart = "session_start"
	typeTurnStart    = "turn_start"
	typeTurn         = "turn"
	typeToolCall     = "tool_call"
	typeTag          = "tag"
	typeAction       = "action"
	typeHealth       = "health"
)

// wholeSession stands for a turn's id in an event that is on no turn.
const wholeSession = "session"

// Event is one line of the journal. Its type says which fields are in use.
type Event struct {
	SchemaVersion int            `json:"schema_version"`
	ID            string         `json:"event_id"`
	Type          string         `json:"event_type"`
	Timestamp     jsontext.Value `json:"timestamp"`
	Workspace     workspace      `json:"workspace"`
	SessionID     string         `json:"session_id"`
	Mode          mode           `json:"mode"`

	Surface     string `json:"chat_surface,omitempty"`
	Participant string `json:"participant,omitempty"`
	Title       string `json:"session_title,omitempty"`

	TurnID        string   `json:"turn_id,omitempty"`
	User          *message `json:"user,omitzero"`
	Assistant     *message `json:"assistant,omitzero"`
	ToolCallCount *int     `json:"tool_call_count,omitzero"`
	// The rest of a turn's fields are CCE's additions. TimingMS is one of them too.
	State chat.State      `json:"state,omitempty"`
	Error string          `json:"error,omitempty"`
	Model string          `json:"model,omitempty"`
	Usage chat.Usage      `json:"usage,omitzero"`
	Cites []chat.Citation `json:"cites,omitempty"`

	Tool     *tool    `json:"tool,omitzero"`
	Result   *outcome `json:"result,omitzero"`
	TimingMS *float64 `json:"timing_ms,omitzero"`

	Tags []string `json:"tags,omitempty"`
	Note string   `json:"note,omitempty"`

	ActionID    string `json:"action_id,omitempty"`
	ActionTitle string `json:"title,omitempty"`
	Status      string `json:"status,omitempty"`
	Details     string `json:"details,omitempty"`
	// CCEID is the id that the action has in CCE's marks.
	CCEID string `json:"cce_id,omitempty"`

	Checks *Checks `json:"checks,omitzero"`
}

type workspace struct {
	Name    string `json:"name"`
	URI     string `json:"uri"`
	Trusted bool   `json:"trusted"`
}

type mode struct {
	AgentMode *string `json:"agent_mode"`
	Safety    string  `json:"safety"`
}

// A field that can be too large is raw JSON: its value, or a truncation in its place.
type (
	message struct {
		Text      jsontext.Value `json:"text"`
		Selection jsontext.Value `json:"selection_context,omitzero"`
	}
	tool struct {
		Name  string         `json:"name"`
		Input jsontext.Value `json:"input"`
	}
	outcome struct {
		OK    bool           `json:"ok"`
		Reply jsontext.Value `json:"reply,omitzero"`
		Error string         `json:"error,omitempty"`
	}
	truncation struct {
		Truncated bool   `json:"truncated"`
		Bytes     int    `json:"byte_len"`
		SHA256    string `json:"sha256"`
		Preview   string `json:"preview"`
	}
)

// Checks is what a health event found.
type Checks struct {
	// ParticipantRegistered means that the ck3raven agent is installed.
	ParticipantRegistered bool     `json:"participant_registered"`
	JournalWritable       bool     `json:"journal_writable"`
	ToolsRegistered       bool     `json:"mcp_tools_registered"`
	KnownConflicts        []string `json:"known_conflicts"`
	// Results gives the status of every check, by name.
	Results map[string]string `json:"results,omitempty"`
}

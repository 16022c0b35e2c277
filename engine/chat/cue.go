package chat

// HookEvent is a hook's word that a session has moved on. It holds none of the chat's text.
type HookEvent struct {
	At      Time   `json:"at"`
	Event   string `json:"event"`
	Session string `json:"session_id,omitempty"`
	// Transcript is a file that holds the session, and Folder where it is at work.
	Transcript string `json:"transcript_path,omitempty"`
	Folder     string `json:"cwd,omitempty"`
}

// The events of hooks.
const (
	SessionStart     = "SessionStart"
	UserPromptSubmit = "UserPromptSubmit"
	PostToolUse      = "PostToolUse"
	PreCompact       = "PreCompact"
	Stop             = "Stop"
)

// HookEvents lists the events that CCE acts on.
func HookEvents() []string {
	return []string{SessionStart, UserPromptSubmit, PostToolUse, PreCompact, Stop}
}

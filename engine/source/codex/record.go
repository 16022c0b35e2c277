package codex

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/source/internal/wire"
)

// record is a line of a rollout. In the oldest files the payload is the line itself.
type record struct {
	Time    wire.Time `json:"timestamp"`
	Ordinal int64     `json:"ordinal"`
	Type    string    `json:"type"`
	Payload payload   `json:"payload"`
}

// payload has the members that are read of every kind of record and item, so that a line is decoded once.
type payload struct {
	Type string `json:"type"`
	ID   string `json:"id"`
	Cwd  string `json:"cwd"`
	header

	// Of a turn's start, settings and end.
	TurnID    string `json:"turn_id"`
	StartedAt int64  `json:"started_at"`
	Model     string `json:"model"`
	Mode      struct {
		Mode string `json:"mode"`
	} `json:"collaboration_mode"`
	DurationMS int64   `json:"duration_ms"`
	Error      problem `json:"error"`
	NumTurns   int     `json:"num_turns"`
	Info       *meter  `json:"info"`
	ThreadName string  `json:"thread_name"`

	// Of a message, or of reasoning.
	Role        string   `json:"role"`
	Author      string   `json:"author"`
	Content     blocks   `json:"content"`
	Summary     blocks   `json:"summary"`
	Message     string   `json:"message"`
	Kind        string   `json:"kind"`
	Images      []string `json:"images"`
	LocalImages []string `json:"local_images"`
	Hint        string   `json:"user_facing_hint"`

	// Of a call that the model made, and of what it got back.
	CallID    string         `json:"call_id"`
	Name      string         `json:"name"`
	Namespace string         `json:"namespace"`
	Arguments wire.Embedded  `json:"arguments"`
	Input     string         `json:"input"`
	Action    jsontext.Value `json:"action"`
	Output    blocks         `json:"output"`

	report
	Item *payload `json:"item"`
}

// header is what a rollout says of its thread.
type header struct {
	Time         wire.Time      `json:"timestamp"`
	Root         string         `json:"session_id"`
	Parent       string         `json:"parent_thread_id"`
	ForkedFrom   string         `json:"forked_from_id"`
	Source       jsontext.Value `json:"source"`
	ThreadSource wire.Text      `json:"thread_source"`
	// OwnFrom is the ordinal of a subagent's first line after the copy of its parent's.
	OwnFrom int64 `json:"subagent_history_start_ordinal"`
	Base    *struct {
		End int64 `json:"end_ordinal_exclusive"`
	} `json:"history_base"`
	Git struct {
		Branch string `json:"branch"`
		Remote string `json:"repository_url"`
	} `json:"git"`
}

// report is what an event or an item says of a call that has ended.
type report struct {
	Status   wire.Text             `json:"status"`
	Success  *bool                 `json:"success"`
	Command  argv                  `json:"command"`
	ExitCode *int                  `json:"exit_code"`
	Printed  string                `json:"aggregated_output"`
	Took     duration              `json:"duration"`
	Changes  map[string]fileChange `json:"changes"`
	Server   string                `json:"server"`
	Tool     string                `json:"tool"`
	Query    string                `json:"query"`
	// These name the subagent that the call addressed, each in its own release.
	EventID   string   `json:"event_id"`
	NewThread string   `json:"new_thread_id"`
	Thread    string   `json:"agent_thread_id"`
	Receivers []string `json:"receiver_thread_ids"`
}

type fileChange struct {
	Type    string `json:"type"`
	Content string `json:"content"`
	Diff    string `json:"unified_diff"`
	MovedTo string `json:"move_path"`
}

type duration struct {
	Seconds int64 `json:"secs"`
	Nanos   int64 `json:"nanos"`
}

func (d duration) millis() int64 { return d.Seconds*1e3 + d.Nanos/1e6 }

// block is a piece of a message.
type block struct {
	Type  string `json:"type"`
	Text  string `json:"text"`
	Image string `json:"image_url"`
	Name  string `json:"name"`
	Path  string `json:"path"`
}

// blocks is content that was written as a list of pieces, or as one string.
type blocks []block

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (b *blocks) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	switch dec.PeekKind() {
	case '[':
		return json.UnmarshalDecode(dec, (*[]block)(b))
	case '{':
		var wrapped struct {
			Content blocks `json:"content"`
		}
		err := json.UnmarshalDecode(dec, &wrapped)
		*b = wrapped.Content
		return err
	case '"':
		quoted, err := dec.ReadValue()
		*b = blocks{{Text: wire.Unquote(quoted)}}
		return err
	}
	return dec.SkipValue()
}

// text joins the texts of the pieces.
func (b blocks) text(between string) string {
	var texts []string
	for _, piece := range b {
		if piece.Text != "" {
			texts = append(texts, piece.Text)
		}
	}
	return strings.Join(texts, between)
}

// problem is an error that was written as its message, or as an object with one.
type problem string

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (p *problem) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	value, err := dec.ReadValue()
	*p = problem(cmp.Or(wire.Loose[struct {
		Message wire.Text `json:"message"`
	}](value).Message, wire.Loose[wire.Text](value)))
	return err
}

// argv is a command that was written as a list of arguments, or as one line.
type argv []string

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (a *argv) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() == '"' {
		*a = argv{""}
		return json.UnmarshalDecode(dec, &(*a)[0])
	}
	return json.UnmarshalDecode(dec, (*[]string)(a))
}

// line returns the command as it would be typed, without the shell that ran it.
func (a argv) line() string {
	if len(a) == 1 {
		return a[0]
	}
	if len(a) > 2 && isShell(a[0], a[len(a)-2]) {
		return a[len(a)-1]
	}
	words := make([]string, len(a))
	for i, word := range a {
		if word == "" || strings.ContainsAny(word, " \t\n\"'$&|;<>()*?") {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		words[i] = word
	}
	return strings.Join(words, " ")
}

func isShell(program, flag string) bool {
	program, flag = strings.TrimSuffix(strings.ToLower(chat.BaseName(program)), ".exe"), strings.ToLower(flag)
	return (strings.HasSuffix(program, "sh") || program == "powershell" || program == "cmd") &&
		(flag == "-c" || flag == "-lc" || flag == "-command" || flag == "/c")
}

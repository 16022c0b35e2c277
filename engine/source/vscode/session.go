// Package vscode reads the files that VS Code keeps a chat in: the mutation log,
// the whole-session snapshot in all its versions, and the output of Export Chat.
package vscode

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/source/internal/wire"
)

// header is the root of a session, without its requests.
type header struct {
	Version          float64   `json:"version"`
	SessionID        wire.Text `json:"sessionId"`
	CreationDate     wire.Time `json:"creationDate"`
	CustomTitle      wire.Text `json:"customTitle"`
	ComputedTitle    wire.Text `json:"computedTitle"`
	WorkingDirectory resource  `json:"workingDirectory"`
}

// conversion is what one request gives.
type conversion struct {
	turn chat.Turn
	// conversation and credits are what it says of the whole session.
	conversation string
	credits      *float64
}

func convertRequest(raw jsontext.Value, options wire.Options) conversion {
	if raw.Kind() != '{' {
		return conversion{}
	}
	req := wire.Loose[request](raw)
	converted := conversion{req.turn(), req.Result.Metadata.SessionID, req.SessionCredits}
	if options.Digests {
		converted.turn.Trace.Digest = digestOf(raw)
	}
	return converted
}

// builder gathers a reading, request by request.
type builder struct{ reading chat.Reading }

// turn notes what a request says of the session. It reports false if it holds no turn.
func (b *builder) turn(converted conversion, line int) (chat.Turn, bool) {
	turn := converted.turn
	turn.Trace.Line = line
	if id := converted.conversation; id != "" && !slices.Contains(b.reading.Conversations, id) {
		b.reading.Conversations = append(b.reading.Conversations, id)
	}
	if total := converted.credits; total != nil && (b.reading.Credits == nil || *total > *b.reading.Credits) {
		b.reading.Credits = total
	}
	return turn, turn.ID != "" || turn.Prompt != "" || len(turn.Parts) > 0
}

// digestOf is equal for values that are equal as JSON.
func digestOf(raw jsontext.Value) string {
	canonical := raw.Clone()
	if err := canonical.Canonicalize(wire.Tolerant); err != nil {
		canonical = raw
	}
	return fmt.Sprintf("%x", sha256.Sum256(canonical))
}

func (b *builder) finish(root header) chat.Reading {
	b.reading.SessionID = string(root.SessionID)
	b.reading.Title = string(cmp.Or(root.CustomTitle, root.ComputedTitle))
	b.reading.Created = chat.Time(root.CreationDate)
	b.reading.Folder = root.WorkingDirectory.FilePath()
	return b.reading
}

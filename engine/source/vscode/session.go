// Package vscode reads the files that VS Code keeps a chat in: the mutation log,
// the whole-session snapshot in all its versions, and the output of Export Chat.
package vscode

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/source/internal/wire"
	"cce/engine/textfile"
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
	// pieces counts those of its response, and tooLarge says why some of it was left out.
	pieces   int
	tooLarge error
}

// What is read of a request that is too large: its first fields, up to this size each.
const (
	maxSmallFields = 64
	maxSmallField  = 100 << 10
)

// smallFields returns an object without its large fields, so that a turn keeps its id and its prompt.
func smallFields(raw jsontext.Value) jsontext.Value {
	small, dec := newObject(), jsontext.NewDecoder(bytes.NewBuffer(raw), wire.Tolerant)
	_, err := dec.ReadToken()
	for tried := 0; err == nil && dec.PeekKind() == '"' && tried < maxSmallFields; tried++ {
		var token jsontext.Token
		if token, err = dec.ReadToken(); err != nil {
			break
		}
		name := token.String()
		var value jsontext.Value
		if value, err = dec.ReadValue(); err == nil && len(value) <= maxSmallField {
			small.fields[name] = &node{raw: value.Clone()}
		}
	}
	return small.appendJSON(nil)
}

func convertRequest(raw jsontext.Value, options wire.Options) conversion {
	if raw.Kind() != '{' {
		return conversion{}
	}
	var digest string
	if options.Digests {
		digest = digestOf(raw)
	}
	var req request
	var err error = &wire.LimitError{Limit: wire.MaxText >> 20, Of: "MiB"}
	size := len(raw)
	if size <= wire.MaxText {
		err = wire.Decode(raw, &req)
	}
	if _, tooLarge := errors.AsType[*wire.LimitError](err); tooLarge {
		req, err = wire.Loose[request](smallFields(raw)), fmt.Errorf("a turn has %w, so only its small fields were read", err)
	} else if err != nil {
		req, err = request{}, nil
	}
	textfile.Reclaim(size)
	converted := conversion{req.turn(), req.Result.Metadata.SessionID, req.SessionCredits, len(req.Response), err}
	converted.turn.Trace.Digest = digest
	return converted
}

// builder gathers a reading, request by request.
type builder struct {
	reading chat.Reading
	// warnings are about single requests. Stopped says why no more of them are taken.
	warnings      wire.Warnings
	stopped       error
	tally         wire.Tally
	conversations map[string]bool
}

func newBuilder(reading chat.Reading) *builder {
	return &builder{reading: reading, conversations: map[string]bool{}}
}

// turn notes what a request says of the session. It reports false if it holds no turn.
func (b *builder) turn(converted conversion, line int) (chat.Turn, bool) {
	turn := converted.turn
	turn.Trace.Line = line
	b.tally.Add(&turn)
	b.tally.Parts += max(converted.pieces-len(turn.Parts), 0) / 2 // they cost time, but no memory
	if b.stopped = b.tally.Err(); b.stopped != nil {
		b.warnings.AddFirst(line, b.stopped)
		return turn, false
	}
	if converted.tooLarge != nil {
		b.warnings.Add(line, converted.tooLarge)
	}
	if id := converted.conversation; id != "" && !b.conversations[id] {
		b.reading.Conversations, b.conversations[id] = append(b.reading.Conversations, id), true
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
	b.reading.Warnings = append(b.warnings.List(), b.reading.Warnings...)
	b.reading.SessionID = string(root.SessionID)
	b.reading.Title = string(cmp.Or(root.CustomTitle, root.ComputedTitle))
	b.reading.Created = chat.Time(root.CreationDate)
	b.reading.Folder = root.WorkingDirectory.FilePath()
	return b.reading
}

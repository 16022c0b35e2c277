// Package source is the way in for every format: bytes in, a chat.Reading out.
// A format is told by its content, so that a renamed file reads the same.
package source

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/contain"
	"cce/engine/source/events"
	"cce/engine/source/exported"
	"cce/engine/source/internal/wire"
	"cce/engine/source/raven"
	"cce/engine/source/vscode"
)

// Options says where a file came from and what to take from it besides its turns.
type Options = wire.Options

// NotAChat starts the error for sound JSON of some other kind.
const NotAChat = wire.NotAChat

// SeveralError is the error for a file that holds several sessions' documents.
type SeveralError = exported.SeveralError

// Backend reads one family of formats.
type Backend struct {
	read func(io.Reader, Options) (chat.Reading, error)
	// Appends is true of a format that grows by whole lines.
	Appends bool
	// keys are the top-level names that only this backend's records have.
	keys []string
	// follow is set for a format whose reading can go on when its file grows.
	follow func(Options) Continuation
	// guessed means that only the file's name speaks for this backend.
	guessed bool
}

var (
	snapshots = Backend{read: vscode.ReadSnapshot, keys: []string{"requests", "sessionId", "creationDate", "responderUsername", "requesterUsername", "initialLocation"}}
	logs      = Backend{read: vscode.ReadLog, Appends: true, follow: followLog, keys: []string{"kind", "k", "v"}}
	eventLogs = Backend{read: events.Read, Appends: true, keys: []string{"type", "data", "parentId"}}
	ravenLogs = Backend{read: raven.Read, Appends: true, keys: []string{"schema_version", "event_id", "event_type"}}
	exports   = Backend{read: exported.Read, keys: []string{"aliases", "turns", "sessions"}}

	backends = []Backend{snapshots, logs, eventLogs, ravenLogs, exports}
)

// Read takes UTF-8. It fails only if nothing in the file can be read, or if the reader panics.
func (b Backend) Read(r io.Reader, options Options) (reading chat.Reading, err error) {
	err = contain.Panic(func() (err error) {
		reading, err = b.read(r, options)
		return err
	})
	return reading, err
}

// sniffBytes is how much of a file is looked at to tell its format.
const sniffBytes = 64 << 10

// Detect returns the backend for the text in r, and a reader that still has all of it.
func Detect(r io.Reader, path string) (Backend, io.Reader, error) {
	buffered := bufio.NewReaderSize(r, sniffBytes)
	head, err := buffered.Peek(sniffBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return Backend{}, nil, err
	}
	for rest, more := bytes.TrimSpace(head), true; more; _, rest, more = bytes.Cut(rest, []byte("\n")) {
		if backend, ok := backendOfObject(rest); ok {
			return backend, buffered, nil
		}
	}
	backend := backendOfName(path)
	backend.guessed = true
	return backend, buffered, nil
}

func backendOfName(path string) Backend {
	switch path = chat.NormalPath(path); {
	case !strings.HasSuffix(path, ".jsonl"):
		return snapshots
	case strings.Contains(path, "/transcripts/") || strings.Contains(path, "/session-state/"):
		return eventLogs
	}
	return logs
}

// backendOfObject goes by the names of the object that text starts with.
func backendOfObject(text []byte) (Backend, bool) {
	if !bytes.HasPrefix(text, []byte("{")) {
		return Backend{}, false
	}
	dec := jsontext.NewDecoder(bytes.NewBuffer(text), wire.Tolerant)
	for _, err := dec.ReadToken(); err == nil && dec.PeekKind() == '"'; err = dec.SkipValue() {
		name, err := dec.ReadToken()
		if err != nil {
			break
		}
		if at := slices.IndexFunc(backends, func(b Backend) bool { return slices.Contains(b.keys, name.String()) }); at >= 0 {
			return backends[at], true
		}
	}
	return Backend{}, false
}

// Read reads UTF-8 text in any format.
func Read(r io.Reader, options Options) (chat.Reading, error) {
	backend, text, err := Detect(r, options.Path)
	if err != nil {
		return chat.Reading{}, err
	}
	return backend.Read(text, options)
}

// Whole reports whether a line that lacks its line feed is nonetheless complete.
func Whole(line []byte) bool {
	line = bytes.TrimSpace(line)
	return len(line) == 0 || string(line) == "}" || (line[0] == '{' && jsontext.Value(line).IsValid(wire.Tolerant)) || wire.EndsInRecord(line)
}

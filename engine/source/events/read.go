// Package events reads event logs: the transcripts of Copilot Chat, and the
// sessions of Copilot CLI and the Copilot harness. They share one envelope.
package events

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strings"

	"cce/engine/chat"
	"cce/engine/source/internal/wire"
)

// Read splits an event log into turns, in the order of the file.
func Read(r io.Reader, options wire.Options) (chat.Reading, error) {
	path := chat.NormalPath(options.Path)
	l := &log{
		reading:       chat.Reading{Format: chat.FormatTranscript},
		inTranscripts: strings.Contains(path, "/transcripts/"),
		visited:       map[string]bool{},
	}
	if strings.Contains(path, "/session-state/") {
		l.reading.Format = chat.FormatCLI
	}
	var warnings wire.Warnings
	readable := false
	err := wire.Records(r, &warnings, func(line int, record []byte) error {
		var e event
		if err := wire.Decode(record, &e); err != nil {
			return err
		}
		readable = readable || e.Type != ""
		l.apply(&e, line)
		if options.Digests && l.current != nil {
			l.current.turn.Trace.Digest = fmt.Sprintf("%x", sha256.Sum256(append([]byte(l.current.turn.Trace.Digest), record...)))
		}
		return nil
	})
	if l.reading.Warnings = warnings.List(); err == nil && !readable && len(l.reading.Warnings) > 0 {
		err = errors.New(l.reading.Warnings[0])
	}
	if err != nil {
		return chat.Reading{}, err
	}
	l.endSegment()
	chat.Identify(l.reading.Turns)
	return l.reading, nil
}

// log is the state of reading one file.
type log struct {
	reading       chat.Reading
	inTranscripts bool
	visited       map[string]bool
	current       *segment
	model, mode   string
}

func (l *log) isTranscript() bool { return l.reading.Format == chat.FormatTranscript }

func (l *log) apply(e *event, line int) {
	// In a transcript the chain of parents breaks when the window reloads, and
	// the prompt that follows may not be logged.
	if l.isTranscript() && e.ParentID.Kind() == 'n' {
		l.endSegment()
	}
	switch e.Type {
	case "session.start", "session.resume":
		l.start(e)
	case "session.context_changed":
		l.moveTo(e)
	case "session.model_change", "session.auto_mode_resolved":
		l.model = cmp.Or(e.Data.NewModel, e.Data.ChosenModel, l.model)
	case "session.mode_changed":
		l.mode = e.Data.NewMode
	case "user.message":
		if l.current != nil && l.current.takesPrompt(e, l.isTranscript()) {
			return
		}
		l.beginSegment(e, line)
		l.current.prompt(e, l.isTranscript())
	case "assistant.turn_start", "assistant.message", "assistant.reasoning", "tool.execution_start", "tool.execution_complete", "session.error":
		if l.current == nil && e.Type == "tool.execution_complete" {
			return
		}
		if l.current == nil || l.current.endsReplay(e) {
			l.beginSegment(e, line)
		}
		fallthrough
	default:
		if l.current != nil {
			l.current.apply(e, l.isTranscript())
		}
	}
}

func (l *log) start(e *event) {
	l.reading.SessionID = cmp.Or(l.reading.SessionID, string(e.Data.SessionID))
	l.reading.Created = cmp.Or(l.reading.Created, chat.Time(cmp.Or(e.Data.StartTime, e.Time)))
	l.moveTo(e)
	l.model = cmp.Or(e.Data.SelectedModel, l.model)
	if e.Type == "session.start" {
		l.reading.Format = chat.FormatCLI
		if e.Data.VSCodeVersion != "" || l.inTranscripts {
			l.reading.Format = chat.FormatTranscript
		}
	}
}

// moveTo notes the folders that e names. The root of a disk is none of them: it
// is where a program runs that was given no folder.
func (l *log) moveTo(e *event) {
	at := cmp.Or(e.Data.location, e.Data.Context)
	for _, folder := range []string{at.GitRoot, at.Cwd} {
		if chat.IsRoot(folder) {
			continue
		}
		if !l.visited[folder] {
			l.visited[folder] = true
			l.reading.Folders = append(l.reading.Folders, folder)
		}
		if e.AgentID == "" {
			l.reading.Folder = folder
		}
	}
}

func (l *log) beginSegment(e *event, line int) {
	l.endSegment()
	l.current = newSegment(chat.Turn{
		ID: string(e.ID), Time: chat.Time(e.Time), Model: l.model, Mode: l.mode, State: chat.Running,
		Trace: chat.Provenance{Line: line},
	})
}

func (l *log) endSegment() {
	if l.current == nil {
		return
	}
	if turn := l.current.finish(); l.current.prompted || len(turn.Parts) > 0 || turn.Error != "" {
		if last := len(l.reading.Turns) - 1; last >= 0 && l.reading.Turns[last].State == chat.Running {
			l.reading.Turns[last].State = chat.Complete
		}
		if !l.isTranscript() {
			turn.Trace.Response = l.current.responseID()
		}
		l.reading.Turns = append(l.reading.Turns, turn)
	}
	l.current = nil
}

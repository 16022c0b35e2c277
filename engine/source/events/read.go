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
		calls:         newCalls(),
		images:        images{onImage: options.OnImage, assets: map[string]string{}},
	}
	if strings.Contains(path, "/session-state/") {
		l.reading.Format = chat.FormatCLI
	}
	var warnings wire.Warnings
	var tally wire.Tally
	readable := false
	err := wire.Records(r, &warnings, func(line int, record []byte) error {
		var e event
		if err := wire.Decode(record, &e); err != nil {
			return err
		}
		readable = readable || e.Type != ""
		tally.Turns, tally.Parts = len(l.segments), tally.Parts+len(e.Data.Attachments)+l.calls.steps
		l.calls.steps, tally.Text = 0, tally.Text+e.textSize()
		if err := tally.Err(); err != nil {
			return err
		}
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
	l.finish()
	return l.reading, nil
}

// textSize is about how much of the event a turn may keep.
func (e *event) textSize() int {
	d := &e.Data
	size := len(cmp.Or(d.Content, d.Transformed)) + len(d.Reasoning) + len(d.Arguments) + len(cmp.Or(d.Result.Content, d.Result.Detailed)) +
		len(d.Error) + len(d.Message) + len(d.Summary) + len(d.Compacted)
	for _, request := range d.ToolRequests {
		size += len(request.Arguments)
	}
	return size
}

// log is the state of reading one file.
type log struct {
	reading       chat.Reading
	inTranscripts bool
	visited       map[string]bool
	// segments stay open to the end, as a subagent can outlive its turn.
	segments []*segment
	current  *segment
	// waiting holds injected messages that came between two turns.
	waiting     []message
	calls       *calls
	images      images
	meter       meter
	model, mode string
}

func (l *log) isTranscript() bool { return l.reading.Format == chat.FormatTranscript }

func (l *log) apply(e *event, line int) {
	// In a transcript the chain of parents breaks when the window reloads, and
	// the prompt that follows may not be logged.
	if l.isTranscript() && e.ParentID.Kind() == 'n' {
		l.endSegment()
	}
	if e.Type == "assistant.message" {
		l.meter.message(e)
	}
	switch {
	case e.Type == withheldEvent:
		l.beginSegment(e, line)
		l.current.withheld, l.reading.Withheld = true, append(l.reading.Withheld, line)
	case e.Type == "session.context_changed":
		l.moveTo(e)
	case e.Type == "session.binary_asset":
		l.images.addAsset(e.Data.binary)
	case e.Type == "session.usage_record":
		l.recordUsage(e)
	case e.Type == "tool.execution_complete":
		l.endCall(e)
	case e.fromSubagent() || e.Type == "subagent.started" || e.Type == "subagent.failed":
		l.applySubagent(e, line)
	default:
		l.applyMain(e, line)
	}
}

func (l *log) applyMain(e *event, line int) {
	switch e.Type {
	case "session.start", "session.resume":
		l.start(e)
		l.meter.beginRun()
	case "session.model_change", "session.auto_mode_resolved":
		l.model = cmp.Or(e.Data.NewModel, e.Data.ChosenModel, l.model)
	case "session.mode_changed":
		l.mode = e.Data.NewMode
	case "session.usage_checkpoint":
		l.meter.checkpoint(e, l.current)
	case "session.shutdown":
		l.meter.shutdown(e, l.segments)
	case "user.message":
		l.userMessage(e, line)
	default:
		if isWork(e) {
			l.resumeWork(e, line)
		}
		if l.current != nil {
			l.current.apply(e, l.isTranscript())
		}
	}
}

// recordUsage counts a request in the turn that made it, or that started the subagent which did.
func (l *log) recordUsage(e *event) {
	turn := l.current
	if call := l.calls.caller(e); call != nil {
		turn = call.segment
	}
	l.meter.record(e, turn)
}

// isWork reports whether e is part of an answer, and so needs a turn.
func isWork(e *event) bool {
	switch e.Type {
	case "assistant.turn_start", "assistant.message", "assistant.reasoning", "tool.execution_start", "session.error":
		return true
	}
	return false
}

func (l *log) userMessage(e *event, line int) {
	if l.current != nil && l.isTranscript() && l.current.takesPrompt() {
		return
	}
	m := messageOf(e, line, l.isTranscript())
	answering := l.current != nil && l.current.turn.State == chat.Running
	if answering {
		m = m.inMidAnswer()
	}
	if m.injected {
		l.waiting = append(l.waiting, m)
		if answering {
			l.placeWaiting()
		}
		return
	}
	l.beginSegment(e, line)
	l.placeWaiting()
	l.current.prompt(m)
	for _, sent := range e.Data.Attachments {
		l.current.attachments = append(l.current.attachments, l.images.attach(sent))
	}
}

// resumeWork finds the turn for work that no prompt came right before. A skill
// goes on with the last turn, while a reminder that is answered is a turn of its own.
func (l *log) resumeWork(e *event, line int) {
	switch {
	case len(l.waiting) > 0 && (l.current == nil || !l.waiting[0].skill):
		l.beginSegment(l.waiting[0].event, l.waiting[0].line)
		l.current.prompt(message{automatic: true})
	case l.current == nil || l.current.endsReplay(e):
		l.beginSegment(e, line)
	}
	l.placeWaiting()
}

func (l *log) placeWaiting() {
	for _, m := range l.waiting {
		l.current.inject(m)
	}
	l.waiting = nil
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
	l.current = newSegment(l.calls, chat.Turn{
		ID: string(e.ID), Time: chat.Time(e.Time), Model: l.model, Mode: l.mode, State: chat.Running,
		Trace: chat.Provenance{Line: line},
	})
	l.segments = append(l.segments, l.current)
}

func (l *log) endSegment() {
	if l.current != nil {
		l.current.ended = true
	}
	l.current = nil
}

func (l *log) finish() {
	if l.current != nil {
		l.placeWaiting()
	}
	for _, s := range l.segments {
		turn := s.finish()
		if s.withheld || (!s.prompted && len(turn.Parts) == 0 && turn.Error == "") {
			continue
		}
		turn.Attachments = l.images.resolve(s.attachments)
		if !l.isTranscript() {
			turn.Trace.Response = s.responseID()
		}
		if last := len(l.reading.Turns) - 1; last >= 0 && l.reading.Turns[last].State == chat.Running {
			l.reading.Turns[last].State = chat.Complete
		}
		l.reading.Turns = append(l.reading.Turns, turn)
	}
	chat.Identify(l.reading.Turns)
}

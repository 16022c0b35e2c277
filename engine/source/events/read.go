// Package events reads event logs: the transcripts of Copilot Chat, and the
// sessions of Copilot CLI and the Copilot harness. They share one envelope.
package events

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/source/agent"
	"cce/engine/source/internal/wire"
)

// Read splits an event log into turns, in the order of the file.
func Read(r io.Reader, options wire.Options) (chat.Reading, error) { return newLog(options).Read(r) }

// Follow returns a log that has read nothing, for a file that is likely to grow.
func Follow(options wire.Options) agent.Continuation {
	l := newLog(options)
	l.calls.described = map[*step]*description{}
	return l
}

func newLog(options wire.Options) *log {
	path := chat.NormalPath(options.Path)
	l := &log{
		reading:       chat.Reading{Format: chat.FormatTranscript},
		digests:       options.Digests,
		inTranscripts: strings.Contains(path, "/transcripts/"),
		visited:       map[string]bool{},
		skills:        map[string]wire.Text{},
		meter:         meter{receipts: map[receiptID]bool{}},
		calls:         newCalls(),
		images:        images{onImage: options.OnImage, assets: map[string]string{}},
	}
	if strings.Contains(path, "/session-state/") {
		l.reading.Format = chat.FormatCLI
	}
	return l
}

// Read implements agent.Continuation.
func (l *log) Read(r io.Reader) (chat.Reading, error) {
	tally := &l.tally
	err := l.place.Records(r, &l.warnings, func(line int, record []byte) error {
		var e event
		if err := wire.Decode(record, &e); err != nil {
			return err
		}
		l.readable = l.readable || e.Type != ""
		l.resolveSkill(&e)
		tally.Turns, tally.Parts = len(l.segments), tally.Parts+len(e.Data.Attachments)+l.calls.steps
		l.calls.steps, tally.Text = 0, tally.Text+e.textSize()
		if err := tally.Err(); err != nil {
			return err
		}
		l.apply(&e, line)
		if l.digests && l.current != nil {
			l.current.turn.Trace.Digest = fmt.Sprintf("%x", sha256.Sum256(append([]byte(l.current.turn.Trace.Digest), record...)))
		}
		return nil
	})
	if l.reading.Warnings = l.warnings.List(); err == nil && !l.readable && len(l.reading.Warnings) > 0 {
		err = errors.New(l.reading.Warnings[0])
	}
	if err != nil {
		return chat.Reading{}, err
	}
	return l.finished(), nil
}

// CanGoOn implements agent.Continuation.
func (l *log) CanGoOn() bool { return !l.place.InRecord }

// partBytes is roughly what a step weighs besides its text.
const partBytes = 600

// Size implements agent.Continuation.
func (l *log) Size() int64 { return int64(l.tally.Text + partBytes*l.tally.Parts) }

// textSize is about how much of the event a turn may keep.
func (e *event) textSize() int {
	d := &e.Data
	size := len(cmp.Or(d.Content, d.Transformed)) + len(d.Reasoning) + len(d.Arguments) + len(cmp.Or(d.Result.Content, d.Result.Detailed)) +
		len(d.Error) + len(d.Message) + len(d.Summary) + len(d.Compacted) + d.Response.size()
	for i := range d.Attachments {
		size += len(d.Attachments[i].Text) + len(d.Attachments[i].Payload)
	}
	for _, request := range d.ToolRequests {
		size += len(request.Arguments)
	}
	return size
}

// log is the state of reading one file.
type log struct {
	place    wire.Place
	warnings wire.Warnings
	tally    wire.Tally
	// readable means that some line was an event.
	readable, digests bool

	reading       chat.Reading
	inTranscripts bool
	visited       map[string]bool
	// segments stay open to the end, as a subagent can outlive its turn.
	segments []*segment
	current  *segment
	// waiting holds injected messages that came between two turns.
	waiting []message
	calls   *calls
	images  images
	meter   meter
	// skills holds the text of each skill by its name.
	skills map[string]wire.Text
	// agent is the custom agent that the user chose.
	model, mode, agent, branch string
}

// resolveSkill fills in the text of a skill that e only refers to.
func (l *log) resolveSkill(e *event) {
	switch e.Type {
	case "skill.invoked":
		l.skills[e.Data.Skill] = e.Data.Content
	case "skill.context_delivered_ref":
		e.Data.Content = l.skills[strings.TrimPrefix(string(e.Data.Source), "skill-")]
	}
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
	l.recordUsage(e)
	switch {
	case e.Type == withheldEvent:
		l.beginSegment(e, line)
		l.current.withheld, l.reading.Withheld = true, append(l.reading.Withheld, line)
	case e.Type == "session.context_changed":
		l.moveTo(e)
	case e.Type == "session.binary_asset":
		l.images.addAsset(e.Data.binary)
	case e.Type == "permission.completed":
		if call := l.calls.find(e); call != nil && !call.ended && e.refused() {
			call.part.Outcome = chat.OutcomeDenied
		}
	case e.Type == "tool.execution_complete":
		l.endCall(e)
	case e.fromSubagent() || e.Type == "subagent.started" || e.Type == "subagent.completed" || e.Type == "subagent.failed":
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
	case "subagent.selected", "subagent.deselected":
		l.agent = e.Data.AgentName
	case "session.handoff":
		notice := chat.Part{Type: chat.NoticePart, Kind: chat.KindSummary, Title: "Handed over from another session"}
		notice.Text = string(e.Data.Summary)
		if notice.Text != "" {
			l.waiting = append(l.waiting, message{event: e, line: line, notices: []chat.Part{notice}, injected: true})
		}
	case "session.usage_checkpoint":
		l.meter.checkpoint(e, l.current, l.segments)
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
	var paid receipt
	switch e.Type {
	case "session.usage_record":
		paid = e.Data.Usage
		l.meter.recorded = l.meter.recorded || paid.tokens != tokens{}
	case "tool.execution_complete":
		paid = e.Data.ToolUsage
	case "session.compaction_complete":
		// No record repeats it. In a log without records, the totals may.
		if len(l.meter.receipts) > 0 {
			paid = e.Data.CompactionUsage
		}
	}
	if paid == (receipt{}) {
		return
	}
	turn := l.current
	if call := cmp.Or(l.calls.caller(e), l.calls.agents[paid.ParentCall]); call != nil {
		turn = call.segment
	}
	l.meter.record(paid, turn)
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
	l.mode = cmp.Or(e.Data.AgentMode, l.mode)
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

// moveTo notes the folders and the branch that e names. The root of a disk is none of them: it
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
	if e.AgentID != "" || at.Cwd == "" || at.GitPending {
		return
	}
	l.branch, l.reading.Repository = at.Branch, ""
	if at.Repository != "" && at.Host != "" {
		l.reading.Repository = "https://" + at.Host + "/" + string(at.Repository)
	}
	// A turn that makes a branch does its work on that one.
	if e.Type == "session.context_changed" && l.current != nil && l.current.turn.State == chat.Running {
		l.current.turn.Branch = l.branch
	}
}

func (l *log) beginSegment(e *event, line int) {
	l.endSegment()
	l.current = newSegment(l.calls, chat.Turn{
		ID: string(e.ID), Time: chat.Time(e.Time), Model: l.model, Mode: cmp.Or(l.agent, l.mode), Branch: l.branch, State: chat.Running,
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

// finished returns what the lines so far say. Later lines change nothing in it, nor it anything that they go on from.
func (l *log) finished() chat.Reading {
	reading := l.reading
	reading.Folders, reading.Withheld = slices.Clip(reading.Folders), slices.Clip(reading.Withheld)
	reading.Turns = slices.Grow(reading.Turns, len(l.segments))
	for _, s := range l.segments {
		var waiting []message
		if s == l.current {
			waiting = l.waiting
		}
		turn := s.finished(waiting)
		if s.withheld || (!s.prompted && len(turn.Parts) == 0 && turn.Error == "") {
			continue
		}
		turn.Attachments = l.images.resolve(s.attachments)
		if !l.isTranscript() {
			turn.Trace.Response = s.responseID()
		}
		if last := len(reading.Turns) - 1; last >= 0 && reading.Turns[last].State == chat.Running {
			reading.Turns[last].State = chat.Complete
		}
		reading.Turns = append(reading.Turns, turn)
	}
	if len(reading.Turns) == 0 {
		reading.Turns = nil
	}
	chat.Identify(reading.Turns)
	return reading
}

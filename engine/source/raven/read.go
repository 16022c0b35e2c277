package raven

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/source/internal/toolcall"
	"cce/engine/source/internal/wire"
)

// errorPrefix starts the answer of a turn that failed.
const errorPrefix = "Error: "

// Read gathers a journal's events into turns.
func Read(r io.Reader, options wire.Options) (chat.Reading, error) {
	j := &journal{reading: chat.Reading{Format: chat.FormatRaven}, places: map[string]int{}}
	var warnings wire.Warnings
	var tally wire.Tally
	err := wire.Records(r, &warnings, func(line int, record []byte) error {
		// An event adds at most one part.
		tally = wire.Tally{Turns: len(j.reading.Turns), Parts: tally.Parts + 1, Text: tally.Text + len(record)}
		if err := tally.Err(); err != nil {
			return err
		}
		var event Event
		if err := wire.Decode(record, &event); err != nil {
			return err
		}
		if turn := j.apply(event, line); turn != nil && options.Digests {
			turn.Trace.Digest = fmt.Sprintf("%x", sha256.Sum256(append([]byte(turn.Trace.Digest), record...)))
		}
		return nil
	})
	if j.reading.Warnings = warnings.List(); err == nil && j.reading.SessionID == "" &&
		len(j.reading.Turns) == 0 && len(j.reading.Warnings) > 0 {
		err = errors.New(j.reading.Warnings[0])
	}
	if err != nil {
		return chat.Reading{}, err
	}
	chat.Identify(j.reading.Turns)
	return j.reading, nil
}

// journal is the state of reading one file.
type journal struct {
	reading chat.Reading
	// places gives the latest turn with each id.
	places map[string]int
}

// apply returns the turn that the event bore on, if any.
func (j *journal) apply(event Event, line int) *chat.Turn {
	at, r := chat.Time(wire.Loose[wire.Time](event.Timestamp)), &j.reading
	r.SessionID, r.Created, r.Title = cmp.Or(r.SessionID, event.SessionID), cmp.Or(r.Created, at), cmp.Or(event.Title, r.Title)
	if r.Folder == "" && event.Workspace.URI != "" {
		uri := chat.ParseURI(event.Workspace.URI)
		r.Folder = uri.FilePath()
		if uri.Scheme != "file" {
			r.Remote = uri.Authority
		}
	}
	took := time.Duration(*cmp.Or(event.TimingMS, new(0.0))) * time.Millisecond
	switch strings.ToLower(event.Type) {
	case typeTurnStart:
		turn := j.unfinished(event.TurnID, at, line)
		turn.Prompt, turn.Model = textOf(cmp.Or(event.User, &message{}).Text), event.Model
		return turn
	case typeToolCall:
		turn := j.unfinished(event.TurnID, at.Add(-took), line)
		turn.Parts = append(turn.Parts, callOf(event, at.Add(-took), took))
		if event.User != nil {
			turn.Prompt = textOf(event.User.Text)
		}
		return turn
	case typeTurn:
		turn := j.unfinished(event.TurnID, at.Add(-took), line)
		finish(turn, event)
		turn.DurationMS = took.Milliseconds()
		if took > 0 {
			turn.Time = at.Add(-took)
		}
		return turn
	case typeTag:
		return j.tag(event)
	case typeAction:
		j.action(event, at)
	}
	return nil
}

// unfinished returns the turn that an event belongs to. Tool calls come before their turn's own event.
func (j *journal) unfinished(id string, began chat.Time, line int) *chat.Turn {
	at, known := j.places[id]
	if !known || j.reading.Turns[at].State != chat.Running {
		at = len(j.reading.Turns)
		j.places[id] = at
		j.reading.Turns = append(j.reading.Turns, chat.Turn{ID: id, Time: began, State: chat.Running, Trace: chat.Provenance{Line: line}})
	}
	return &j.reading.Turns[at]
}

func finish(turn *chat.Turn, event Event) {
	user, answer := cmp.Or(event.User, &message{}), textOf(cmp.Or(event.Assistant, &message{}).Text)
	turn.Prompt, turn.Model, turn.Usage, turn.Cites = textOf(user.Text), event.Model, event.Usage, event.Cites
	if selection := textOf(user.Selection); selection != "" {
		turn.Attachments = []chat.Attachment{{Kind: "selection", Name: "Selection", Text: selection}}
	}
	turn.State, turn.Error = chat.Complete, event.Error
	if cause, failed := strings.CutPrefix(answer, errorPrefix); failed && (event.State == "" || cause == event.Error) {
		turn.Error, answer = cause, ""
	}
	if event.State == chat.Cancelled {
		turn.State = chat.Cancelled
	} else if turn.Error != "" {
		turn.State = chat.Failed
	}
	if answer != "" {
		turn.Parts = append(turn.Parts, chat.Part{Type: chat.TextPart, Text: answer})
	}
}

func callOf(event Event, began chat.Time, took time.Duration) chat.Part {
	called, result := cmp.Or(event.Tool, &tool{}), cmp.Or(event.Result, &outcome{OK: true})
	call := chat.Part{
		Type: chat.ToolPart, ID: event.ID, Name: called.Name, Input: textOf(called.Input),
		Output:  cmp.Or(textOf(result.Reply), result.Error),
		Started: began, DurationMS: took.Milliseconds(),
	}
	if !result.OK {
		call.Outcome = chat.OutcomeFailed
	}
	// What these return is other chats' text, which must not be found a second time here.
	if slices.Contains([]string{"ck3_journal", "ck3_ctx", "ck3_get_card"}, call.Name) {
		call.Kind = chat.KindRead
	}
	toolcall.Describe(&call)
	return call
}

// textOf returns a field as text, and of a truncated one what is left.
func textOf(field jsontext.Value) string {
	if field.Kind() == '{' {
		if cut := wire.Loose[truncation](field); cut.Truncated && cut.SHA256 != "" {
			return fmt.Sprintf("%s\n\n[Cut short when it was recorded: %d bytes, SHA-256 %s]", cut.Preview, cut.Bytes, cut.SHA256)
		}
	}
	return string(wire.Loose[wire.Embedded](field))
}

func (j *journal) tag(event Event) (turn *chat.Turn) {
	if at, known := j.places[event.TurnID]; known {
		turn = &j.reading.Turns[at]
	}
	for _, name := range event.Tags {
		switch name = chat.TagName(name); {
		case name == "":
		case turn == nil && !slices.Contains(j.reading.Tags, name):
			j.reading.Tags = append(j.reading.Tags, name)
		case turn != nil && !slices.ContainsFunc(turn.Given, func(tag chat.Tag) bool { return tag.Name == name }):
			turn.Given = append(turn.Given, chat.Tag{Name: name, Text: event.Note})
		}
	}
	return turn
}

func (j *journal) action(event Event, at chat.Time) {
	action := chat.Action{
		// Every journal counts its actions from a0001, so the id takes in the session's.
		ID:    cmp.Or(event.CCEID, fmt.Sprintf("%.4x", sha256.Sum256([]byte(j.reading.SessionID+"/"+event.ActionID)))),
		Title: event.ActionTitle, Details: event.Details, Tags: event.Tags, Priority: "medium", Status: chat.ActionOpen, Created: at,
	}
	if status := strings.ToLower(event.Status); slices.Contains(chat.ActionStatuses(), status) {
		action.Status = status
	}
	if _, known := j.places[event.TurnID]; known {
		action.TurnID = event.TurnID
	}
	j.reading.Actions = append(j.reading.Actions, action)
}

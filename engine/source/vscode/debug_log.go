package vscode

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/source/agent"
	"cce/engine/source/internal/toolcall"
	"cce/engine/source/internal/wire"
)

// FormatDebugLog is what Copilot Chat writes of each model call and tool call, if the user turns that on.
const FormatDebugLog chat.Format = "debug-log"

const (
	debugLogsName = "debug-logs"
	mainLogName   = "main.jsonl"
)

var debugLogParser = agent.Parser{
	Parse: readDebugLog, Trim: trimDebugLine, Appends: true,
	Recognises: func(members agent.Members) bool { return members.Has("ts", "sid", "type") },
	Guess:      func(path string) bool { return strings.Contains(path, "/"+debugLogsName+"/") },
}

// isSubagent tells a subagent's label from those of the requests that make a title or sort a prompt.
func isSubagent(label string) bool { return strings.Contains(strings.ToLower(label), "subagent") }

// isDebugLog reports whether a file in a session's folder of debug logs is about its chat.
func isDebugLog(name string) bool {
	return name == mainLogName || (isSubagent(name) && strings.HasSuffix(name, ".jsonl"))
}

// readDebugLog reads the log of a session, or of one of its subagents.
func readDebugLog(r io.Reader, options wire.Options) (chat.Reading, error) {
	var records []*debugRecord
	var warnings wire.Warnings
	var tally wire.Tally
	readable := false
	err := wire.Records(r, &warnings, func(line int, text []byte) error {
		record := &debugRecord{line: line}
		if err := wire.Decode(text, record); err != nil {
			return err
		}
		readable = readable || record.Type != ""
		if !slices.Contains(debugTypes, record.Type) {
			return nil
		}
		tally.Parts, tally.Text = tally.Parts+1, tally.Text+record.Attrs.size()
		if record.Type == "user_message" {
			tally.Turns++
		}
		records = append(records, record)
		return tally.Err()
	})
	reading := chat.Reading{Format: FormatDebugLog, Warnings: warnings.List()}
	if err == nil && !readable && len(reading.Warnings) > 0 {
		err = errors.New(reading.Warnings[0])
	}
	if err != nil {
		return chat.Reading{}, err
	}
	// A record is written when its span ends.
	slices.SortStableFunc(records, func(a, b *debugRecord) int { return cmp.Compare(a.Time, b.Time) })
	if label := identifyDebugLog(&reading, records, options.Path); !reading.IsChild() || isSubagent(label) {
		reading.Turns = debugTurns(records)
	}
	return reading, nil
}

// identifyDebugLog notes whose log it is, and returns a child's label. The path tells what a log that was cut has lost.
func identifyDebugLog(reading *chat.Reading, records []*debugRecord, file string) (label string) {
	var own, parent string
	for _, record := range records {
		own = cmp.Or(own, record.Session)
		if record.Type == "session_start" {
			parent, label = record.Attrs.ParentSession, record.Attrs.Label
		}
	}
	dir, name := path.Split(strings.ReplaceAll(file, `\`, "/"))
	if dir = path.Clean(dir); name != mainLogName && path.Base(path.Dir(dir)) == debugLogsName {
		parent, label = path.Base(dir), cmp.Or(label, name)
	}
	reading.SessionID = cmp.Or(parent, own)
	if parent != "" {
		// The editor names a subagent by the call that started it.
		reading.Child = chat.Child{ID: own, CallID: toolcall.BareID(own)}
	}
	return label
}

// debugTurn gathers the records of one turn.
type debugTurn struct {
	chat.Turn
	// asked holds, by tool, the places in Parts of the calls that have not run yet, and ran the others by span.
	asked map[string][]int
	ran   map[string]int
	// delegating means that the last response started a subagent.
	delegating bool
}

func debugTurns(records []*debugRecord) (turns []chat.Turn) {
	var all []*debugTurn
	var current *debugTurn
	// bySpan holds the turn of each prompt, and inner marks the prompts that are a subagent's.
	bySpan, inner := map[string]*debugTurn{}, map[string]bool{}
	for _, record := range records {
		switch isPrompt := record.Type == "user_message"; {
		case record.Type == "session_start":
			continue
		case isPrompt && record.ParentSpan != "" && current != nil && current.delegating:
			bySpan[record.Span], inner[record.Span] = current, true
			continue
		case isPrompt || current == nil:
			current = newDebugTurn(record)
			all = append(all, current)
			if isPrompt && record.Span != "" {
				bySpan[record.Span], inner[record.Span] = current, false
			}
		}
		if record.Type != "user_message" && (!inner[record.ParentSpan] || record.Type == "llm_request") {
			current = cmp.Or(bySpan[record.ParentSpan], current)
			current.add(record)
		}
	}
	for _, turn := range all {
		// A prompt whose session the editor does not know is written to every open log, and nothing follows it here.
		if turn.Model != "" || len(turn.Parts) > 0 || turn.Usage != (chat.Usage{}) {
			turns = append(turns, turn.finish())
		}
	}
	chat.Identify(turns)
	return turns
}

func newDebugTurn(first *debugRecord) *debugTurn {
	t := &debugTurn{asked: map[string][]int{}, ran: map[string]int{}}
	// The editor counts its spans from one again after a restart.
	t.ID, t.Time = fmt.Sprintf("debug-%d", first.Time), chat.Time(first.Time)
	t.State, t.Trace.Line = chat.Running, first.line
	t.Trace.Uncounted.Calls = first.Type != "user_message"
	if prompt := string(first.Attrs.Content); strings.HasSuffix(prompt, cutMark) {
		t.Attachments = []chat.Attachment{{Kind: "prompt", Name: "Start of the prompt", Text: prompt}}
	} else {
		t.Prompt = prompt
	}
	return t
}

func (t *debugTurn) add(record *debugRecord) {
	switch data := &record.Attrs; record.Type {
	case "llm_request":
		t.Model, t.State, t.Error = cmp.Or(t.Model, data.Model), chat.Complete, ""
		used := chat.Usage{InputTokens: data.InputTokens, OutputTokens: data.OutputTokens}.WithCached(data.CachedTokens, 0)
		share := chat.RequestShare(data.Model, used)
		if share.Model == t.Model {
			share.Model = "" // the chat file has the better name for it
		}
		t.Spend(share)
		if record.Status == "error" {
			t.State, t.Error = chat.Failed, string(cmp.Or(data.Error, "The request failed."))
		} else if data.InputTokens == nil {
			t.Trace.Uncounted.Calls = true
		}
	case "agent_response":
		t.addResponse(data)
	case "tool_call":
		t.addResult(record)
	case "child_session_ref":
		if isSubagent(cmp.Or(data.Label, record.Name)) {
			t.Trace.Uncounted.Subagents++
			if at, ok := t.ran[record.ParentSpan]; ok {
				t.Parts[at].Child = data.ChildSession
			}
		}
		return
	}
	t.DurationMS = max(t.DurationMS, int64(chat.Time(record.Time)-t.Time)+int64(record.DurationMS))
}

func (t *debugTurn) addResponse(data *debugData) {
	t.addText(chat.ThinkingPart, data.Reasoning)
	t.State, t.delegating = chat.Complete, false
	for _, item := range responseItems(string(data.Response)) {
		switch item.Type {
		case "text":
			t.addText(chat.TextPart, item.Content)
		case "tool_call":
			t.State, t.asked[item.Name] = chat.Running, append(t.asked[item.Name], len(t.Parts))
			t.delegating = t.delegating || toolcall.KindOf(item.Name) == chat.KindSubagent
			t.Parts = append(t.Parts, chat.Part{
				Type: chat.ToolPart, ID: toolcall.BareID(item.ID), Name: item.Name, Input: string(item.Arguments),
			})
		}
	}
}

func (t *debugTurn) addText(kind chat.PartType, text wire.Text) {
	if trimmed := strings.TrimSpace(string(text)); trimmed != "" {
		t.Parts = append(t.Parts, chat.Part{Type: kind, Text: trimmed})
	}
}

func (t *debugTurn) addResult(record *debugRecord) {
	at, asked := len(t.Parts), t.asked[record.Name]
	switch {
	case len(asked) > 0:
		// Calls of one tool that run side by side may start in any order.
		i := max(slices.IndexFunc(asked, func(at int) bool { return t.Parts[at].Input == string(record.Attrs.Arguments) }), 0)
		at = asked[i]
		t.asked[record.Name] = slices.Delete(asked, i, i+1)
	case toolcall.KindOf(record.Name) == chat.KindTodo && strings.Contains(string(record.Attrs.Arguments), `"operation":"read"`):
		// The editor reads the list for each prompt, unasked.
		return
	default:
		t.Parts = append(t.Parts, chat.Part{Type: chat.ToolPart, Name: record.Name, Input: string(record.Attrs.Arguments)})
	}
	call := &t.Parts[at]
	call.Output, call.Started, call.DurationMS = record.Attrs.output(), chat.Time(record.Time), int64(record.DurationMS)
	if record.Status == "error" || (toolcall.KindOf(call.Name) == chat.KindWrite && failedEdit.MatchString(call.Output)) {
		call.Outcome = chat.OutcomeFailed
	}
	t.State, t.ran[record.Span] = chat.Running, at
}

func (t *debugTurn) finish() chat.Turn {
	turn := t.Turn
	turn.Parts = nil
	for _, part := range t.Parts {
		var edits []chat.Part
		if part.Type == chat.ToolPart {
			edits = toolcall.Describe(&part)
		}
		if part.Outcome != "" || !part.Started.Known() {
			edits = nil
		}
		turn.Parts = append(append(turn.Parts, part), edits...)
	}
	turn.Trace.Uncounted.Calls = turn.Trace.Uncounted.Calls || !turn.Finished()
	turn.Usage.AtLeast = turn.Usage.InputTokens != nil && turn.Trace.Uncounted.Any()
	return turn
}

package events

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cce/engine/chat"
	"cce/engine/source/internal/toolcall"
)

// calls finds the tool calls of a whole log by the ids that later events use.
type calls struct {
	// steps counts those added, calls or not, since the reader last took the count.
	steps int
	// byCaller keeps apart agents that work side by side and number their calls
	// alike. latest is for an event that does not say whose call it means.
	byCaller map[callKey]*step
	latest   map[string]*step
	// agents holds the call that started each subagent, by the id of either.
	agents map[string]*step
	// described is set in a log that is read again and again.
	described map[*step]*description
}

// callKey has no caller for the main agent, nor for any agent in a transcript.
type callKey struct {
	caller *step
	id     string
}

func newCalls() *calls {
	return &calls{byCaller: map[callKey]*step{}, latest: map[string]*step{}, agents: map[string]*step{}}
}

// caller returns the call that started the subagent which e is marked with, or nil.
func (c *calls) caller(e *event) *step {
	return cmp.Or(c.agents[e.AgentID], c.agents[e.Data.ParentCall], c.latest[e.Data.ParentCall], c.latest[e.AgentID])
}

// startedBy returns the call that started e's subagent, if e is about that call. A later turn may have used its id again.
func (c *calls) startedBy(e *event) *step {
	if call := c.agents[e.AgentID]; call != nil && call.part.ID == e.Data.ToolCallID {
		return call
	}
	return nil
}

// find returns the call that e is about, or nil.
func (c *calls) find(e *event) *step {
	id := toolcall.BareID(e.Data.ToolCallID)
	if own := c.byCaller[callKey{c.caller(e), id}]; own != nil && !own.ended {
		return own
	}
	return c.latest[id]
}

func (c *calls) add(e *event, id string, call *step) {
	c.byCaller[callKey{c.caller(e), id}] = call
	if id != "" {
		c.latest[id] = call
	}
}

// request returns the step of a tool call, adding it under parent if it is new. Some
// models use an id again once its call has ended.
func (c *calls) request(e *event, parent *step, request toolRequest) *step {
	id := toolcall.BareID(request.ID)
	call := c.byCaller[callKey{c.caller(e), id}]
	if asked := c.latest[id]; call == nil && asked != nil && !asked.started && e.Type == "tool.execution_start" {
		call = asked
	}
	if call == nil || id == "" || call.ended || call.segment != parent.segment {
		call = parent.add(chat.Part{Type: chat.ToolPart, ID: id})
		c.add(e, id, call)
	}
	call.part.Name = cmp.Or(call.part.Name, request.Name)
	call.part.Input = cmp.Or(call.part.Input, string(request.Arguments))
	return call
}

func (s *segment) startCall(e *event, parent *step, transcript bool) {
	call := s.calls.request(e, parent, toolRequest{e.Data.ToolCallID, e.Data.ToolName, e.Data.Arguments})
	call.started, call.part.Started = true, chat.Time(e.Time)
	// Older transcripts log no call's end, so only the CLI's silence means anything.
	if !transcript {
		call.part.Outcome = chat.OutcomeUnfinished
	}
	if parent == &s.top && call.part.Name != taskCompleteTool {
		s.concluded = false
	}
	if toolcall.KindOf(call.part.Name) != chat.KindSubagent {
		return
	}
	s.calls.name(call.part.ID, call)
	if transcript && !e.fromSubagent() {
		s.open = append(s.open, call)
	}
}

// name notes that events marked with id are the work of call's subagent.
func (c *calls) name(id string, call *step) {
	if id != "" {
		c.agents[id] = call
	}
}

// userCommand notes a shell command that the user ran, which is no call of the model's.
func (s *segment) userCommand(e *event) {
	typed := chat.Part{Name: e.Data.ToolName, Input: string(e.Data.Arguments), Kind: chat.KindTerminal}
	toolcall.Describe(&typed)
	s.calls.add(e, e.Data.ToolCallID,
		s.top.add(chat.Part{Type: chat.NoticePart, Kind: chat.KindInfo, Title: "You ran " + chat.CodeSpan(typed.Command)}))
}

// exitCodeNote is how the CLI ends a shell tool's output.
var exitCodeNote = regexp.MustCompile(`exit code (\d{1,9})>$`)

// endCall completes a call, which may be of an earlier turn.
func (l *log) endCall(e *event) {
	call := l.calls.find(e)
	if call == nil || (call.ended && call.segment.ended) {
		return
	}
	call.segment.open = slices.DeleteFunc(call.segment.open, func(open *step) bool { return open == call })
	output := cmp.Or(string(cmp.Or(e.Data.Result.Content, e.Data.Result.Detailed)), e.errorText())
	part := &call.part
	call.ended = true
	if part.Type == chat.NoticePart {
		part.Text = chat.CodeBlock("", output)
		return
	}
	call.segment.lastUntil(e)
	part.Output = output
	switch {
	case e.failed() && (e.refused() || part.Outcome == chat.OutcomeDenied):
		part.Outcome = chat.OutcomeDenied
	case e.failed() || call.failed:
		part.Outcome = chat.OutcomeFailed
	default:
		part.Outcome = ""
	}
	if end := chat.Time(e.Time); part.Started.Known() && end > part.Started {
		part.DurationMS = int64(end - part.Started)
	}
	part.ExitCode = e.Data.Shell.ExitCode
	if part.ExitCode == nil && toolcall.KindOf(part.Name) == chat.KindTerminal {
		if note := exitCodeNote.FindStringSubmatch(strings.TrimSpace(output[max(0, len(output)-100):])); note != nil {
			if code, err := strconv.Atoi(note[1]); err == nil {
				part.ExitCode = &code
			}
		}
	}
}

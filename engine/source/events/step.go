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

// maxNesting is how deep subagents are nested; deeper ones stay at that level.
const maxNesting = 16

// step is a part that later events can still add to.
type step struct {
	part     chat.Part
	parent   *step
	depth    int
	children []*step
	// prompted is of a subagent's call, and ended of any call.
	prompted, ended bool
}

func (s *step) add(part chat.Part) *step {
	if s.depth > maxNesting {
		return s.parent.add(part)
	}
	child := &step{part: part, parent: s, depth: s.depth + 1}
	s.children = append(s.children, child)
	return child
}

func (s *step) addText(kind chat.PartType, text string) {
	text = strings.TrimSpace(text)
	// Reasoning can come as an event and again inside the message.
	repeated := kind == chat.ThinkingPart && len(s.children) > 0 && s.children[len(s.children)-1].part.Text == text
	if text != "" && !repeated {
		s.add(chat.Part{Type: kind, Text: text})
	}
}

// parts returns what lies below s, with each call followed by the edits it made.
func (s *step) parts() []chat.Part {
	var parts []chat.Part
	for _, child := range s.children {
		part := child.part
		part.Parts = child.parts()
		var edits []chat.Part
		if part.Type == chat.ToolPart {
			edits = toolcall.Describe(&part)
		}
		if part.Outcome != "" {
			edits = nil
		}
		part.Hidden = len(edits) > 0
		parts = append(append(parts, part), edits...)
	}
	return parts
}

// call returns the step of a tool call, adding it under parent if it is new. Some
// models use an id again once its call has ended.
func (s *segment) call(parent *step, request toolRequest) *step {
	id := toolcall.BareID(request.ID)
	call := s.calls[id]
	if call == nil || id == "" || call.ended {
		call = parent.add(chat.Part{Type: chat.ToolPart, ID: id})
		s.calls[id] = call
	}
	call.part.Name = cmp.Or(call.part.Name, request.Name)
	call.part.Input = cmp.Or(call.part.Input, string(request.Arguments))
	return call
}

func (s *segment) startCall(e *event, parent *step, transcript bool) {
	call := s.call(parent, toolRequest{e.Data.ToolCallID, e.Data.ToolName, e.Data.Arguments})
	// Older transcripts log no call's end, so only the CLI's silence means anything.
	if call.part.Started = chat.Time(e.Time); !transcript {
		call.part.Outcome = chat.OutcomeUnfinished
	}
	if toolcall.KindOf(call.part.Name) == chat.KindSubagent {
		s.open = append(s.open, call)
	}
}

// userCommand notes a shell command that the user ran, which is no call of the model's.
func (s *segment) userCommand(e *event) {
	typed := chat.Part{Name: e.Data.ToolName, Input: string(e.Data.Arguments), Kind: chat.KindTerminal}
	toolcall.Describe(&typed)
	s.calls[e.Data.ToolCallID] = s.top.add(chat.Part{Type: chat.NoticePart, Kind: chat.KindInfo, Title: "You ran " + chat.CodeSpan(typed.Command)})
}

// exitCodeNote is how the CLI ends a shell tool's output.
var exitCodeNote = regexp.MustCompile(`exit code (\d{1,9})>$`)

func (s *segment) endCall(e *event) {
	call := s.calls[toolcall.BareID(e.Data.ToolCallID)]
	if call == nil {
		return
	}
	s.open = slices.DeleteFunc(s.open, func(open *step) bool { return open == call })
	output := cmp.Or(string(cmp.Or(e.Data.Result.Content, e.Data.Result.Detailed)), e.errorText())
	part := &call.part
	call.ended = true
	if part.Type == chat.NoticePart {
		part.Text = chat.CodeBlock("", output)
		return
	}
	s.last, part.Output, part.Outcome = chat.Time(e.Time), output, ""
	if e.Data.Success != nil && !*e.Data.Success {
		part.Outcome = chat.OutcomeFailed
	}
	if part.Started.Known() && s.last > part.Started {
		part.DurationMS = int64(s.last - part.Started)
	}
	if toolcall.KindOf(part.Name) == chat.KindTerminal {
		if note := exitCodeNote.FindStringSubmatch(strings.TrimSpace(output[max(0, len(output)-100):])); note != nil {
			if code, err := strconv.Atoi(note[1]); err == nil {
				part.ExitCode = &code
			}
		}
	}
}

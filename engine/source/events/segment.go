package events

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cce/engine/chat"
)

// segment gathers the events of one turn.
type segment struct {
	turn     chat.Turn
	prompted bool
	top      step
	calls    map[string]*step
	// open holds the subagent calls that have started and not ended.
	open []*step
	last chat.Time
	// opening is the time and the text of the first message of the answer.
	opening string
	// replayed means that the segment was written from history, when the file
	// was created in mid-conversation; inRound, that one of its rounds is open.
	replayed, inRound bool
}

func newSegment(turn chat.Turn) *segment {
	return &segment{turn: turn, calls: map[string]*step{}}
}

func (s *segment) prompt(e *event, transcript bool) {
	s.prompted, s.turn.Prompt = true, string(e.Data.Content)
	injected := e.Data.Source != "" && e.Data.Source != "user"
	if e.Data.Autopilot || injected || (!transcript && s.turn.Prompt == "") {
		s.turn.Labels = []string{chat.LabelAutomatic}
	}
	for _, sent := range e.Data.Attachments {
		s.turn.Attachments = append(s.turn.Attachments, chat.Attachment{
			Kind: cmp.Or(sent.Type, "file"), Name: cmp.Or(sent.DisplayName, chat.BaseName(sent.Path), sent.Type), Path: sent.Path,
		})
	}
}

// endsReplay reports whether e is the first live event after replayed history.
func (s *segment) endsReplay(e *event) bool {
	if e.Type == "assistant.turn_start" {
		return s.replayed && !isReplayedRound(e)
	}
	return s.replayed && (!s.inRound || strings.HasPrefix(e.Type, "tool."))
}

func isReplayedRound(e *event) bool { return strings.Contains(string(e.Data.TurnID), ".") }

// subagentOf returns the call whose subagent produced e, or nil. The CLI marks
// such events; in a transcript they are those that come while the call is open.
func (s *segment) subagentOf(e *event, transcript bool) *step {
	if id := cmp.Or(e.Data.ParentCall, e.AgentID); id != "" {
		if call := s.calls[id]; call != nil {
			return call
		}
		return &s.top
	}
	if transcript && len(s.open) > 0 {
		return s.open[len(s.open)-1]
	}
	return nil
}

// takesPrompt reports whether a user's message is a subagent's prompt. An open call
// gets only one, or a call whose end was never logged would swallow the rest of the chat.
func (s *segment) takesPrompt(e *event, transcript bool) bool {
	if e.Data.ParentCall != "" || e.AgentID != "" {
		return true
	}
	at := slices.IndexFunc(s.open, func(call *step) bool { return !call.prompted })
	if at < 0 || !transcript {
		return false
	}
	s.open[at].prompted = true
	return true
}

func (s *segment) apply(e *event, transcript bool) {
	subagent := s.subagentOf(e, transcript)
	parent := cmp.Or(subagent, &s.top)
	switch e.Type {
	case "assistant.turn_start":
		s.replayed, s.inRound = isReplayedRound(e), true
	case "assistant.turn_end":
		s.inRound = false
	case "assistant.reasoning":
		parent.addText(chat.ThinkingPart, string(e.Data.Content))
	case "assistant.message":
		s.message(e, parent, subagent == nil)
	case "tool.execution_start":
		s.startCall(e, parent, transcript)
	case "tool.user_requested":
		s.userCommand(e)
	case "tool.execution_complete":
		s.endCall(e)
	case "subagent.started":
		if call := s.calls[e.Data.ToolCallID]; call != nil {
			call.part.Kind = chat.KindSubagent
		}
	case "session.error":
		s.turn.State, s.turn.Error = chat.Failed, string(cmp.Or(e.Data.Message, e.Data.ErrorType, "The request failed."))
	case "abort":
		s.turn.State = chat.Cancelled
	default:
		s.notice(e)
	}
}

func (s *segment) message(e *event, parent *step, mainAgent bool) {
	s.last = chat.Time(e.Time)
	parent.addText(chat.ThinkingPart, string(e.Data.Reasoning))
	parent.addText(chat.TextPart, string(e.Data.Content))
	for _, request := range e.Data.ToolRequests {
		s.call(parent, request)
	}
	s.turn.Usage = s.turn.Usage.Plus(chat.Usage{OutputTokens: e.Data.OutputTokens})
	if mainAgent {
		if s.opening == "" {
			s.opening = fmt.Sprintf("%d %s", e.Time, e.Data.Content)
		}
		s.turn.Model, s.turn.State = cmp.Or(e.Data.Model, s.turn.Model), chat.Running
		if len(e.Data.ToolRequests) == 0 {
			s.turn.State = chat.Complete
		}
	}
}

func (s *segment) notice(e *event) {
	add := func(kind, title, text string) {
		if text = strings.TrimSpace(text); text != "" {
			s.top.add(chat.Part{Type: chat.NoticePart, Kind: kind, Title: title, Text: text})
		}
	}
	switch e.Type {
	case "session.compaction_complete":
		add(chat.KindSummary, "Conversation compacted", string(e.Data.Compacted))
	case "session.task_complete":
		s.turn.State = chat.Complete
		add(chat.KindInfo, "Task complete", string(e.Data.Summary))
	case "session.info":
		add(chat.KindInfo, "", string(e.Data.Message))
	case "session.warning":
		add(chat.KindWarning, "", string(e.Data.Message))
	case "system.notification":
		add(chat.KindProgress, "", strings.NewReplacer("<system_notification>", "", "</system_notification>", "").Replace(string(e.Data.Content)))
	case "session.shutdown":
		// These totals are the whole run's, so they cannot be put on one turn.
		for _, model := range slices.Sorted(maps.Keys(e.Data.ModelMetrics)) {
			usage := e.Data.ModelMetrics[model].Usage
			add(chat.KindProgress, "", fmt.Sprintf("Session ended. %s used %d tokens in and %d out.", chat.CodeSpan(model), usage.InputTokens, usage.OutputTokens))
		}
	}
}

func (s *segment) finish() chat.Turn {
	s.turn.Parts, s.turn.Trace.Replayed = s.top.parts(), s.replayed
	if s.turn.Time.Known() && s.last > s.turn.Time && !s.replayed {
		s.turn.DurationMS = int64(s.last - s.turn.Time)
	}
	return s.turn
}

// responseID is shared by a turn and its copies. An event's id need not be unique
// among sessions, so what was said, and when, is part of it.
func (s *segment) responseID() string {
	if !s.turn.Time.Known() {
		return ""
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %d %q %s", s.turn.ID, s.turn.Time, s.turn.Prompt, s.opening))
	return fmt.Sprintf("cli-%x", sum[:12])
}

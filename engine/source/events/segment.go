package events

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/source/internal/wire"
)

// segment gathers the events of one turn.
type segment struct {
	turn        chat.Turn
	attachments []attached
	// ended means that a later turn has begun.
	prompted, ended bool
	top             step
	calls           *calls
	// open holds the subagent calls that have started and not ended.
	open []*step
	last chat.Time
	// opening is the time and the text of the first message of the answer.
	opening string
	// summary is the notice of a completed task; concluded means that the
	// answer has a closing text besides.
	summary     *step
	concluded   bool
	nanoCredits *float64
	// recorded sums the records of the turn's requests.
	recorded chat.Usage
	// receipts splits those by model, and said the tokens that its messages state.
	receipts, said chat.Billing
	// replayed means that the segment was written from history, when the file
	// was created in mid-conversation; inRound, that one of its rounds is open.
	replayed, inRound bool
	// withheld means that it is what is left of a forgotten session's turn.
	withheld bool
}

func newSegment(calls *calls, turn chat.Turn) *segment {
	s := &segment{turn: turn, calls: calls}
	s.top.segment = s
	return s
}

func (s *segment) prompt(m message) {
	s.prompted, s.turn.Prompt = true, m.typed
	if m.automatic {
		s.turn.Labels = []string{chat.LabelAutomatic}
	}
	for _, notice := range m.notices {
		s.top.add(notice)
	}
}

// inject adds a message that is no prompt. Its id leads to this turn, because
// marks that were made when such messages were turns still name it.
func (s *segment) inject(m message) {
	for _, notice := range m.notices {
		s.top.add(notice)
	}
	if id := string(m.event.ID); id != "" && id != s.turn.ID {
		s.turn.Aliases = append(s.turn.Aliases, id)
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

// takesPrompt reports whether a transcript's next message is a subagent's prompt. An open
// call gets only one, or a call whose end was never logged would swallow the rest of the chat.
func (s *segment) takesPrompt() bool {
	at := slices.IndexFunc(s.open, func(call *step) bool { return !call.prompted })
	if at >= 0 {
		s.open[at].prompted = true
	}
	return at >= 0
}

// apply takes an event that is not marked as a subagent's. A transcript marks
// none: there they are those that come while the subagent's call is open.
func (s *segment) apply(e *event, transcript bool) {
	parent := &s.top
	if transcript && len(s.open) > 0 {
		parent = s.open[len(s.open)-1]
	}
	switch e.Type {
	case "assistant.turn_start":
		s.replayed, s.inRound = isReplayedRound(e), true
	case "assistant.turn_end":
		s.inRound = false
	case "assistant.message":
		if parent == &s.top {
			s.answer(e)
		}
		s.work(e, parent, transcript)
	case "tool.user_requested":
		s.userCommand(e)
	case "session.error":
		s.turn.State, s.turn.Error = chat.Failed, e.failure()
	case "abort":
		s.turn.State = chat.Cancelled
	case "session.task_complete":
		s.completeTask(e)
	default:
		s.work(e, parent, transcript)
	}
}

// work takes the events that mean the same from the main agent and from a subagent.
func (s *segment) work(e *event, parent *step, transcript bool) {
	switch e.Type {
	case "assistant.reasoning":
		parent.addText(chat.ThinkingPart, string(e.Data.Content))
	case "assistant.message":
		s.lastUntil(e)
		parent.addText(chat.ThinkingPart, string(e.Data.Reasoning))
		parent.addText(chat.TextPart, string(e.Data.Content))
		for _, request := range e.Data.ToolRequests {
			s.calls.request(e, parent, request)
		}
		s.turn.Usage = s.turn.Usage.Plus(chat.Usage{OutputTokens: e.Data.OutputTokens})
		s.said = s.said.With(chat.Share{Model: e.Data.Model, Usage: chat.Usage{OutputTokens: e.Data.OutputTokens}})
	case "tool.execution_start":
		s.startCall(e, parent, transcript)
	case "session.compaction_complete":
		parent.addNotice(chat.KindSummary, "Conversation compacted", string(e.Data.Compacted))
	case "session.context_cleared":
		parent.addNotice(chat.KindInfo, "", "The context was cleared.")
	case "skill.context_delivered", "skill.context_delivered_ref":
		for _, notice := range skillNotices(e) {
			parent.add(notice)
		}
	case "human_response.recorded":
		parent.addResponse(e.Data.Response)
	case "session.info":
		parent.addNotice(chat.KindInfo, "", string(e.Data.Message))
	case "session.warning":
		parent.addNotice(chat.KindWarning, "", string(e.Data.Message))
	case "system.notification":
		parent.addNotice(chat.KindProgress, "", notificationTags.Replace(string(e.Data.Content)))
	}
}

var notificationTags = strings.NewReplacer("<system_notification>", "", "</system_notification>", "")

// lastUntil counts e in the turn's duration, unless the chat has moved on.
func (s *segment) lastUntil(e *event) {
	if !s.ended {
		s.last = chat.Time(e.Time)
	}
}

// taskCompleteTool is the tool by which the model says that it is done.
const taskCompleteTool = "task_complete"

// answer notes how far a message of the main agent takes the turn.
func (s *segment) answer(e *event) {
	if s.opening == "" {
		s.opening = fmt.Sprintf("%d %s", e.Time, chat.Ends(string(e.Data.Content), wire.MaxHashed))
	}
	s.turn.Model, s.turn.State = cmp.Or(e.Data.Model, s.turn.Model), chat.Running
	if len(e.Data.ToolRequests) == 0 {
		s.turn.State = chat.Complete
		s.concluded = s.concluded || strings.TrimSpace(string(e.Data.Content)) != ""
	}
}

func (s *segment) completeTask(e *event) {
	if e.failed() {
		s.top.addNotice(chat.KindWarning, "Task not complete", string(e.Data.Summary))
		return
	}
	s.turn.State = chat.Complete
	s.summary = cmp.Or(s.top.addNotice(chat.KindInfo, "Task complete", string(e.Data.Summary)), s.summary)
}

// finished returns the turn as it stands, with the messages that wait at its end. It leaves the segment as it was.
func (s *segment) finished(waiting []message) chat.Turn {
	before, steps := *s, s.calls.steps
	defer func() { *s, s.calls.steps = before, steps }()
	s.turn.Aliases = slices.Clip(s.turn.Aliases)
	for _, m := range waiting {
		s.inject(m)
	}
	if s.summary != nil && !s.concluded && !s.top.says(s.summary.part.Text) {
		defer func(notice chat.Part) { s.summary.part = notice }(s.summary.part)
		s.summary.part = chat.Part{Type: chat.TextPart, Text: s.summary.part.Text}
	}
	s.turn.Parts, s.turn.Trace.Replayed = s.top.parts(), s.replayed
	if s.turn.Time.Known() && s.last > s.turn.Time && !s.replayed {
		s.turn.DurationMS = int64(s.last - s.turn.Time)
	}
	// The records repeat what the messages state.
	if s.recorded.OutputTokens != nil {
		s.turn.Usage.OutputTokens, s.said = nil, chat.Billing{}
	}
	s.turn.Usage = s.turn.Usage.Plus(s.recorded)
	s.turn.Billing = s.turn.Billing.With(s.said.Shares...).With(s.receipts.Shares...)
	s.turn.Billing.Later = s.turn.Billing.Later && s.nanoCredits == nil
	if s.nanoCredits != nil {
		s.turn.Usage.Credits = new(*s.nanoCredits / nanosPerCredit)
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

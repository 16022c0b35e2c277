package claudecode

import (
	"cmp"
	"strings"

	"cce/engine/chat"
)

// exchange gathers one turn.
type exchange struct {
	turn    chat.Turn
	top     step
	replies []*reply
	// since is when the model last did something, or was set to work again.
	since chat.Time
	// open counts its calls that have no result, and tasks holds those of them that start subagents.
	open  int
	tasks []*step
	// queued means that the prompt was typed while the model worked.
	queued bool

	// next holds the turns that come of it.
	next    []*exchange
	dropped bool
	// current means that turn has the parts and the cost so far.
	current bool
}

// step is a part that later lines can still add to.
type step struct {
	part     chat.Part
	turn     *exchange
	depth    int
	children []*step
	// after holds what is shown after a call: its edits, questions or plan.
	after []chat.Part
	// args is kept until the call has its result.
	args *arguments
	// begun means that the call's subagent has been given its task.
	begun bool
}

// change returns the turn, to be changed.
func (x *exchange) change() *chat.Turn {
	x.current = false
	return &x.turn
}

// finished returns the turn as it stands. Later lines change nothing that it refers to.
func (x *exchange) finished() chat.Turn {
	if !x.current {
		x.turn.Parts, x.turn.Usage, x.turn.Billing, x.current = x.top.parts(), chat.Usage{}, chat.Billing{}, true
		x.turn.Answer = chat.AnswerOf(x.turn.Parts)
		shares := make([]chat.Share, len(x.replies))
		for i, r := range x.replies {
			shares[i] = r.share()
		}
		x.turn.Spend(shares...)
	}
	return x.turn
}

func (s *step) parts() []chat.Part {
	if len(s.children) == 0 {
		return nil
	}
	parts := make([]chat.Part, 0, len(s.children))
	for _, child := range s.children {
		part := child.part
		part.Parts = child.parts()
		parts = append(append(parts, part), child.after...)
	}
	return parts
}

// lastUntil counts the time up to a line as work.
func (x *exchange) lastUntil(e *line) {
	if at := chat.Time(e.Time); at > x.since {
		if x.since.Known() {
			x.change().DurationMS += int64(at - x.since)
		}
		x.since = at
	}
}

// noteBranch takes the line's git branch. Where there is none, the program writes HEAD.
func (x *exchange) noteBranch(branch string) {
	if branch != "" && branch != "HEAD" {
		x.change().Branch = branch
	}
}

func (l *log) add(parent *step, part chat.Part) *step {
	l.tally.Parts, l.tally.Text = l.tally.Parts+1, l.tally.Text+len(part.Text)+len(part.Input)
	child := &step{part: part, turn: parent.turn, depth: parent.depth + 1}
	parent.children, parent.turn.current = append(parent.children, child), false
	return child
}

// syntheticModel marks what the program wrote in the model's place: errors and filler.
const syntheticModel = "<synthetic>"

func (l *log) applyAssistant(e *line) {
	synthetic := e.Message.Model == syntheticModel
	if synthetic && !e.APIError {
		return
	}
	x := l.answering(e)
	turn := x.change()
	if synthetic {
		turn.State, turn.Error = chat.Failed, strings.TrimSpace(e.Message.Content.text())
		return
	}
	x.lastUntil(e)
	x.noteBranch(e.Branch)
	l.work(e, &x.top)
	turn.Model, turn.State, turn.Error = cmp.Or(e.Message.Model, turn.Model), chat.Running, ""
	if e.endsAnswer(x.open) {
		turn.State = chat.Complete
	}
}

// endsAnswer reports whether the model has stopped for the user. Older releases give no reason to stop.
func (e *line) endsAnswer(openCalls int) bool {
	if reason := e.Message.StopReason; reason != "" {
		return reason != "tool_use" && reason != "pause_turn" && !e.endsIn("thinking")
	}
	return openCalls == 0 && e.endsIn("text")
}

func (e *line) endsIn(blockType string) bool {
	content := e.Message.Content
	return len(content) > 0 && content[len(content)-1].Type == blockType
}

// answering returns the turn that the model works for. Work that a notification set off goes on with the last.
func (l *log) answering(e *line) *exchange {
	switch {
	case l.command != nil:
		l.begin(l.command)
	case l.current == nil:
		// The log has lost its start, or the program began the chat.
		p := promptAt(e, l.tree.below(e))
		l.begin(p)
		if e.Parent == "" || len(l.current.top.children) > 0 {
			l.current.change().Labels = []string{chat.LabelAutomatic}
		}
	}
	return l.current
}

// work adds what the model says and does on one line.
func (l *log) work(e *line, parent *step) {
	id := cmp.Or(e.Message.ID, e.UUID)
	r := l.replies[id]
	if r == nil || id == "" {
		r = &reply{turn: parent.turn}
		l.replies[id], r.turn.replies = r, append(r.turn.replies, r)
	}
	r.add(e)
	r.turn.current = false
	for i := range e.Message.Content {
		switch b := &e.Message.Content[i]; b.Type {
		case "text":
			l.addText(parent, chat.TextPart, b.Text)
		case "thinking":
			l.addText(parent, chat.ThinkingPart, b.Thinking)
		case "tool_use", "server_tool_use", "mcp_tool_use":
			l.beginCall(e, b, parent)
		default:
			// A tool that the service runs has its result in the same reply.
			l.endCall(e, b)
		}
	}
}

func (l *log) addText(parent *step, kind chat.PartType, text string) {
	// The program stores an empty block under this name.
	if text = strings.TrimSpace(text); text != "" && text != "(no content)" {
		l.add(parent, chat.Part{Type: kind, Text: text})
	}
}

// warmUp is the task of a subagent that only fills the service's cache.
const warmUp = "Warmup"

// maxNesting is how deep subagents in one log are nested.
const maxNesting = 16

// applyInline takes a message of a subagent that works in its parent's log, under call if that is known. It returns the call.
func (l *log) applyInline(e *line, call *step) *step {
	if call == nil {
		task := strings.TrimSpace(e.Message.Content.text())
		if task == warmUp || l.current == nil {
			return &step{}
		}
		call = l.callFor(task)
	}
	switch {
	case call.turn == nil:
	case e.Type == "user":
		l.endCalls(e)
	case e.Message.Model != syntheticModel:
		l.work(e, call)
	}
	return call
}

// callFor returns the call that gave a task, else one whose subagent has not begun, else one that is still open, else a new one.
func (l *log) callFor(task string) *step {
	x := l.current
	var best *step
	bestRank := 0
	for _, call := range x.tasks {
		rank := 1
		switch {
		case call.begun:
		case strings.TrimSpace(call.part.Task) == task:
			rank = 3
		default:
			rank = 2
		}
		if rank > bestRank && call.depth <= maxNesting {
			best, bestRank = call, rank
		}
	}
	if best == nil {
		best = l.add(&x.top, chat.Part{Type: chat.ToolPart, Kind: chat.KindSubagent, Title: "Subagent", Input: task})
	}
	best.begun = true
	return best
}

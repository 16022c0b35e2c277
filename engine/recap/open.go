package recap

import (
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/outcome"
	"cce/engine/result"
)

const (
	maxOpen    = 6
	maxFailing = 3
	// maxEndings is how many sessions' last turns are read for what they left.
	maxEndings = 12
	maxTodos   = 3
)

// open is what the work left undone. Each list has the latest first.
type open struct {
	failing []failing
	actions []action
	// lastTurns holds the last of each session, and those that are tagged as something to do.
	lastTurns []*turn
}

type failing struct {
	project *result.Project
	chat.CommandRuns
}

type action struct {
	project *result.Project
	title   string
}

func pickOpen(w *work) (o open) {
	commands := commandsOf(w)
	for _, t := range slices.Backward(w.turns) {
		for _, runs := range slices.Backward(t.outcome.Commands) {
			// Any other command that failed was most likely got round, unless the session ends on it.
			matters := runs.Kind == chat.CommandTest || runs.Kind == chat.CommandBuild || (runs.Kind == "" && t.next == nil && runs.Failures > 1)
			if !matters || runs.Passed || len(o.failing) == maxFailing {
				continue
			}
			at := slices.IndexFunc(commands[t.project], func(c chat.CommandRuns) bool { return c.Command == runs.Command && !c.Passed })
			if at >= 0 && !slices.Contains(o.failing, failing{t.project, commands[t.project][at]}) {
				o.failing = append(o.failing, failing{t.project, commands[t.project][at]})
			}
		}
		for _, noted := range t.session.Actions {
			if noted.Pending() && (noted.TurnID == t.ID || (noted.TurnID == "" && t.next == nil)) {
				o.actions = append(o.actions, action{t.project, noted.Title})
			}
		}
		if (t.next == nil || taggedTodo(t)) && len(o.lastTurns) < maxEndings {
			o.lastTurns = append(o.lastTurns, t)
		}
	}
	return o
}

func taggedTodo(t *turn) bool {
	return slices.ContainsFunc(t.TagNames(), func(name string) bool {
		return slices.Contains([]string{"todo", "to-do", "to do", "followup", "follow-up", "blocker", "blocked"}, name)
	})
}

// texts returns those that may be quoted.
func (o open) texts() (texts []*string) {
	for i := range o.failing {
		texts = append(texts, &o.failing[i].Command)
	}
	for i := range o.actions {
		texts = append(texts, &o.actions[i].title)
	}
	return texts
}

func (o open) lines(w *work) (lines []string) {
	add := func(project *result.Project, line string) {
		if line != "" && !slices.Contains(lines, w.bullet(project, line)) {
			lines = append(lines, w.bullet(project, line))
		}
	}
	for _, f := range o.failing {
		add(f.project, code(f.Command)+" still fails.")
	}
	for _, a := range o.actions[:min(len(o.actions), maxOpen)] {
		add(a.project, "To do: "+text(outcome.Shorten(chat.CollapseSpace(a.title), lineRunes)))
	}
	for _, t := range o.lastTurns {
		add(t.project, leftBy(t))
	}
	left := max(0, len(lines)-maxOpen) + max(0, len(o.actions)-maxOpen)
	return append(lines[:min(len(lines), maxOpen)], more(left, "more open item")...)
}

// leftBy says what a session's last turn left undone, if anything.
func leftBy(t *turn) string {
	request := text(outcome.Shorten(t.request(), askedRunes))
	switch todos := todosOf(t.whole); {
	case taggedTodo(t) && request != "":
		return "To do: " + request
	case t.outcome.State == chat.Waiting && request != "":
		return "Waiting for an answer: " + request
	case t.outcome.State != "" && request != "" && (t.worked() || t.outcome.Gist == ""):
		return "Not finished: " + request
	case len(todos) > maxTodos:
		return "To do: " + strings.Join(todos[:maxTodos], "; ") + "; and " + result.Count(len(todos)-maxTodos, "more step") + "."
	case len(todos) > 0:
		return "To do: " + strings.Join(todos, "; ") + "."
	case isPlan(t):
		return "Planned, not started: " + text(strings.TrimPrefix(t.outcome.Gist, "Plan: "))
	}
	if question := outcome.Question(t.whole); question != "" {
		return "Unanswered: " + text(outcome.Shorten(question, lineRunes))
	}
	return ""
}

// todosOf returns what the agent's last to-do list had not started. The item
// in progress is left out of a turn that was completed, as agents forget to tick it.
func todosOf(turn chat.Turn) (titles []string) {
	for _, part := range slices.Backward(turn.Parts) {
		for _, todo := range part.Todos {
			started := strings.Contains(todo.Status, "progress") && turn.State == chat.Complete
			if !todo.Done() && !started && !strings.HasPrefix(todo.Status, "cancel") {
				titles = append(titles, text(outcome.Shorten(strings.TrimRight(outcome.Plain(todo.Title), "."), askedRunes/2)))
			}
		}
		if len(part.Todos) > 0 {
			break
		}
	}
	return titles
}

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
	// shortestRequest is the length below which a prompt that came to nothing was only a try.
	shortestRequest = 12
)

// open is what the work left undone. Each list has the latest first.
type open struct {
	failing []failing
	// moreFailing counts the tools that found no room in failing.
	moreFailing int
	actions     []action
	// lastTurns holds the last of each session, and those that are tagged as something to do.
	lastTurns []*turn
}

type failing struct {
	project *result.Project
	chat.CommandRuns
	// others holds the other tests of the same tool that still fail.
	others []string
}

func (f failing) line() string {
	line := joined(" ", code(f.Command), "still fails", bracketed(f.Tally))
	switch len(f.others) {
	case 0:
		return line + "."
	case 1:
		return line + ", as does " + code(f.others[0]) + "."
	}
	return line + ", as do " + code(f.others[0]) + " and " + result.Count(len(f.others)-1, "more test command") + "."
}

type action struct {
	project *result.Project
	title   string
}

func pickOpen(w *work) (o open) {
	all := stillFailing(w)
	o.failing, o.moreFailing = all[:min(len(all), maxFailing)], max(0, len(all)-maxFailing)
	for _, t := range slices.Backward(w.turns) {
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

// stillFailing returns the latest failure of each tool that nothing has made good.
func stillFailing(w *work) (list []failing) {
	type key struct {
		project *result.Project
		name    string
	}
	unmended, settled, places := map[key]bool{}, map[key]bool{}, map[key]int{}
	for project, commands := range w.commands {
		for _, runs := range commands {
			unmended[key{project, runs.Command}] = !runs.Passed
		}
	}
	for _, t := range slices.Backward(w.turns) {
		for _, runs := range slices.Backward(t.outcome.Commands) {
			// Any other command that failed was most likely got round, unless the session ends on it.
			ends := t.next == nil && (runs.Failures > 1 || !t.worked())
			if runs.Kind == chat.CommandLookup || (runs.Kind == "" && !ends) {
				continue
			}
			tool, command := key{t.project, outcome.Tool(runs.Command)}, key{t.project, runs.Command}
			switch at, listed := places[tool]; {
			case listed && runs.Kind == chat.CommandTest && unmended[command]:
				list[at].others, unmended[command] = append(list[at].others, runs.Command), false
			case settled[tool]:
			case runs.Passed:
				// A build that failed is often tried again in another way. Tests that failed have to be run again.
				settled[tool] = runs.Kind == chat.CommandBuild
			case unmended[command]:
				settled[tool], places[tool], unmended[command] = true, len(list), false
				list = append(list, failing{project: t.project, CommandRuns: runs})
			}
		}
	}
	return list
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
		if others := o.failing[i].others; len(others) > 0 {
			texts = append(texts, &others[0])
		}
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
		add(f.project, f.line())
	}
	for _, a := range o.actions[:min(len(o.actions), maxOpen)] {
		add(a.project, "To do: "+text(outcome.Shorten(chat.CollapseSpace(a.title), lineRunes)))
	}
	for _, t := range o.lastTurns {
		add(t.project, leftBy(t))
	}
	left := max(0, len(lines)-maxOpen) + max(0, len(o.actions)-maxOpen) + o.moreFailing
	return append(lines[:min(len(lines), maxOpen)], more(left, "more open item")...)
}

// leftBy says what a session's last turn left undone, if anything.
func leftBy(t *turn) string {
	request := text(outcome.Shorten(t.request(), askedRunes))
	switch todos := todosOf(t.whole); {
	case taggedTodo(t) && request != "":
		return "Follow up: " + request
	case t.outcome.State == chat.Waiting && request != "":
		return "Waiting for an answer: " + request
	case t.outcome.State != "" && request != "" && (t.worked() || (t.outcome.Gist == "" && len(request) >= shortestRequest)):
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

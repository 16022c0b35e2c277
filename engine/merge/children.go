package merge

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"cce/engine/chat"
)

// childLink starts the key by which the files of a subagent's own subagents find it.
const childLink = "child "

// rootSessions returns a function that follows a subagent's id up to the session that it worked for.
func rootSessions(inputs []Input) func(id string) string {
	parents := map[string]string{}
	for _, in := range inputs {
		if known, ok := parents[in.Child.ID]; in.IsChild() && (!ok || in.Session < known) {
			parents[in.Child.ID] = in.Session
		}
	}
	return func(id string) string {
		seen := map[string]bool{}
		for parents[id] != "" && !seen[id] {
			seen[id], id = true, parents[id]
		}
		return id
	}
}

// task is one prompt that a subagent was given, with its work.
type task struct {
	chat.Turn
	child  chat.Child
	placed bool
	// supplement means that the session's own files may have the work too.
	supplement bool
}

// tasksOf merges the files of each subagent, and returns their turns, the oldest first.
func tasksOf(children []Input) (tasks []*task) {
	byID := map[string][]Input{}
	for _, in := range children {
		byID[in.Child.ID] = append(byID[in.Child.ID], in)
	}
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		inputs := byPrecedence(byID[id])
		// A transcript repeats a subagent's own file under other ids.
		if slices.ContainsFunc(inputs, func(in Input) bool { return !in.Supplement && len(in.Turns) > 0 }) {
			inputs = slices.DeleteFunc(inputs, func(in Input) bool { return in.Supplement })
		}
		turns, _ := mergeTurns(inputs).finish()
		for _, turn := range turns {
			tasks = append(tasks, &task{Turn: turn, child: inputs[0].Child, supplement: inputs[0].Supplement})
		}
	}
	slices.SortStableFunc(tasks, func(a, b *task) int { return cmp.Compare(a.Time, b.Time) })
	return tasks
}

// withoutCopies leaves out the turns that a subagent was given as its context: those that the session, or an earlier subagent, has.
func withoutCopies(tasks []*task, turns []chat.Turn) []*task {
	owners := map[string]string{}
	for _, turn := range turns {
		owners[turn.Trace.Response] = ""
	}
	return slices.DeleteFunc(tasks, func(t *task) bool {
		owner, known := owners[t.Trace.Response]
		if !known {
			owners[t.Trace.Response] = t.child.ID
		}
		return t.Trace.Response != "" && known && owner != t.child.ID
	})
}

// callSite is a call that may have started a subagent, with the time from which it may have.
type callSite struct {
	*chat.Part
	since chat.Time
}

// callSites indexes calls by their own ids, their subagents' ids and their tasks.
type callSites map[[2]string][]callSite

func (sites callSites) add(turn chat.Turn) {
	for part := range turn.AllParts() {
		if part.Type != chat.ToolPart || (part.Kind != chat.KindSubagent && part.Child == "") {
			continue
		}
		for _, key := range siteKeys(part.ID, part.Child, part.Task) {
			sites[key] = append(sites[key], callSite{part, cmp.Or(part.Started, turn.Time)})
		}
	}
}

func siteKeys(callID, childID, task string) [][2]string {
	keys := [][2]string{{"child", childID}, {"call", callID}, {"task", chat.CollapseSpace(task)}}
	return slices.DeleteFunc(keys, func(key [2]string) bool { return key[1] == "" })
}

// find returns the last call before a task that is known to be its subagent's, or else the first after it.
// A call that is only known by its words stands for one subagent, as several can be given the same.
func (sites callSites) find(t *task, given map[*chat.Part][]*task) *chat.Part {
	for _, key := range siteKeys(t.child.CallID, t.child.ID, t.Prompt) {
		var best callSite
		for _, site := range sites[key] {
			other := (site.Child != "" && site.Child != t.child.ID) || (given[site.Part] != nil && given[site.Part][0].child.ID != t.child.ID)
			if (key[0] != "task" || !other) && (best.Part == nil || (site.since <= t.Time && site.since > best.since)) {
				best = site
			}
		}
		if best.Part != nil {
			return best.Part
		}
	}
	return nil
}

// nestChildren puts the work of each subagent under the call that started it, and adds its cost to that turn's.
// Work whose call is unknown gets a call in the turn that was running, or a turn of its own if there is none.
func nestChildren(session *chat.Session, children []Input) {
	tasks := withoutCopies(tasksOf(children), session.AllTurns())
	sites, n := callSites{}, nesting{given: map[*chat.Part][]*task{}}
	for _, turn := range session.AllTurns() {
		sites.add(turn)
	}
	for _, t := range tasks {
		if call := sites.find(t, n.given); call != nil {
			n.given[call] = append(n.given[call], t)
		}
		sites.add(t.Turn)
	}
	for _, turns := range [][]chat.Turn{session.Turns, session.Superseded} {
		for i := range turns {
			turns[i].Parts = n.filled(turns[i].Parts, &turns[i])
		}
	}
	orphaned := len(session.Turns) == 0
	for _, t := range tasks {
		if t.placed || (t.supplement && !orphaned) {
			continue
		}
		if orphaned {
			session.Turns = append(session.Turns, chat.Turn{
				ID: t.turnID(), Time: t.Time, State: t.State, Model: t.Model, Branch: t.Branch, Labels: []string{chat.LabelAutomatic},
			})
		}
		after := sort.Search(len(session.Turns), func(i int) bool { return session.Turns[i].Time > t.Time })
		turn := &session.Turns[max(after-1, 0)]
		call := chat.Part{Type: chat.ToolPart, Kind: chat.KindSubagent, Title: "Subagent", Child: t.child.ID, Task: t.Prompt, Input: t.Prompt}
		call.Parts = n.place(t, turn)
		turn.Parts = append(slices.Clip(turn.Parts), call)
	}
	chat.Link(session.Turns)
}

// turnID is the id of the turn that a task has to itself until its parent's file is there.
func (t *task) turnID() string { return "subagent-" + t.child.ID + "-" + t.ID }

// nesting holds the tasks that each call gave. The calls are the inputs', so they are copied and never changed.
type nesting struct{ given map[*chat.Part][]*task }

// filled returns parts with the tasks of their calls in them.
func (n nesting) filled(parts []chat.Part, turn *chat.Turn) []chat.Part {
	copied := slices.Clone(parts)
	for i := range parts {
		copied[i].Parts = n.filled(parts[i].Parts, turn)
		for _, t := range n.given[&parts[i]] {
			if turn.Trace.Exported && len(parts[i].Parts) > 0 {
				t.placed = true
			} else if work := n.place(t, turn); !t.supplement || len(parts[i].Parts) == 0 {
				copied[i].Parts = append(copied[i].Parts, work...)
			}
		}
	}
	return copied
}

// place returns the work of a task, which then counts as a turn's.
func (n nesting) place(t *task, turn *chat.Turn) []chat.Part {
	t.placed = true
	if t.supplement && turn.ID != t.turnID() {
		countSubagent(turn, t.Turn)
	} else {
		turn.Spend(t.Shares()...)
	}
	if turn.ID != t.turnID() {
		turn.Aliases = append(slices.Clip(turn.Aliases), t.turnID())
	}
	return n.filled(t.Parts, turn)
}

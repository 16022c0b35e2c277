package recap

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/outcome"
	"cce/engine/result"
)

const (
	maxDone     = 10
	maxProjects = 5
	// fewDone is the number of items below which there is room for what was only asked about.
	fewDone = 4
	// lineRunes is the most that an item has of an answer, and askedRunes of a prompt beside it.
	lineRunes  = 180
	askedRunes = 110
)

// The weights of an item, before what it changed is added.
const (
	smallTalk = iota
	lookedInto
	acted = 10
)

// item is a turn that may be listed as done.
type item struct {
	*turn
	weight int
	// rank is its place by weight among those of its session.
	rank int
}

// done is the items that are listed, oldest first, and a count of the changes that found no room.
type done struct {
	items []item
	left  int
}

func (d done) turns() (turns []*turn) {
	for _, item := range d.items {
		turns = append(turns, item.turn)
	}
	return turns
}

func weightOf(t *turn) int {
	weight := smallTalk
	switch {
	case t.worked():
		lines := chat.TotalLines(t.outcome.Files)
		size := *cmp.Or(lines.Added, new(int64)) + *cmp.Or(lines.Removed, new(int64))
		weight = acted + bits.Len64(uint64(max(size, 0))) + min(len(t.outcome.Files), 4) + 4*min(len(t.outcome.Commits), 1)
	case outcome.ReportsWork(t.outcome.Gist):
		weight = acted
	case len(t.outcome.Gist) >= 24 && !outcome.Refuses(t.outcome.Gist) && !strings.HasSuffix(t.outcome.Gist, "?"):
		weight = lookedInto
	}
	if len(t.Tags) > 0 || t.Bookmarked() {
		weight += acted
	}
	return weight
}

// itemsOf returns what may be listed of one session, the weightiest first.
func itemsOf(turns []*turn) (items []item) {
	hasWork := slices.ContainsFunc(turns, (*turn).worked)
	for _, t := range turns {
		goesOn := t.next != nil && t.next.asked == t.asked
		switch {
		case t.worked() && goesOn && t.next.worked() && (t.outcome.State != "" || t.outcome.Gist == ""):
			// The turn that carried it on tells of both.
		case t.worked() && (t.outcome.State == "" || t.next != nil):
			items = append(items, item{turn: t, weight: weightOf(t)})
		case t.worked(), t.outcome.State != "" && (t.outcome.Gist == "" || goesOn), isAssent(t.asked.TurnSummary):
		case isDecision(t), isPlan(t), taggedTodo(t):
			// It has its place in another section.
		case weightOf(t) < acted && hasWork && (!isInquiry(t) || (goesOn && t.next.worked())):
		case t.asked == t || t.asked.outcome.Gist == "" || weightOf(t) >= acted:
			items = append(items, item{turn: t, weight: weightOf(t)})
		}
	}
	slices.SortStableFunc(items, func(a, b item) int { return b.weight - a.weight })
	for i := range items {
		items[i].rank = i
	}
	return items
}

// thoroughBytes is the length from which an answer took some looking into.
const thoroughBytes = 600

// isInquiry reports whether a turn that changed nothing deserves a place beside those that did.
func isInquiry(t *turn) bool {
	asksWhy := strings.Contains(strings.ToLower(t.Headline), "why ")
	return asksWhy || (t.AnswerBytes >= thoroughBytes && strings.ContainsAny(t.Headline, "?？"))
}

func isPlan(t *turn) bool { return !t.worked() && strings.HasPrefix(t.outcome.Gist, "Plan: ") }

// pickDone chooses changes before questions and, so that one long session leaves room for the others, the best of each first.
func pickDone(w *work) (d done) {
	var all []item
	for _, turns := range w.sessions {
		all = append(all, itemsOf(turns)...)
	}
	tier := func(i item) int { return min(i.weight, lookedInto) + min(i.weight/acted, 1) }
	slices.SortStableFunc(all, func(a, b item) int { return cmp.Or(tier(b)-tier(a), a.rank-b.rank, b.weight-a.weight) })
	projects, said, hasItem := map[*result.Project]bool{}, map[string]bool{}, map[*chat.SessionSummary]bool{}
	for _, next := range all {
		key := next.project.Key + next.outcome.Gist + next.asked.Headline
		room := len(d.items) < maxDone && (projects[next.project] || len(projects) < maxProjects)
		switch {
		case said[key]:
		case next.weight == smallTalk && len(d.items) > 0 && d.items[0].weight > smallTalk:
		case next.weight < acted && len(d.items) >= fewDone && hasItem[next.session]:
		case room:
			d.items = append(d.items, next)
			projects[next.project], said[key], hasItem[next.session] = true, true, true
		case next.weight >= acted:
			d.left++
		}
	}
	slices.SortFunc(d.items, func(a, b item) int { return compareTurns(a.turn, b.turn) })
	return d
}

// lines leaves out what would only repeat a line of the decisions, unless nothing else was done.
func (d done) lines(w *work, decided []string) (lines []string) {
	for _, project := range w.projects {
		var own []string
		for _, item := range d.items {
			line := doneLine(item.turn)
			repeats := slices.Contains(own, line) || (len(d.items) > 1 && slices.Contains(decided, w.bullet(project, line)))
			if item.project == project && line != "" && !repeats {
				own = append(own, line)
			}
		}
		lines = append(lines, w.grouped(project, own)...)
	}
	if d.left > 0 {
		lines = append(lines, "- And "+result.Count(d.left, "more change")+".")
	}
	return lines
}

// request returns what the user asked for, or "" if they typed nothing that says so.
func (t *turn) request() string {
	whole := t.asked.whole
	for _, label := range []string{chat.LabelAutomatic, chat.LabelConfirmation, chat.LabelHidden} {
		if slices.Contains(whole.Labels, label) {
			return ""
		}
	}
	return outcome.Request(whole.Prompt)
}

func doneLine(t *turn) string {
	gist, request := t.outcome.Gist, t.request()
	switch {
	case gist == "" && request == "" && t.worked():
		return "Changed " + maskedText(result.FilesLabel(t.outcome.Files)) + "."
	case gist == "" && request != "" && !t.worked():
		return "Asked: " + text(outcome.Shorten(request, lineRunes))
	case gist == "" || (t.worked() && isVague(gist) && request != ""):
		return text(brief(request))
	case request == "", outcome.ReportsWork(gist), t.worked() && (t.asked != t || outcome.AsksChoice(request) || restates(gist, request)):
		return text(brief(forOthers.Replace(gist)))
	case t.worked() && !strings.ContainsAny(gist[len(gist)-1:], ".!") && !strings.HasSuffix(gist, "。"):
		return text(brief(request)) // the gist is a piece of a list
	}
	return pair(request, gist)
}

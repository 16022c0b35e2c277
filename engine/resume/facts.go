package resume

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/lazyregexp"
	"cce/engine/outcome"
)

// Each function here returns a section's items, none longer than size bytes.

// typed reports whether a turn's prompt is the user's own words.
func typed(turn chat.Turn) bool {
	return strings.TrimSpace(chat.WithoutTags(turn.Prompt)) != "" &&
		!slices.Contains(turn.Labels, chat.LabelAutomatic) && !slices.Contains(turn.Labels, chat.LabelConfirmation)
}

// goalOf gives the first request, and then those that followed it, the latest first. The last turn has its own section.
func goalOf(turns []chat.Turn, size int) (items []item) {
	const maxLater, minLater = 160, 20
	first := slices.IndexFunc(turns, typed)
	if first < 0 {
		return nil
	}
	items = append(items, item{quote("I first asked:", chat.WithoutTags(turns[first].Prompt), size, head), 0})
	for i := len(turns) - 2; i > first; i-- {
		if prompt := chat.WithoutTags(turns[i].Prompt); typed(turns[i]) && len(prompt) >= minLater {
			items = append(items, item{bullet(fmt.Sprintf("Turn %d: %s", turns[i].Number, prompt), min(size, maxLater)), i})
		}
	}
	return items
}

var (
	sentence = lazyregexp.New(`\S.*?(?:[.!?](?:\s|$)|$)`)
	// choice matches a sentence that settles something.
	choice = lazyregexp.New(`(?i)\b(?:decided|decision|chose|settled on|opted|agreed|(?:go|going|went|stick|sticking) with|` +
		`(?:let['’]s|we['’]ll|we will|I['’]ll) (?:use|keep|switch)|instead of|rather than)\b`)
	// order matches a rule that the user lays down.
	order = lazyregexp.New(`(?i)^(?:(?:please|no|ok|and|but),? +)*` +
		`(?:always|never|don['’]t|do not|use|keep|from now on|we (?:must|should))\b`)
)

// decisionsOf gives the tagged moments, then the user's sentences that settle something, then the agent's; each the latest first.
func decisionsOf(turns []chat.Turn, size int) []item {
	const maxDecision = 320
	var tagged, users, agents []item
	seen := map[string]bool{}
	add := func(to *[]item, turn chat.Turn, who, text string) {
		if text = strings.Trim(oneLine(strings.ReplaceAll(text, "**", "")), " -*>#"); text != "" && !seen[text] {
			seen[text] = true
			*to = append(*to, item{bullet(fmt.Sprintf("Turn %d, %s: %s", turn.Number, who, text), min(size, maxDecision)), turn.Number})
		}
	}
	for _, turn := range slices.Backward(turns) {
		written := turn.WrittenTags()
		for _, name := range turn.Tags {
			text := turn.Headline()
			if at := slices.IndexFunc(written, func(tag chat.Tag) bool { return tag.Name == name }); at >= 0 {
				text = cmp.Or(written[at].Text, text)
			}
			if chat.IsDecisionTag(name) {
				text = withAnswer(text, turn, min(size, maxDecision))
			}
			add(&tagged, turn, "tagged "+name, text)
		}
		if typed(turn) {
			for _, text := range sentencesOf(turn.Prompt, choice, order) {
				add(&users, turn, "I said", text)
			}
		}
		for _, text := range sentencesOf(turn.Answer, choice) {
			add(&agents, turn, "the agent said", text)
		}
	}
	return slices.Concat(tagged, users, agents)
}

// withAnswer follows a question with what its turn answered, since a question decides nothing. It leaves the answer most of size bytes.
func withAnswer(text string, turn chat.Turn, size int) string {
	if !strings.ContainsAny(text, "?？") {
		return text
	}
	came := outcome.Of(turn)
	if answer := cmp.Or(came.Decision, came.Gist); answer != "" && !strings.Contains(text, answer) {
		return chat.Excerpt(text, size/3) + " → " + answer
	}
	return text
}

// sentencesOf returns the statements outside code that match one of some patterns.
func sentencesOf(text string, patterns ...*lazyregexp.Regexp) (found []string) {
	const minSentence = 12
	for _, line := range chat.Prose(chat.WithoutTags(text)) {
		for _, said := range sentence.FindAllString(strings.TrimLeft(line, " \t-*"), -1) {
			said = strings.TrimSpace(said)
			matches := func(pattern *lazyregexp.Regexp) bool { return pattern.MatchString(said) }
			if len(said) >= minSentence && !strings.HasSuffix(said, "?") && slices.ContainsFunc(patterns, matches) {
				found = append(found, said)
			}
		}
	}
	return found
}

// filesOf gives each file once, the latest changed first.
func filesOf(turns []chat.Turn, workspace chat.Workspace, size int) (items []item) {
	type change struct {
		verb        string
		turn, order int
	}
	changes := map[string]change{}
	edits := 0
	for _, turn := range turns {
		for part := range turn.AllParts() {
			if part.Type != chat.EditPart || part.Path == "" {
				continue
			}
			verb := part.Verb()
			if before := changes[part.Path]; part.Kind == "" && before.verb == (chat.Part{Kind: chat.KindCreate}).Verb() {
				verb = before.verb
			}
			edits++
			changes[part.Path] = change{verb, turn.Number, edits}
		}
	}
	for path, c := range changes {
		suffix := fmt.Sprintf(" (turn %d)", c.turn)
		name := code(workspace.Relative(path), size-len("- "+c.verb+" \n"+suffix), tail)
		items = append(items, item{bullet(c.verb+" "+name+suffix, size), c.order})
	}
	slices.SortFunc(items, func(a, b item) int { return cmp.Compare(b.place, a.place) })
	return items
}

// failureOf gives the last call or turn that failed, and says so if the same command has passed since.
func failureOf(turns []chat.Turn, size int) []item {
	var what, output, command, since string
	for _, turn := range turns {
		for part := range turn.AllParts() {
			switch {
			case part.Type != chat.ToolPart:
			case part.Failed():
				what, output, command, since = failedCall(turn.Number, *part), cmp.Or(part.Output, part.Text), part.Command, ""
			case command != "" && part.Command == command && part.Outcome == "":
				since = fmt.Sprintf("Mended: it passed in turn %d. ", turn.Number)
			}
		}
		if turn.State == chat.Failed {
			what, output, command, since = fmt.Sprintf("Turn %d ended in an error.", turn.Number), turn.Error, "", ""
		}
	}
	if what == "" {
		return nil
	}
	return []item{{text: quote(since+what, output, size, tail)}}
}

func failedCall(turn int, call chat.Part) string {
	const maxCommand = 200
	how := "failed"
	if call.ExitCode != nil {
		how = fmt.Sprintf("exit code %d", *call.ExitCode)
	}
	return fmt.Sprintf("Turn %d, %s: %s", turn, how, code(cmp.Or(call.Command, call.Title, call.Name), maxCommand, head))
}

var openBox = lazyregexp.New(`^\s*(?:[-*+]|\d+[.)]) \[ \] +(.+)`)

// todosOf gives what is open in the agent's last to-do list, and the empty boxes of its last answer. A subagent's list is its own.
func todosOf(turns []chat.Turn, size int) (items []item) {
	const maxTodo = 240
	var list []chat.Todo
	for _, turn := range turns {
		for _, part := range turn.Parts {
			if len(part.Todos) > 0 && part.Outcome == "" {
				list = part.Todos
			}
		}
	}
	var open []string
	for _, todo := range list {
		if !todo.Done() && todo.Status != string(chat.Cancelled) {
			open = append(open, todo.Title)
		}
	}
	if len(turns) > 0 {
		for _, line := range chat.Prose(turns[len(turns)-1].Answer) {
			if box := openBox.FindStringSubmatch(line); box != nil && !slices.Contains(open, box[1]) {
				open = append(open, box[1])
			}
		}
	}
	for i, title := range open {
		items = append(items, item{bullet("[ ] "+title, min(size, maxTodo)), i})
	}
	return items
}

// endOf gives the last request, unless it is the first, and the end of the last answer.
func endOf(turns []chat.Turn, size int) (items []item) {
	if len(turns) == 0 {
		return nil
	}
	last := turns[len(turns)-1]
	if typed(last) && slices.IndexFunc(turns, typed) < len(turns)-1 {
		items = append(items, item{quote(fmt.Sprintf("In turn %d I asked:", last.Number), chat.WithoutTags(last.Prompt), size, head), 0})
	}
	label := "The last answer ended:"
	if strings.TrimSpace(last.Answer) == "" {
		label = "The last turn has no answer."
	} else if !last.Finished() {
		label = "The last answer broke off:"
	}
	return append(items, item{quote(label, chat.WithoutTags(last.Answer), size, tail), 1})
}

package export

import (
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/result"
	"cce/engine/secrets"
)

// WorkLog returns a window's log as Markdown for a pull request: with secrets
// masked, and without the turns that were edited away.
func WorkLog(log result.WorkLog, excerpts Excerpts) string {
	var p page
	w := log.Window
	p.block("## " + Plain(secrets.Mask(w.Title())))
	facts := []string{Plain(w.Workspace.Name), spanOf(w.Window), result.Count(w.TurnCount, "turn")}
	if cost := log.Cost.CostText(); cost != "" {
		facts = append(facts, cost)
	}
	p.block(strings.Join(facts, " · "))
	p.prose(secrets.Mask(w.Note))

	var moments, failed []string
	for _, worked := range log.Sessions {
		var turns []string
		for _, turn := range worked.Turns {
			turns = append(turns, Plain(excerpts.Headline(turn))+outcomeLines(turn.Outcome))
		}
		title := Plain(MaskedTitle(worked.Session.Title))
		p.list(title+" · "+worked.Session.Stored.AgentName+daysOf(w.Window, worked.Turns), turns)
		if len(worked.Session.Tags) > 0 {
			moments = append(moments, tagLabel(worked.Session.Tags)+title+" (the whole session)")
		}
		for _, moment := range worked.Moments {
			if !moment.Superseded {
				moments = append(moments, momentItem(moment, excerpts))
			}
		}
	}
	for _, failure := range log.Failures() {
		line := chat.CodeSpan(secrets.Mask(failure.Command))
		if facts := failure.Facts(); len(facts) > 0 {
			line += " (" + strings.Join(facts, ", ") + ")"
		}
		failed = append(failed, line)
	}
	p.list("Moments", moments)
	p.list("Files edited", fileItems(log.Edited))
	p.list("Commands that failed", failed)
	return p.text()
}

func spanOf(w chat.Window) string {
	const day, clock = "2006-01-02 ", "15:04"
	from := w.Started.Local().Format(day + clock)
	switch {
	case w.Open():
		return "since " + from
	case w.Closed.Day() == w.Started.Day():
		return from + " to " + w.Closed.Local().Format(clock)
	}
	return from + " to " + w.Closed.Local().Format(day+clock)
}

// daysOf returns the dates of a session's turns, for the end of its heading. It is empty where the window's span tells them.
func daysOf(w chat.Window, turns []result.TurnRef) string {
	var days []string
	for _, turn := range turns {
		if turn.Time.Known() {
			days = append(days, turn.Time.Day())
		}
	}
	if len(days) == 0 {
		return ""
	}
	first, last := slices.Min(days), slices.Max(days)
	switch {
	case first != last:
		return " · " + first + " to " + last
	case first == w.Started.Day() && (w.Open() || first == w.Closed.Day()):
		return ""
	}
	return " · " + first
}

// fileItems names each file within its workspace, and that too if there are several.
func fileItems(files []result.EditedFile) (items []string) {
	names, several := make([]*string, len(files)), false
	for i, file := range files {
		names[i] = new(strings.ReplaceAll(file.Name, `\`, "/"))
		several = several || file.Turns[0].Workspace.Key != files[0].Turns[0].Workspace.Key
	}
	ShortenPaths(names)
	for i, file := range files {
		item := chat.CodeSpan(secrets.Mask(*names[i]))
		if several {
			item += " (" + Plain(secrets.Mask(file.Turns[0].Workspace.Name)) + ")"
		}
		items = append(items, item)
	}
	return items
}

// momentItem returns a tagged turn's tags, what they were written beside, and its gist.
func momentItem(moment result.Moment, excerpts Excerpts) string {
	var texts []string
	for _, moment.Tag = range moment.Tags {
		if text := Plain(excerpts.Moment(moment)); !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	item := tagLabel(moment.Tags) + strings.Join(texts, " · ")
	if moment.Outcome != nil && moment.Outcome.Gist != "" {
		item += " → " + gistText(moment.Outcome.Gist)
	}
	return item
}

func tagLabel(tags []string) string {
	bold := make([]string, len(tags))
	for i, tag := range tags {
		bold[i] = "**" + Plain(secrets.Mask(tag)) + "**"
	}
	return strings.Join(bold, ", ") + ": "
}

// outcomeLines returns what came of a turn, as the lines that follow its item.
func outcomeLines(outcome *chat.Outcome) (lines string) {
	if outcome == nil {
		return ""
	}
	if outcome.Gist != "" {
		lines = "\n  - → " + gistText(outcome.Gist)
	}
	masked := func(text string) string { return Plain(secrets.Mask(text)) }
	if facts := result.OutcomeFacts(*outcome, chat.CodeSpan, masked); len(facts) > 0 {
		lines += "\n  - " + strings.Join(facts, " · ")
	}
	return lines
}

// gistText returns a gist as Markdown in which only its code is marked up.
func gistText(gist string) string {
	pieces := strings.Split(gist, "`")
	for i, piece := range pieces {
		if i%2 == 1 {
			pieces[i] = chat.CodeSpan(piece)
		} else {
			pieces[i] = markupEscaper.Replace(piece)
		}
	}
	return strings.Join(pieces, "")
}

func (p *page) list(heading string, items []string) {
	if len(items) > 0 {
		p.block("### " + heading)
		p.block("- " + strings.Join(items, "\n- "))
	}
}

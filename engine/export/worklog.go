package export

import (
	"fmt"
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
	facts := []string{Plain(w.Workspace.Name), w.Started.Local().Format("2006-01-02 15:04"), result.Count(w.TurnCount, "turn")}
	p.block(strings.Join(append(facts, result.Cost(log.Usage)...), " · "))
	p.prose(secrets.Mask(w.Note))

	var moments, files, failed []string
	for _, worked := range log.Sessions {
		var turns []string
		for _, turn := range worked.Turns {
			turns = append(turns, Plain(excerpts.Headline(turn))+outcomeLines(turn.Outcome))
		}
		title := Plain(MaskedTitle(worked.Session.Title))
		p.list(title+" · "+worked.Session.Stored.AgentName, turns)
		if len(worked.Session.Tags) > 0 {
			moments = append(moments, tagLabel(worked.Session.Tags)+title+" (the whole session)")
		}
		for _, moment := range worked.Moments {
			if !moment.Superseded {
				moments = append(moments, momentItem(moment, excerpts))
			}
		}
	}
	for _, file := range log.Edited {
		files = append(files, chat.CodeSpan(secrets.Mask(file.Name)))
	}
	for _, command := range log.Failed {
		line := chat.CodeSpan(secrets.Mask(command.Command))
		if command.ExitCode != nil {
			line += fmt.Sprintf(" (exit %d)", *command.ExitCode)
		}
		failed = append(failed, line)
	}
	p.list("Moments", moments)
	p.list("Files edited", files)
	p.list("Commands that failed", failed)
	return p.text()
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

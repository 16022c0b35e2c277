package export

import (
	"fmt"
	"strings"

	"cce/engine/chat"
	"cce/engine/result"
	"cce/engine/secrets"
)

// WorkLog returns a window's log as Markdown for a pull request, with secrets masked.
func WorkLog(log result.WorkLog) string {
	var p page
	w := log.Window
	p.block("## " + Plain(w.Title()))
	facts := []string{Plain(w.Workspace.Name), w.Started.Local().Format("2006-01-02 15:04"), result.Count(w.TurnCount, "turn")}
	p.block(strings.Join(append(facts, result.Cost(log.Usage)...), " · "))
	p.prose(w.Note)

	var moments, files, failed []string
	for _, share := range log.Sessions {
		var prompts []string
		for _, turn := range share.Turns {
			prompts = append(prompts, Plain(secrets.Mask(turn.Headline)))
		}
		p.list(Plain(secrets.Mask(share.Session.Title)), prompts)
		for _, moment := range share.Moments {
			moments = append(moments, "**"+Plain(moment.Tag)+"**: "+Plain(secrets.Mask(moment.Text)))
		}
	}
	for _, file := range log.Edited {
		files = append(files, chat.CodeSpan(file.Name))
	}
	for _, command := range log.Failed {
		line := chat.CodeSpan(command.Command)
		if command.ExitCode != nil {
			line += fmt.Sprintf(" (exit %d)", *command.ExitCode)
		}
		failed = append(failed, line)
	}
	p.list("Moments", moments)
	p.list("Files edited", files)
	p.list("Commands that failed", failed)
	return secrets.Mask(p.text())
}

func (p *page) list(heading string, items []string) {
	if len(items) > 0 {
		p.block("### " + heading)
		p.block("- " + strings.Join(items, "\n- "))
	}
}

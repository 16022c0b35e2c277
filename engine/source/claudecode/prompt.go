package claudecode

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/lazyregexp"
	"cce/engine/source/internal/toolcall"
)

// prompt is the start of a turn, with its place in the tree.
type prompt struct {
	chat.Turn
	below  node
	queued bool
}

func promptAt(e *line, below node) *prompt {
	p := &prompt{
		below: below, Turn: chat.Turn{ID: e.UUID, Time: chat.Time(e.Time), Branch: e.Branch, Trace: chat.Provenance{Line: e.number}},
	}
	if e.Mode != "default" {
		p.Mode = e.Mode
	}
	return p
}

func (l *log) begin(p *prompt) {
	if l.current != nil && l.current.turn.State == chat.Running {
		l.current.change().State = chat.Complete
	}
	x := &exchange{turn: p.Turn, since: p.Time, queued: p.queued}
	x.top.turn, x.turn.State, x.turn.Branch, x.turn.Trace.Response = x, chat.Running, "", p.responseID()
	x.noteBranch(p.Branch)
	for _, notice := range l.waiting {
		notice.turn, x.top.children = x, append(x.top.children, notice)
	}
	l.tally.Add(&x.turn)
	l.tree.begin(x, p)
	l.current, l.command, l.waiting = x, nil, nil
}

// responseID is shared by a turn and a fork's copy of it, which keeps the ids of the lines.
func (p *prompt) responseID() string {
	switch {
	case len(p.ID) >= chat.UniqueIDLength:
		return "claude-" + p.ID
	case p.ID == "" || !p.Time.Known():
		return ""
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %d %q", p.ID, p.Time, p.Prompt))
	return fmt.Sprintf("claude-%x", sum[:12])
}

func (l *log) applyUser(e *line, below node) {
	switch {
	case e.hasResults():
		l.endCalls(e)
		if text := e.Message.Content.text(); strings.HasPrefix(text, interruption) {
			l.inject(e, text)
		}
		l.receiveRefusal(e, below)
	case e.CompactSummary:
		l.notice(chat.Part{Kind: chat.KindSummary, Title: "Conversation compacted", Text: e.Message.Content.text()})
	case e.Meta:
		l.resumeAt(e)
	default:
		l.receive(e, e.Message.Content, e.Origin, promptAt(e, below))
	}
}

// refusalWords finds what the user typed to refuse a call. The program may add advice for the model.
var refusalWords = lazyregexp.New(`(?s)^[^\n]*the user said:\n(.*?)(?:\n\nNote: The user's next message.*)?$`)

// receiveRefusal starts a turn with such words, once for all the calls that they refuse.
func (l *log) receiveRefusal(e *line, below node) {
	for i := range e.Message.Content {
		b := &e.Message.Content[i]
		if !b.IsError || l.header.IsChild() {
			continue
		}
		output := outputOf(b.Content)
		if !refusal.MatchString(output) {
			continue
		}
		words := refusalWords.FindStringSubmatch(output)
		if words == nil {
			continue
		}
		p := promptAt(e, below)
		p.Prompt, p.queued = strings.TrimSpace(words[1]), true
		if x := l.current; p.Prompt != "" && (x == nil || len(x.replies) > 0 || x.turn.Prompt != p.Prompt) {
			l.begin(p)
			return
		}
	}
}

func (l *log) applyAttachment(e *line, below node) {
	switch a := &e.Attachment; a.Type {
	case "queued_command":
		p, from := promptAt(e, below), a.Origin
		p.queued = true
		if cmp.Or(a.CommandMode, "prompt") != "prompt" {
			from.Kind = a.CommandMode
		}
		if !a.Meta {
			l.receive(e, a.Prompt, from, p)
		}
	case "file":
		// Files are also attached again after a compaction.
		if x := l.current; x != nil && len(x.replies) == 0 && strings.Contains(x.turn.Prompt, "@") {
			l.tally.Parts++
			turn := x.change()
			turn.Attachments = append(turn.Attachments,
				chat.Attachment{Kind: "file", Name: chat.BaseName(a.Filename), Path: a.Filename})
		}
	}
}

// receive takes a message in the user's role, which need not be the user's.
func (l *log) receive(e *line, content blocks, from origin, p *prompt) {
	p.Prompt, p.Attachments = l.typed(e, content)
	switch command := slashCommand(p.Prompt); {
	case command != "":
		p.Prompt, l.command = command, p
	case l.inject(e, p.Prompt):
	case !from.isHuman() && !l.header.IsChild():
		l.notify(e, p.Prompt)
	case p.Prompt == "" && !slices.ContainsFunc(p.Attachments, func(a chat.Attachment) bool { return !a.Automatic }):
	case !p.queued && l.current != nil && l.current.queued && len(l.current.replies) == 0 && l.current.turn.Prompt == p.Prompt:
		// It was sent again as a message of its own.
	default:
		l.begin(p)
	}
}

// typed returns what the user wrote and sent along, without what the program put around it.
func (l *log) typed(e *line, content blocks) (text string, attachments []chat.Attachment) {
	var texts []string
	for i := range content {
		switch b := &content[i]; b.Type {
		case "text":
			own, elements := chat.CutElements(b.Text, isWrapper)
			if own = strings.TrimSpace(own); own != "" {
				texts = append(texts, own)
			}
			attachments = append(attachments, editorContext(elements)...)
		case "image":
			attachments = append(attachments,
				chat.Attachment{Kind: "image", Name: "Pasted image", Image: l.options.Image(e.stringAt(b.Source.Data))})
		case "document":
			attachments = append(attachments, chat.Attachment{Kind: "file", Name: cmp.Or(b.Title, "Document")})
		}
	}
	return strings.Join(texts, "\n\n"), attachments
}

func isWrapper(name string) bool {
	return slices.Contains([]string{
		"system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics", "local-command-caveat",
		"user-prompt-submit-hook", "session-start-hook", "uploaded_files",
	}, name)
}

var (
	openedFile    = lazyregexp.New(`^The user opened the file (.+?) in the IDE`)
	selectedLines = lazyregexp.New(`(?s)^The user selected the lines \d+ to \d+ from ([^\n]+):\n(.*?)` +
		`(?:\n\nThis may or may not [^\n]*)?$`)
)

// editorContext returns the open file and the selection that an editor sent with a prompt.
func editorContext(elements []chat.Element) (attachments []chat.Attachment) {
	for _, element := range elements {
		if m := openedFile.FindStringSubmatch(element.Text); m != nil {
			attachments = append(attachments, chat.Attachment{Kind: "file", Name: chat.BaseName(m[1]), Path: m[1], Automatic: true})
		} else if m := selectedLines.FindStringSubmatch(element.Text); m != nil {
			attachments = append(attachments,
				chat.Attachment{Kind: "file", Name: chat.BaseName(m[1]), Path: m[1], Text: m[2], Automatic: true})
		}
	}
	return attachments
}

// slashCommand returns the command that a message stands for, as it was typed, or "".
func slashCommand(text string) string {
	if !strings.HasPrefix(text, "<command-") {
		return ""
	}
	name := cmp.Or(inside(text, "command-name"), inside(text, "command-message"))
	if name == "" {
		return ""
	}
	return strings.TrimSpace("/" + strings.TrimPrefix(name, "/") + " " + inside(text, "command-args"))
}

// inside returns the text of the element called name. An unclosed <private> in it may have taken its end.
func inside(text, name string) string {
	_, rest, _ := strings.Cut(text, "<"+name+">")
	if end := strings.LastIndex(rest, "</"+name+">"); end >= 0 {
		rest = rest[:end]
	}
	return strings.TrimSpace(rest)
}

const interruption = "[Request interrupted by user"

// inject takes a message that the program wrote, and reports false of any other.
func (l *log) inject(e *line, text string) bool {
	starts := func(prefix string) bool { return strings.HasPrefix(text, prefix) }
	switch {
	case starts(interruption):
		if l.command != nil {
			l.begin(l.command)
		}
		if l.current != nil {
			l.current.change().State = chat.Cancelled
		}
	case starts("<local-command-stdout>"), starts("<local-command-stderr>"):
		// The program has answered the command. Only one with arguments may go on to the model.
		if l.command != nil && (!strings.Contains(l.command.Prompt, " ") || (l.current != nil && l.current.open > 0)) {
			l.command = nil
		}
	case starts("<bash-input>"):
		l.command, l.shell = nil, l.notice(toolcall.UserCommand(inside(text, "bash-input"), ""))
	case starts("<bash-stdout>"), starts("<bash-stderr>"):
		l.endShell(inside(text, "bash-stdout") + "\n" + inside(text, "bash-stderr"))
	case starts("<task-notification>"):
		l.notify(e, cmp.Or(inside(text, "summary"), inside(text, "task-notification")))
	case starts("<teammate-message") && !l.header.IsChild():
		_, message, _ := strings.Cut(strings.TrimSuffix(text, "</teammate-message>"), ">")
		l.notify(e, message)
	default:
		return false
	}
	return true
}

// endShell gives the command that the user ran its output.
func (l *log) endShell(output string) {
	if l.shell == nil {
		return
	}
	l.shell.part.Text, l.tally.Text = toolcall.UserCommand("", output).Text, l.tally.Text+len(output)
	if l.shell.turn != nil {
		l.shell.turn.current = false
	}
	l.shell = nil
}

// notify notes a message from a background task or another agent.
func (l *log) notify(e *line, text string) {
	l.command = nil
	l.notice(chat.Part{Kind: chat.KindProgress, Text: text})
	l.resumeAt(e)
}

// resumeAt keeps the time for which a finished turn has rested out of its duration.
func (l *log) resumeAt(e *line) {
	if x := l.current; x != nil && x.turn.State != chat.Running {
		x.since = max(x.since, chat.Time(e.Time))
	}
}

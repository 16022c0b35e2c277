package gemini

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/lazyregexp"
	"cce/engine/source/internal/toolcall"
)

// role is a message's part in its turn.
type role int

const (
	// noteRole is that of all that the program wrote, also in the user's name.
	noteRole role = iota
	promptRole
	answerRole
	// shellRole is that of a command that the user ran.
	shellRole
)

// entry is what is kept of a message.
type entry struct {
	id        string
	role      role
	line      int
	time, end chat.Time
	digest    [sha256.Size]byte

	prompt      string
	attachments []chat.Attachment

	parts []chat.Part
	model string
	usage chat.Usage
	// hasCalls means that the model called tools in it.
	hasCalls bool
	// state is where the message leaves its turn, if it moves it.
	state chat.State
}

func (s *session) entryOf(m *message) entry {
	e := entry{id: m.ID, time: chat.Time(m.Time), end: chat.Time(m.Time)}
	switch text := m.Content.text(); {
	case m.Type == "user":
		s.readUser(&e, m, text)
	case m.Type == "gemini" && text == interruption:
		e.state = chat.Cancelled
	case m.Type == "gemini":
		s.readAnswer(&e, m, text)
	case text == "":
	case m.Type == "error":
		e.state, e.parts = chat.Failed, []chat.Part{{Type: chat.NoticePart, Kind: chat.KindWarning, Text: text}}
	case m.Type == "info" && (text == "Request cancelled." || text == "User cancelled the request."):
		e.state = chat.Cancelled
	case m.Type == "info" || m.Type == "warning":
		e.parts = []chat.Part{{Type: chat.NoticePart, Kind: m.Type, Text: text}}
	}
	return e
}

const (
	referencesMark = "--- Content from referenced files ---"
	interruption   = "[The previous response was interrupted before it completed.]"
	shellMark      = "I ran the following shell command:"
)

var (
	// contextFolders finds the list of folders in the message that opens the model's context.
	contextFolders = lazyregexp.New(`(?m)(?:Workspace Directories:\**|working in the following directories:)((?:\r?\n +- .+)+)|` +
		`working in the directory: (.+)$`)
	// injected matches what the program sends in the user's name.
	injected = lazyregexp.New(`^(User has manually exited Plan Mode|<session_context>|<hook_context>|` +
		`(System: )?Please continue\.$|System: Potential loop|\[System: You|` +
		`Here is (the|a summary of changes in the) user's editor context|- \*\*Workspace Directories:|` +
		`This is the Gemini CLI\. We are setting)`)
	referencedFile = lazyregexp.New(`(?m)^Content from @(.+):$`)
	shellCommand   = lazyregexp.New("(?s)```sh\n(.*?)\n```.*?```\n(.*)```")
)

func isInjected(name string) bool { return name == "session_context" || name == "hook_context" }

func (s *session) readUser(e *entry, m *message, text string) {
	if slices.ContainsFunc(m.Content, func(p piece) bool { return p.Response != nil }) {
		return
	}
	text, references, _ := strings.Cut(text, referencesMark)
	typed, elements := chat.CutElements(strings.ReplaceAll(text, "<hook_context>", "\n<hook_context>"), isInjected)
	for _, element := range elements {
		if element.Name == "session_context" {
			s.noteFolders(foldersIn(element.Text))
		}
	}
	if elements != nil {
		text = typed
	}
	// A message of the program's can be shown as the prompt that it goes on with.
	switch text = strings.TrimSpace(text); {
	case strings.HasPrefix(text, shellMark):
		if found := shellCommand.FindStringSubmatch(text); found != nil {
			e.role, e.parts = shellRole, []chat.Part{toolcall.UserCommand(found[1], found[2])}
		}
	case injected.MatchString(text):
		s.noteFolders(foldersIn(text))
	default:
		e.prompt, e.attachments = cmp.Or(m.Typed.text(), text), s.attachmentsOf(m.Content, references)
		if e.prompt != "" || e.attachments != nil {
			e.role = promptRole
		}
	}
}

func foldersIn(context string) (folders []string) {
	found := contextFolders.FindStringSubmatch(context)
	if found == nil {
		return nil
	}
	for line := range strings.Lines(found[1] + found[2]) {
		folders = append(folders, strings.TrimPrefix(strings.TrimSpace(line), "- "))
	}
	return folders
}

func (s *session) attachmentsOf(content pieces, references string) (attachments []chat.Attachment) {
	for _, found := range referencedFile.FindAllStringSubmatch(references, -1) {
		// A copy, so that the files' text is not kept.
		path := toolcall.Absolute(s.folder(), strings.Clone(found[1]))
		attachments = append(attachments, chat.Attachment{Kind: "file", Name: chat.BaseName(path), Path: path})
	}
	for _, p := range content {
		if strings.HasPrefix(p.Inline.MIMEType, "image/") {
			attachments = append(attachments, chat.Attachment{Kind: "image", Name: "Image", Image: s.options.Image(p.Inline.Data)})
		}
	}
	return attachments
}

func (s *session) readAnswer(e *entry, m *message, text string) {
	e.role, e.model, e.usage, e.state = answerRole, m.Model, m.Tokens.usage(), chat.Running
	var thoughts []string
	for _, thought := range m.Thoughts {
		// Some releases start a thought with the escapes of line breaks.
		said := strings.TrimSpace(strings.TrimPrefix(thought.Text, `\n\n`))
		if thought.Subject != "" {
			said = "**" + thought.Subject + "**\n\n" + said
		}
		thoughts = append(thoughts, said)
	}
	for _, p := range m.Content {
		if p.Thought && len(m.Thoughts) == 0 && m.Model != "" {
			thoughts = append(thoughts, p.Text)
		}
	}
	if thinking := strings.TrimSpace(strings.Join(thoughts, "\n\n")); thinking != "" {
		e.parts = append(e.parts, chat.Part{Type: chat.ThinkingPart, Text: thinking})
	}
	if text != "" {
		e.parts = append(e.parts, chat.Part{Type: chat.TextPart, Text: text})
	}
	for i := range m.Calls {
		e.parts, e.end = append(e.parts, s.partsOf(&m.Calls[i], e.time)...), max(e.end, chat.Time(m.Calls[i].Time))
	}
	if e.hasCalls = len(m.Calls) > 0; text != "" && !e.hasCalls {
		e.state = chat.Complete
	}
}

package opencode

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"cce/engine/chat"
	"cce/engine/source/agent"
	"cce/engine/source/internal/toolcall"
	"cce/engine/source/internal/wire"
	"cce/engine/source/rows"
)

// turn is a prompt with the calls of the model that followed.
type turn struct {
	rows.Turn
	// last is the last of those calls.
	last *message
}

// builder makes turns of messages.
type builder struct {
	*document
	options agent.Options
	all     []*turn
	// byMessage holds the turn that each message of the user's began or fell in.
	byMessage map[string]*turn
	// folder is the working directory, and folders all that it has been.
	folder  string
	folders []string
	// reverted means that a revert hides the messages from here on, and cleanedUp is the line that deleted those of an earlier one.
	reverted  bool
	cleanedUp int
	// resending means that the prompt may be sent again, and userRan that the next call is the user's own command.
	resending, userRan bool
}

// ranByUser is the text that OpenCode makes up before a command that was typed with "!".
const ranByUser = "The following tool was executed by the user"

func (b *builder) turns(messages []*message) []*rows.Turn {
	for _, m := range messages {
		if revert, named := b.reverts[m.row.ID]; named && !revert.Deleted {
			b.reverted = true
		} else if named && m.row.Deleted && revert.DeletedAt >= m.row.DeletedAt {
			b.cleanedUp = m.row.DeletedAt
		}
		if folder := cmp.Or(m.Path.Folder, m.Location.Directory); folder != "" && folder != b.folder {
			b.folder, b.folders = folder, append(b.folders, folder)
		}
		switch m.Role {
		case "user":
			b.addPrompt(m)
		case "assistant":
			b.addAnswer(m)
		case "shell":
			b.addParts(m, toolcall.UserCommand(m.Command, string(m.Output)))
		case "compaction":
			b.addParts(m, summary(wire.Loose[string](m.Summary))).Spend(m.shares()...)
		case "synthetic", "system", "skill", "idle", "agent-switched", "model-switched", "location-switched":
		default:
			b.warnings.Add(m.row.Line, fmt.Errorf("the message %s is of an unknown kind, %q", m.row.ID, m.Role))
		}
	}
	turns := make([]*rows.Turn, len(b.all))
	for i, t := range b.all {
		t.end(i+1 == len(b.all))
		turns[i] = &t.Turn
	}
	return turns
}

func (b *builder) begin(m *message) *turn {
	t := &turn{}
	t.ID, t.Time, t.Trace.Line, t.DeletedAt = m.row.ID, chat.Time(m.Time.Created), m.row.Line, m.row.DeletedAt
	t.Model, t.Mode = cmp.Or(m.Model.ModelID, m.Model.ID), m.Agent
	t.Rewound = b.reverted || (m.row.Deleted && m.row.DeletedAt == b.cleanedUp)
	b.all = append(b.all, t)
	return t
}

// current returns the turn that a message falls in, if it does not begin one.
func (b *builder) current(m *message) *turn {
	t := b.byMessage[m.Parent]
	for i := len(b.all) - 1; t == nil && i >= 0; i-- {
		if b.all[i].DeletedAt == 0 || b.all[i].DeletedAt > m.row.Line {
			t = b.all[i]
		}
	}
	if t == nil {
		t = b.begin(m)
		t.Labels = []string{chat.LabelAutomatic}
	}
	t.use(m)
	return t
}

func (t *turn) use(m *message) {
	t.Use(m.row)
	for _, p := range m.parts {
		t.Use(p.row)
	}
}

// addParts adds to the turn that a message falls in, unless only that message was taken back.
func (b *builder) addParts(m *message, parts ...chat.Part) *turn {
	t := b.current(m)
	if !b.reverted || t.Rewound {
		t.Parts = append(t.Parts, parts...)
	}
	return t
}

func summary(text string) chat.Part {
	return chat.Part{Type: chat.NoticePart, Kind: chat.KindSummary, Title: "Conversation compacted", Text: strings.TrimSpace(text)}
}

// addPrompt begins a turn, unless OpenCode wrote the whole message itself.
func (b *builder) addPrompt(m *message) {
	var texts []string
	var attachments []chat.Attachment
	resent := b.resending
	b.resending, b.userRan = false, false
	for _, p := range append([]part{{Type: "text", Text: m.Text}}, m.parts...) {
		switch {
		case p.Type == "compaction":
			b.resending = p.Overflow
		case p.Type == "subtask":
			texts = append(texts, p.Prompt)
		// A picture that the user names by its path is read for them, into a synthetic part.
		case (p.Synthetic && !strings.HasPrefix(p.MIME, "image/")) || p.Ignored:
			b.userRan = b.userRan || p.Text == ranByUser
		case p.Type == "text" && p.Text != "":
			texts = append(texts, p.Text)
		case p.Type == "file" || p.MIME != "":
			attachments = append(attachments, b.attachment(p))
		}
	}
	prompt := strings.Join(texts, "\n\n")
	// OpenCode also passes on a tool's pictures, in a message that is all its own.
	own := len(m.parts) > 0 && !slices.ContainsFunc(m.parts, func(p part) bool { return !p.Synthetic })
	if (prompt == "" && (attachments == nil || own)) || (resent && len(b.all) > 0 && b.all[len(b.all)-1].Prompt == prompt) {
		b.byMessage[m.row.ID] = b.current(m)
		return
	}
	t := b.begin(m)
	t.use(m)
	t.Prompt, t.Attachments, b.byMessage[m.row.ID] = prompt, attachments, t
	// A fork copies a turn under new ids, with its times.
	if t.Time.Known() {
		t.Trace.Response = fmt.Sprintf("opencode-%d-%x", t.Time, xxhash.Sum64String(prompt))
	}
}

func (b *builder) attachment(p part) chat.Attachment {
	attached := chat.Attachment{Kind: "file"}
	address := cmp.Or(p.URL, p.URI)
	if strings.HasPrefix(address, "data:") {
		p.Data = address
	} else if uri := chat.ParseURI(address); address != "" {
		attached.URI, attached.Path = address, uri.FilePath()
	}
	if strings.HasPrefix(p.MIME, "image/") {
		if attached.Image = b.options.Image(p.Data); attached.Image != "" {
			attached.Kind = "image"
		}
	}
	attached.Name = cmp.Or(p.Filename, p.Name, chat.BaseName(attached.Path), attached.Kind)
	return attached
}

func (b *builder) addAnswer(m *message) {
	var parts []chat.Part
	for _, p := range m.parts {
		switch text := strings.TrimSpace(p.Text); {
		case p.Type == "tool" && b.userRan:
			parts = append(parts, toolcall.UserCommand(wire.Loose[arguments]([]byte(p.State.Input)).Command, p.State.output()))
		case p.Type == "tool":
			parts = append(parts, b.call(p)...)
		case p.Type == "text" && text != "" && !p.Synthetic && !p.Ignored:
			parts = append(parts, chat.Part{Type: chat.TextPart, Text: text})
		case p.Type == "reasoning" && text != "" && text != "[REDACTED]":
			parts = append(parts, chat.Part{Type: chat.ThinkingPart, Text: text})
		case !slices.Contains(silentParts, p.Type):
			parts = append(parts, chat.Part{Type: chat.NoticePart, Kind: chat.KindUnknown, Title: chat.CodeSpan(p.Type), Text: p.Text})
			b.warnings.Add(cmp.Or(p.row.Line, m.row.Line), fmt.Errorf("a part of the message %s is of an unknown type, %q", m.row.ID, p.Type))
		}
	}
	isSummary := string(m.Summary) == "true"
	if isSummary {
		parts = []chat.Part{summary(chat.AnswerOf(parts))}
	}
	t := b.addParts(m, parts...)
	t.Spend(m.shares()...)
	if !isSummary && !b.userRan {
		t.Model, t.Mode, t.last = cmp.Or(m.ModelID, m.Model.ID, t.Model), cmp.Or(t.Mode, m.Agent, m.Mode), m
	}
	b.userRan = false
}

// silentParts are the types that may show nothing.
var silentParts = []string{"text", "reasoning", "step-start", "step-finish", "snapshot", "patch", "retry", "agent", "file", "compaction"}

// end sets how far a turn got.
func (t *turn) end(isLast bool) {
	t.State = chat.Complete
	m := t.last
	if m == nil {
		if isLast && len(t.Parts) == 0 {
			t.State = chat.Running
		}
		return
	}
	if ended := chat.Time(m.Time.Completed); ended > t.Time && t.Time.Known() {
		t.DurationMS = int64(ended - t.Time)
	}
	goesOn := m.Time.Completed == 0 || m.Finish == "tool-calls"
	switch {
	case m.Error.aborted():
		t.State = chat.Cancelled
	case m.Error != nil:
		t.State, t.Error = chat.Failed, m.Error.text
	case goesOn && slices.ContainsFunc(m.parts, func(p part) bool { return p.State.outcome() == chat.OutcomeDenied }):
		t.State = chat.Cancelled
	case goesOn && isLast:
		t.State, t.DurationMS = chat.Running, 0
	case m.Time.Completed == 0:
		t.State = chat.Cancelled
	}
}

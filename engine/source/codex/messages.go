package codex

import (
	"cmp"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/lazyregexp"
	"cce/engine/source/internal/toolcall"
)

// message is what the user sent.
type message struct {
	text string
	// images holds data URLs, and files what was named by its path.
	images []string
	files  []chat.Attachment
}

// modelItem takes a record of what the model saw or said.
func (r *rollout) modelItem(p *payload) {
	switch p.Type {
	case "message":
		switch p.Role {
		case "user":
			r.sendToModel(p.Content)
		case "assistant":
			r.answer(p.Content.text(""))
		}
	case "agent_message":
		r.agentMessage(p)
	case "reasoning":
		t := r.working()
		if text := strings.TrimSpace(cmp.Or(p.Content.text("\n\n"), p.Summary.text("\n\n"))); text != "" {
			r.add(t, chat.Part{Type: chat.ThinkingPart, Text: text})
		}
	case "function_call", "custom_tool_call", "local_shell_call", "web_search_call", "tool_search_call", "image_generation_call":
		r.request(p)
	case "function_call_output", "custom_tool_call_output", "tool_search_output":
		r.respond(p)
	}
}

var (
	// injected matches what Codex sends as the user's, and the marks around an image.
	injected = lazyregexp.New(`^\s*(# AGENTS\.md instructions|</?image( [^<>]*)?>\s*$|` +
		`<(environment_context|user_instructions|turn_aborted|user_shell_command|user_action|skill|subagent_notification|` +
		`hook_prompt|recommended_plugins|goal_context|codex_internal_context)[ >])`)
	folderNote   = lazyregexp.New(`<cwd>(.*)</cwd>|Current working directory: (.*)`)
	shellCommand = lazyregexp.New(`(?s)<command>\s*(.*?)\s*</command>\s*<result>\s*(.*?)\s*</result>`)
)

// isInjected looks only at the start of a text, which can be very long.
func isInjected(text string) bool { return injected.MatchString(text[:min(len(text), 200)]) }

// sendToModel keeps a message in the user's role, in case it is a prompt.
func (r *rollout) sendToModel(content blocks) {
	var sent message
	for _, piece := range content {
		switch text := piece.Text; {
		case piece.Image != "":
			sent.images = append(sent.images, piece.Image)
		case !isInjected(text):
			sent.text += text
		case strings.HasPrefix(text, "<environment_context>") && r.thread.folder == "":
			if match := folderNote.FindStringSubmatch(text); match != nil {
				r.thread.moveTo(strings.TrimSpace(match[1] + match[2]))
			}
		case strings.HasPrefix(text, "<user_shell_command>"):
			if match := shellCommand.FindStringSubmatch(text); match != nil {
				r.add(r.latest(), notice(chat.KindInfo, "You ran "+chat.CodeSpan(match[1]), chat.CodeBlock("", match[2])))
			}
		}
	}
	if sent.text != "" || sent.images != nil {
		r.sent = &sent
	}
}

// promptIfSent takes a message for a prompt although no event has said so.
func (r *rollout) promptIfSent() {
	if r.sent != nil {
		r.prompt(*r.sent)
	}
}

// userMessage takes the event of a prompt. Only the model's copy has the bytes of an image that was named by its path.
func (r *rollout) userMessage(p *payload) {
	m := message{text: cmp.Or(p.Message, p.Content.text("")), images: p.Images}
	if r.task.review || isInjected(m.text) {
		return
	}
	for _, path := range p.LocalImages {
		p.Content = append(p.Content, block{Type: "local_image", Path: path})
	}
	for _, piece := range p.Content {
		if piece.Image != "" {
			m.images = append(m.images, piece.Image)
		} else if piece.Path != "" {
			m.files = append(m.files, chat.Attachment{
				Kind: cmp.Or(attachmentKinds[piece.Type], "file"), Name: cmp.Or(piece.Name, chat.BaseName(piece.Path)), Path: piece.Path,
			})
		}
	}
	if r.sent != nil && r.sent.images != nil {
		m.images = r.sent.images
	}
	r.prompt(m)
}

var attachmentKinds = map[string]string{"local_image": "image", "skill": "skill"}

func (r *rollout) prompt(m message) {
	typed, attachments := cutEditorContext(m.text)
	attachments = append(attachments, m.files...)
	for i := range attachments {
		if file := &attachments[i]; file.Kind == "image" {
			file.Path = toolcall.Absolute(r.thread.folder, file.Path)
		}
	}
	for _, image := range m.images {
		id := r.options.Image(image)
		named := slices.IndexFunc(attachments, func(file chat.Attachment) bool { return file.Kind == "image" && file.Image == "" })
		if named >= 0 {
			attachments[named].Image = id
		} else if id != "" {
			attachments = append(attachments, chat.Attachment{Kind: "image", Name: "Image", Image: id})
		}
	}
	t := r.beginTurn(typed, attachments)
	if t.Number == 1 && !t.Time.Known() {
		t.Time = r.thread.created
	}
}

var requestHeading = lazyregexp.New(`(?m)^## My request(?: for Codex)?:`)

// cutEditorContext parts a prompt from the open tabs, selections and files that an editor puts before it.
func cutEditorContext(text string) (typed string, context []chat.Attachment) {
	if !strings.HasPrefix(strings.TrimSpace(text), "#") {
		return text, nil
	}
	heading := requestHeading.FindStringIndex(text)
	if heading == nil {
		return text, nil
	}
	if before := strings.TrimSpace(text[:heading[0]]); before != "" {
		context = []chat.Attachment{{Kind: "context", Name: "Context from the editor", Text: before}}
	}
	return strings.TrimSpace(text[heading[1]:]), context
}

// agentMessage takes a message from another agent. One that starts a subagent's task is its prompt.
func (r *rollout) agentMessage(p *payload) {
	text := p.Content.text("\n")
	if _, body, found := strings.Cut(text, "\nPayload:\n"); found {
		text = body
	}
	switch t := r.latest(); {
	case r.thread.parent != "" && (r.awaitsTurn() || r.current() == nil):
		r.beginTurn(text, nil, chat.LabelAutomatic)
	case strings.TrimSpace(text) != "":
		if r.awaitsTurn() {
			t = &r.early
		}
		r.add(t, notice(chat.KindSummary, "Message from "+cmp.Or(chat.CodeSpan(p.Author), "an agent"), text))
	}
}

// showAnswer takes the screen's copy of an answer, which comes before or after the model's.
func (r *rollout) showAnswer(text string) {
	text = strings.TrimSpace(text)
	if t := r.working(); text != "" && !r.task.review && !strings.Contains(t.said, text) {
		t.shown, r.tally.Parts = append(t.shown, text), r.tally.Parts+1
	}
}

func (r *rollout) answer(text string) {
	t := r.working()
	t.said, t.shown, t.opening = text, nil, cmp.Or(t.opening, text)
	text, _, _ = strings.Cut(text, "<oai-mem-citation>")
	before, rest, _ := strings.Cut(text, "<proposed_plan>\n")
	plan, after, _ := strings.Cut(rest, "</proposed_plan>")
	for _, part := range []chat.Part{
		{Type: chat.TextPart, Text: before}, notice(chat.KindPlan, "Plan", plan), {Type: chat.TextPart, Text: after},
	} {
		if part.Text = strings.TrimSpace(part.Text); part.Text != "" {
			r.add(t, part)
		}
	}
	// Older releases record no end of a turn.
	if !r.task.open {
		t.State = chat.Complete
	}
}

package vscode

import (
	"cmp"
	"regexp"
	"strings"

	"cce/engine/chat"
	"cce/engine/source/internal/toolcall"
	"cce/engine/source/internal/wire"
)

// answer turns a request's response into parts.
type answer struct {
	parts []chat.Part
	// autoModel is the model that auto mode says it chose.
	autoModel string

	// text holds the pieces of Markdown since the last part.
	text  []string
	calls *callMatcher
	edits editMatcher
	// owners holds, for each of parts, the subagent that it belongs to.
	owners []owner
	// fenceOwner is that of the last edit fence, and caller that of the last call since the main agent spoke.
	fenceOwner, caller owner
	// cards holds the place in parts of each tool call, by its card's id and the model's longer one.
	cards map[[2]string]int
}

// maxExpectedParts bounds the room that is made ahead, since a streamed response has many pieces to a part.
const maxExpectedParts = 32

func buildAnswer(r *request) *answer {
	a := &answer{calls: newCallMatcher(r), cards: map[[2]string]int{}}
	expected := min(len(r.Response), maxExpectedParts)
	a.parts, a.owners = make([]chat.Part, 0, expected), make([]owner, 0, expected)
	a.addAll(r.openingNotices(), owner{})
	stripEditFences(r.Response)
	for _, part := range r.Response {
		a.read(part)
	}
	a.addAll(r.closingNotices(), owner{})
	a.endText()
	if a.parts = nest(a.parts, a.owners); len(a.parts) == 0 {
		a.parts = nil
	}
	return a
}

func (a *answer) read(part *responsePart) {
	from := owner{toolcall.BareID(part.SubagentID), part.FromSubagent}
	switch part.Kind {
	case "":
		a.text = append(a.text, string(part.Value))
		if !part.isMarkdown() {
			a.addAll(fileTreeNotice(part.raw), from)
		}
	case "markdownContent", "markdownVuln":
		a.text = append(a.text, string(wire.Loose[notice](part.raw).Content))
	case "inlineReference":
		reference := wire.Loose[struct {
			Target resource `json:"inlineReference"`
			Name   string   `json:"name"`
		}](part.raw)
		a.text = append(a.text, chat.CodeSpan(cmp.Or(reference.Name, reference.Target.label())))
	case "codeblockUri":
		a.fenceOwner = from
	case thinkingKind:
		a.addAll(thinkingPart(part), from)
	case toolKind:
		a.addTool(part, from)
	case "textEditGroup", "notebookEditGroup":
		a.add(a.edits.withChanges(editGroupPart(part)), a.editor(from))
	case "workspaceEdit", "externalEdit":
		a.addAll(fileOperationParts(part), a.editor(from))
	case "autoModeResolution":
		resolved := wire.Loose[struct {
			Model string `json:"resolvedModel"`
			Name  string `json:"resolvedModelName"`
		}](part.raw)
		a.autoModel = cmp.Or(resolved.Model, resolved.Name)
	case "undoStop", "mcpServersStarting", "disabledClaudeHooks", "clearToPreviousToolInvocation", "prepareToolInvocation":
	default:
		a.addAll(noticeParts(part), from)
	}
}

// editor returns who made an edit. Its part seldom says, so it goes by its fence or else by the call that it follows.
func (a *answer) editor(from owner) owner {
	a.endText()
	from, a.fenceOwner = cmp.Or(from, a.fenceOwner, a.caller), owner{}
	return from
}

func (a *answer) addTool(part *responsePart, from owner) {
	matched := a.calls.callOf(part)
	call, edits := part.converted(matched)
	key := [2]string{part.CallID}
	if toolcall.BareID(matched.id) == part.CallID {
		key[1] = matched.id
	}
	if at, repeated := a.cards[key]; repeated && call.ID != "" {
		a.parts[at] = call
		return
	}
	if call.Outcome == "" {
		a.edits.expect(edits)
	}
	// A tool that only calls an internal one is hidden, so the card of that one shows what the model asked and got.
	if last := len(a.parts) - 1; last >= 0 && a.parts[last].Hidden && !call.Hidden && strings.HasSuffix(call.Name, "_internal") {
		call.Input, call.Output = cmp.Or(a.parts[last].Input, call.Input), cmp.Or(a.parts[last].Output, call.Output)
	}
	a.add(call, from)
	a.cards[key], a.caller = len(a.parts)-1, from
}

func (a *answer) addAll(parts []chat.Part, from owner) {
	for _, part := range parts {
		a.add(part, from)
	}
}

func (a *answer) add(part chat.Part, from owner) {
	a.endText()
	a.parts, a.owners = append(a.parts, part), append(a.owners, from)
}

// endText makes one part of the Markdown since the last part of another type.
func (a *answer) endText() {
	if text := strings.Join(a.text, ""); strings.TrimSpace(text) != "" {
		text = strings.TrimRight(strings.TrimLeft(text, "\r\n"), " \t\r\n")
		a.parts, a.owners = append(a.parts, chat.Part{Type: chat.TextPart, Text: text}), append(a.owners, owner{})
		a.caller = owner{}
	}
	clear(a.text)
	a.text = a.text[:0]
}

func thinkingPart(part *responsePart) []chat.Part {
	text := strings.TrimSpace(string(part.Value))
	if text == "" {
		return nil
	}
	title := replaceFileLinks(string(part.ThinkingTitle), chat.BaseName)
	return []chat.Part{{Type: chat.ThinkingPart, Text: text, Title: title, DurationMS: int64(part.ThinkingMS)}}
}

var (
	openingFence = regexp.MustCompile("^`{3,}\\w*$")
	closingFence = regexp.MustCompile("^\\s*`{3,}[ \t]*(\r?\n|$)")
)

// stripEditFences removes the empty code block that VS Code wraps an edit in.
func stripEditFences(parts []*responsePart) {
	var before, opener *responsePart
	strip := func() {
		text := strings.TrimRight(string(opener.Value), " \t\r\n")
		opener.Value = wire.Text(text[:strings.LastIndexByte(text, '\n')+1])
	}
	for _, part := range parts {
		switch {
		case part.Kind == "codeblockUri" && part.IsEdit && before != nil:
			text := strings.TrimSpace(string(before.Value))
			if openingFence.MatchString(text[strings.LastIndexByte(text, '\n')+1:]) {
				opener = before
			}
		case part.isMarkdown():
			if opener != nil {
				if fence := closingFence.FindString(string(part.Value)); fence != "" {
					strip()
					part.Value = "\n" + part.Value[len(fence):]
				}
			}
			before, opener = part, nil
		}
	}
	if opener != nil {
		strip()
	}
}

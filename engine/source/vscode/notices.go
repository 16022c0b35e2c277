package vscode

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/source/internal/wire"
)

// notice has the fields of the response parts that are neither text, thinking,
// tool nor edit.
type notice struct {
	Content     wire.Text `json:"content"`
	Title       wire.Text `json:"title"`
	Message     wire.Text `json:"message"`
	Description wire.Text `json:"description"`

	Buttons   []wire.Text    `json:"buttons"`
	State     wire.Text      `json:"state"`
	Accepted  wire.Embedded  `json:"acceptedResult"`
	Questions []question     `json:"questions"`
	Data      jsontext.Value `json:"data"`

	HookType      wire.Text `json:"hookType"`
	StopReason    wire.Text `json:"stopReason"`
	SystemMessage wire.Text `json:"systemMessage"`

	Command struct {
		Title wire.Text `json:"title"`
	} `json:"command"`
	Extensions []wire.Text `json:"extensions"`
	MultiDiff  struct {
		Title     wire.Text `json:"title"`
		Resources []struct {
			Modified resource `json:"modifiedUri"`
			Original resource `json:"originalUri"`
		} `json:"resources"`
	} `json:"multiDiffData"`
}

func noticeParts(part *responsePart) []chat.Part {
	n := wire.Loose[notice](part.raw)
	switch part.Kind {
	case "progressMessage", "progressTask", "progressTaskSerialized":
		return noticeOf(chat.KindProgress, "", n.Content)
	case "info", "systemNotification":
		return noticeOf(chat.KindInfo, "", n.Content)
	case "warning":
		return noticeOf(chat.KindWarning, "", n.Content)
	case "confirmation":
		return noticeOf(chat.KindQuestion, n.Title, n.Message, labelled("Choices", joined(n.Buttons)))
	case "elicitation", "elicitationSerialized":
		return noticeOf(chat.KindQuestion, n.Title, n.Message, labelled("Answer", n.State+" "+wire.Text(chat.CodeSpan(string(n.Accepted)))))
	case "questionCarousel":
		return n.questionNotices()
	case "planReview":
		return n.planNotice()
	case "hook":
		return noticeOf(chat.KindInfo, "Hook "+n.HookType, n.StopReason, n.SystemMessage)
	case "command":
		return noticeOf(chat.KindInfo, "Offered a button", n.Command.Title)
	case "pullRequest":
		return noticeOf(chat.KindInfo, "Pull request: "+n.Title, n.Description)
	case "extensions":
		return noticeOf(chat.KindInfo, "Suggested extensions", joined(n.Extensions))
	case "multiDiffData":
		var files []string
		for _, file := range n.MultiDiff.Resources {
			files = append(files, cmp.Or(file.Modified.FilePath(), file.Original.FilePath()))
		}
		return noticeOf(chat.KindInfo, cmp.Or(n.MultiDiff.Title, "Changed files"), bullets(files))
	case "treeData":
		return fileTreeNotice(part.raw)
	}
	var whole wire.Embedded
	if err := wire.Decode(part.raw, &whole); err != nil {
		return nil
	}
	return noticeOf(chat.KindUnknown, wire.Text(chat.CodeSpan(part.Kind)), wire.Text(chat.CodeBlock("json", string(whole))))
}

// noticeOf returns a notice of the paragraphs that are not empty, or none.
func noticeOf(kind string, title wire.Text, paragraphs ...wire.Text) []chat.Part {
	var texts []string
	for _, paragraph := range paragraphs {
		if text := strings.TrimSpace(string(paragraph)); text != "" {
			texts = append(texts, text)
		}
	}
	if title == "" && texts == nil {
		return nil
	}
	return []chat.Part{{Type: chat.NoticePart, Kind: kind, Title: string(title), Text: strings.Join(texts, "\n\n")}}
}

func labelled(label string, text wire.Text) wire.Text {
	if trimmed := strings.TrimSpace(string(text)); trimmed != "" {
		return wire.Text("**" + label + ":** " + trimmed)
	}
	return ""
}

func joined(texts []wire.Text) wire.Text {
	var pieces []string
	for _, text := range texts {
		if text != "" {
			pieces = append(pieces, string(text))
		}
	}
	return wire.Text(strings.Join(pieces, ", "))
}

func bullets(names []string) wire.Text {
	var list strings.Builder
	for _, name := range names {
		fmt.Fprintf(&list, "- %s\n", chat.CodeSpan(name))
	}
	return wire.Text(list.String())
}

type question struct {
	ID      string    `json:"id"`
	Title   wire.Text `json:"title"`
	Message wire.Text `json:"message"`
	Options []struct {
		Label wire.Text `json:"label"`
	} `json:"options"`
}

func (n notice) questionNotices() []chat.Part {
	answers := wire.Loose[map[string]jsontext.Value](n.Data)
	var parts []chat.Part
	for _, q := range n.Questions {
		var choices []wire.Text
		for _, option := range q.Options {
			choices = append(choices, option.Label)
		}
		picked := wire.Loose[struct {
			One      wire.Text   `json:"selectedValue"`
			Several  []wire.Text `json:"selectedValues"`
			Freeform wire.Text   `json:"freeformValue"`
		}](answers[q.ID])
		answer := joined(slices.Concat([]wire.Text{wire.Loose[wire.Text](answers[q.ID]), picked.One},
			picked.Several, []wire.Text{picked.Freeform}))
		parts = append(parts, noticeOf(chat.KindQuestion, q.Title, q.Message,
			labelled("Choices", joined(choices)), labelled("Answer", answer))...)
	}
	return parts
}

func (n notice) planNotice() []chat.Part {
	review := wire.Loose[struct {
		Action   wire.Text `json:"action"`
		Rejected bool      `json:"rejected"`
		Feedback wire.Text `json:"feedback"`
	}](n.Data)
	if review.Rejected {
		review.Action = "rejected"
	}
	return noticeOf(chat.KindPlan, cmp.Or(n.Title, "Plan"), n.Content,
		labelled("Review", joined([]wire.Text{review.Action, review.Feedback})))
}

type fileTree struct {
	Label    string     `json:"label"`
	Children []fileTree `json:"children"`
	Wrapped  *fileTree  `json:"treeData"`
}

func fileTreeNotice(raw jsontext.Value) []chat.Part {
	tree := wire.Loose[fileTree](raw)
	if tree = *cmp.Or(tree.Wrapped, &tree); tree.Label == "" {
		return nil
	}
	var drawn strings.Builder
	tree.draw(&drawn, 0)
	return noticeOf(chat.KindInfo, "Files", wire.Text(chat.CodeBlock("", drawn.String())))
}

func (t fileTree) draw(out *strings.Builder, depth int) {
	out.WriteString(strings.Repeat("  ", min(depth, maxNesting)) + t.Label + "\n")
	for _, child := range t.Children {
		child.draw(out, depth+1)
	}
}

// fileEvent is what the user did to an edited file since the turn before.
type fileEvent struct {
	URI  resource `json:"uri"`
	Kind int      `json:"eventKind"`
}

var fileEventVerbs = map[int]string{1: "kept the edits to", 2: "undid the edits to", 3: "changed"}

// openingNotices tell what led up to the answer.
func (r *request) openingNotices() []chat.Part {
	parts := noticeOf(chat.KindInfo, "", r.SystemLabel)
	for _, event := range r.EditedFileEvents {
		if verb := fileEventVerbs[event.Kind]; verb != "" {
			parts = append(parts, noticeOf(chat.KindProgress, "", wire.Text("You "+verb+" "+chat.CodeSpan(event.URI.label())))...)
		}
	}
	var references []string
	for _, used := range r.ContentReferences {
		if place := used.Reference.place(); place != "" {
			references = append(references, place)
		}
	}
	if references != nil {
		parts = append(parts, noticeOf(chat.KindSummary, "References used", bullets(references))...)
	}
	return parts
}

// closingNotices hold the summaries that replaced the history for the model.
func (r *request) closingNotices() []chat.Part {
	summaries := r.Result.Metadata.Summaries
	if len(summaries) == 0 {
		summaries = []summary{r.Result.Metadata.Summary}
	}
	var parts []chat.Part
	for _, compacted := range summaries {
		if compacted.Text != "" {
			parts = append(parts, noticeOf(chat.KindSummary, "Conversation compacted", compacted.Text)...)
		}
	}
	return parts
}

package cursor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"cce/engine/chat"
	"cce/engine/lazyregexp"
	"cce/engine/source/internal/wire"
	"cce/engine/source/rows"
)

// The types of a bubble, and the capability of the one that marks a compaction.
const (
	userBubble   = 1
	modelBubble  = 2
	summaryMarks = 22
)

// bubble is a message of the editor's: a prompt, or one step of an answer.
type bubble struct {
	Type       int       `json:"type"`
	Text       string    `json:"text"`
	Created    wire.Time `json:"createdAt"`
	Capability int       `json:"capabilityType"`
	// Simulated marks a prompt that Cursor sent itself.
	Simulated bool `json:"isSimulatedMsg"`
	Timing    struct {
		Sent wire.Time `json:"clientRpcSendTime"`
	} `json:"timingInfo"`
	Thinking struct {
		Text string `json:"text"`
	} `json:"thinking"`
	Thoughts []content `json:"allThinkingBlocks"`
	Call     *toolData `json:"toolFormerData"`
	Model    struct {
		Name string `json:"modelName"`
	} `json:"modelInfo"`
	Tokens struct {
		Input  int64 `json:"inputTokens"`
		Output int64 `json:"outputTokens"`
	} `json:"tokenCount"`
	Error struct {
		Message string `json:"message"`
	} `json:"errorDetails"`
	Workspaces []string `json:"workspaceUris"`
	Images     []image  `json:"images"`
	Context    struct {
		Images     []image     `json:"selectedImages"`
		Files      []selection `json:"fileSelections"`
		Selections []selection `json:"selections"`
	} `json:"context"`
}

// image is in the bubble, or in a file that Cursor keeps.
type image struct {
	Path string `json:"path"`
	Data string `json:"data"`
}

type selection struct {
	URI  chat.URI `json:"uri"`
	Text string   `json:"text"`
}

func (b *bubble) time() chat.Time { return chat.Time(cmp.Or(b.Created, b.Timing.Sent)) }

// text returns what the user typed in a prompt.
func (s *step) text() string {
	if s.bubble != nil {
		return s.bubble.Text
	}
	return *cmp.Or(s.message.Text, new(string))
}

// turns leaves out an exchange that shows nothing, and those past the limits of a file.
func (d *document) turns(exchanges []*exchange) (turns []*rows.Turn) {
	for _, s := range d.steps {
		if s.message != nil {
			for _, b := range s.message.Content {
				if b.Type == "tool-result" {
					d.results[b.CallID] = b
				}
			}
		}
	}
	var tally wire.Tally
	var last *rows.Turn
	for _, e := range exchanges {
		t := d.turn(e)
		if e.prompt == nil && e.id == "" && len(turns) > 0 {
			turns[len(turns)-1].Parts = append(turns[len(turns)-1].Parts, t.Parts...)
			continue
		}
		if t.Prompt == "" && len(t.Attachments)+len(t.Parts) == 0 {
			continue
		}
		if tally.Add(&t.Turn); tally.Err() != nil {
			d.warnings.AddFirst(e.line, tally.Err())
			break
		}
		if turns = append(turns, t); !t.Rewound && t.DeletedAt == 0 {
			last = t
		}
	}
	// A chat's own row tells of its last turn only.
	if last != nil {
		last.Branch = d.facts.Branch
		if model := d.facts.Model; model != "default" {
			last.Model = cmp.Or(last.Model, model)
		}
		last.Mode = d.facts.Mode
		switch {
		case last.State != chat.Complete:
		case d.facts.Status == "aborted":
			last.State = chat.Cancelled
		case d.facts.Status == "generating" || len(last.Parts) == 0:
			last.State = chat.Running
		}
	}
	return turns
}

func (d *document) turn(e *exchange) *rows.Turn {
	t := &rows.Turn{DeletedAt: e.deletedAt, Rewound: e.abandoned || e.replaced}
	t.ID, t.Trace.Line, t.State = cmp.Or(e.id, "start"), e.line, chat.Complete
	if e.prompt != nil {
		d.addPrompt(t, e.prompt)
	} else {
		t.Labels = []string{chat.LabelAutomatic}
	}
	for _, s := range e.steps {
		if t.Use(s.row); s.bubble != nil {
			d.addBubble(t, s)
		} else {
			d.addMessage(t, s)
		}
	}
	t.State = cmp.Or(map[string]chat.State{"aborted": chat.Cancelled, "error": chat.Failed}[d.endings[e.id]], t.State)
	if e.replaced {
		t.Answer = chat.AnswerOf(t.Parts)
		t.ID, t.Trace.Response = chat.VersionID(t.ID, t.Version()), ""
	}
	return t
}

func (d *document) addPrompt(t *rows.Turn, s *step) {
	t.Use(s.row)
	t.Prompt, t.Time = s.text(), s.time()
	if s.bubble == nil {
		for _, b := range s.message.Content {
			if id := d.options.Image(b.encodedImage()); b.Type == "image" && id != "" {
				t.Attachments = append(t.Attachments, chat.Attachment{Kind: "image", Name: "image", Image: id})
			}
		}
		return
	}
	b := s.bubble
	if t.Model = b.model(); b.Simulated {
		t.Labels = []string{chat.LabelAutomatic}
	}
	// A duplicate of a chat keeps the times.
	if t.Time.Known() {
		t.Trace.Response = fmt.Sprintf("cursor-%d-%x", t.Time, xxhash.Sum64String(t.Prompt))
	}
	for _, picture := range slices.Concat(b.Images, b.Context.Images) {
		if id := d.options.Image(picture.Data); id != "" || picture.Path != "" {
			t.Attachments = append(t.Attachments,
				chat.Attachment{Kind: "image", Name: cmp.Or(chat.BaseName(picture.Path), "image"), Path: picture.Path, Image: id})
		}
	}
	for _, file := range slices.Concat(b.Context.Files, b.Context.Selections) {
		if path := file.URI.FilePath(); path != "" {
			t.Attachments = append(t.Attachments, chat.Attachment{Kind: "file", Name: chat.BaseName(path), Path: path, Text: file.Text})
		}
	}
}

// model is empty where Cursor chose one, and does not say which.
func (b *bubble) model() string {
	if b.Model.Name == "default" {
		return ""
	}
	return b.Model.Name
}

func addText(t *rows.Turn, kind chat.PartType, text string) {
	if text = strings.TrimSpace(text); text != "" {
		t.Parts = append(t.Parts, chat.Part{Type: kind, Text: text})
	}
}

func addSummary(t *rows.Turn, text string) {
	t.Parts = append(t.Parts, chat.Part{Type: chat.NoticePart, Kind: chat.KindSummary, Title: "Conversation compacted", Text: text})
}

func (d *document) addBubble(t *rows.Turn, s *step) {
	b := s.bubble
	if b.Type != modelBubble {
		d.warnings.Add(s.row.Line, fmt.Errorf("the bubble %s is of an unknown type, %d", s.row.ID, b.Type))
	}
	if b.Capability == summaryMarks {
		addSummary(t, cmp.Or(b.Text, "Cursor keeps the summary on its servers."))
		return
	}
	addText(t, chat.ThinkingPart, b.Thinking.Text)
	for _, thought := range b.Thoughts {
		if thought.Text != b.Thinking.Text {
			addText(t, chat.ThinkingPart, thought.Text)
		}
	}
	addText(t, chat.TextPart, b.Text)
	if b.Call != nil && b.Call.Name != "" {
		t.Parts = append(t.Parts, d.describe(b.Call.call(b.time()))...)
	}
	if b.Error.Message != "" {
		t.State, t.Error = chat.Failed, b.Error.Message
	}
	// Before October 2025 only an answer has a time.
	t.Time, t.Model = cmp.Or(t.Time, b.time()), cmp.Or(b.model(), t.Model)
	if t.Time.Known() {
		t.DurationMS = max(t.DurationMS, int64(b.time()-t.Time))
	}
	if b.Tokens.Input+b.Tokens.Output > 0 {
		t.Spend(chat.RequestShare(t.Model, chat.Usage{InputTokens: &b.Tokens.Input, OutputTokens: &b.Tokens.Output, AtLeast: true}))
	}
}

// withheld stands in a transcript for the model's reasoning. Within a line it is CCE's own mark for private text.
var withheld = lazyregexp.New(`(?m)^\[REDACTED\]$`)

func (d *document) addMessage(t *rows.Turn, s *step) {
	m := s.message
	switch {
	case m.isSummary():
		addSummary(t, strings.TrimLeft(strings.TrimPrefix(m.Content.text(), summaryStart), ": \n"))
		return
	case m.Role == "user" || m.Role == "system" || m.Role == "tool":
		return
	case m.Role != "assistant":
		d.warnings.Add(s.row.Line, fmt.Errorf("a message has an unknown role, %q", m.Role))
		return
	}
	for _, b := range m.Content {
		switch t.Model = cmp.Or(b.Options.Cursor.Model, m.Options.Cursor.Model, t.Model); b.Type {
		case "text":
			addText(t, chat.TextPart, withheld.ReplaceAllString(b.Text, ""))
		case "reasoning", "thinking":
			addText(t, chat.ThinkingPart, b.Text)
		case "tool_use", "tool-call":
			t.Parts = append(t.Parts, d.describe(d.callOf(b))...)
		}
	}
}

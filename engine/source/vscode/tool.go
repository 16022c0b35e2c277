package vscode

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/private"
	"cce/engine/source/internal/toolcall"
	"cce/engine/source/internal/wire"
)

const toolKind = "toolInvocationSerialized"

// toolCard is how a response shows a tool call.
type toolCard struct {
	ToolID       string         `json:"toolId"`
	CallID       string         `json:"toolCallId"`
	PastTense    wire.Text      `json:"pastTenseMessage"`
	Invocation   wire.Text      `json:"invocationMessage"`
	Confirmed    jsontext.Value `json:"isConfirmed"`
	Presentation string         `json:"presentation"`
	Details      wire.Raw       `json:"resultDetails"`
	Specific     *toolData      `json:"toolSpecificData"`
}

type toolData struct {
	Kind        string `json:"kind"`
	Command     string `json:"command"`
	CommandLine struct {
		Original   string `json:"original"`
		ToolEdited string `json:"toolEdited"`
		UserEdited string `json:"userEdited"`
		ForDisplay string `json:"forDisplay"`
	} `json:"commandLine"`
	TerminalOutput struct {
		Text string `json:"text"`
	} `json:"terminalCommandOutput"`
	TerminalState struct {
		ExitCode *int      `json:"exitCode"`
		Started  wire.Time `json:"timestamp"`
		Duration float64   `json:"duration"`
	} `json:"terminalCommandState"`

	Description wire.Text     `json:"description"`
	Prompt      wire.Text     `json:"prompt"`
	Result      wire.Text     `json:"result"`
	Todos       []chat.Todo   `json:"todoList"`
	RawInput    wire.Embedded `json:"rawInput"`
	Input       wire.Embedded `json:"input"`
	Output      wire.Embedded `json:"output"`
	Values      []resource    `json:"values"`
}

// replaceFileLinks puts what show makes of its path in the place of each link with no text, which VS Code shows as a file's name.
func replaceFileLinks(text string, show func(path string) string) string {
	const opener = "[]("
	pieces := strings.Split(text, opener)
	for i, piece := range pieces[1:] {
		if uri, rest, closed := strings.Cut(piece, ")"); closed && uri != "" && !strings.ContainsAny(uri, " \t\n\f\r") {
			pieces[i+1] = show(chat.ParseURI(uri).FilePath()) + rest
		} else {
			pieces[i+1] = opener + piece
		}
	}
	return strings.Join(pieces, "")
}

// failedEdit matches what an editing tool tells the model, which may be the only record that it failed.
var failedEdit = regexp.MustCompile(`^\s*(?:Applying patch failed|String replacement failed|ERROR\b)`)

// converted returns the card as a part, adding what the model's side of the call tells.
func (c toolCard) converted(model matchedCall) (call chat.Part, edits []chat.Part) {
	call = chat.Part{
		Type: chat.ToolPart, ID: toolcall.BareID(c.CallID), Name: cmp.Or(c.ToolID, model.name), Input: model.input, Output: model.output,
		Hidden: c.Presentation != "", Outcome: c.refusal(), Title: string(cmp.Or(c.PastTense, c.Invocation)),
		Kind: cmp.Or(toolcall.KindOf(c.ToolID), toolcall.KindOf(model.name)),
	}
	call.Title = replaceFileLinks(call.Title, func(path string) string {
		if call.Kind == chat.KindRead {
			call.Path = path
		}
		return chat.CodeSpan(chat.BaseName(path))
	})
	c.addDetails(&call)
	if c.Specific != nil {
		c.Specific.addTo(&call)
	}
	if call.Kind == chat.KindWrite && failedEdit.MatchString(call.Output) {
		call.Outcome = cmp.Or(call.Outcome, chat.OutcomeFailed)
	}
	edits = toolcall.Describe(&call)
	return call, edits
}

var refusals = map[int]string{0: chat.OutcomeDenied, 5: chat.OutcomeSkipped}

func (c toolCard) refusal() string {
	if c.Confirmed.Kind() == 'f' {
		return chat.OutcomeDenied
	}
	if c.Confirmed.Kind() != '{' {
		return ""
	}
	how := wire.Loose[struct {
		Type *int `json:"type"`
	}](c.Confirmed)
	if how.Type == nil {
		return ""
	}
	return refusals[*how.Type]
}

func (c toolCard) addDetails(call *chat.Part) {
	if c.Details.Kind() == '[' {
		call.Output = cmp.Or(call.Output, places(wire.Loose[[]resource](c.Details)))
		return
	}
	details := wire.Loose[struct {
		Input   wire.Embedded `json:"input"`
		Output  wire.Raw      `json:"output"`
		IsError bool          `json:"isError"`
	}](c.Details)
	call.Input = cmp.Or(call.Input, string(details.Input))
	call.Output = cmp.Or(outputText(details.Output), call.Output)
	if details.IsError {
		call.Outcome = cmp.Or(call.Outcome, chat.OutcomeFailed)
	}
}

type outputItem struct {
	Value    string   `json:"value"`
	IsText   bool     `json:"isText"`
	MimeType string   `json:"mimeType"`
	URI      resource `json:"uri"`
}

func outputText(output wire.Raw) string {
	switch output.Kind() {
	case '"':
		return wire.Loose[string](output)
	case '{':
		return wire.Loose[outputItem](output).text()
	}
	var texts []string
	for _, item := range wire.Loose[[]outputItem](output) {
		texts = append(texts, item.text())
	}
	return strings.Join(texts, "\n")
}

func (o outputItem) text() string {
	if o.IsText {
		return o.Value
	}
	if strings.HasPrefix(o.MimeType, "text/") || o.MimeType == "application/json" {
		if text, err := base64.StdEncoding.DecodeString(o.Value); err == nil && len(text) > 0 {
			return private.Output(strings.ToValidUTF8(string(text), "\uFFFD")) // an archive of 1.0.0 may hold it unredacted
		}
	}
	return cmp.Or(o.URI.place(), "["+cmp.Or(o.MimeType, "data")+"]")
}

func places(resources []resource) string {
	lines := make([]string, len(resources))
	for i, target := range resources {
		lines[i] = target.place()
	}
	return strings.Join(lines, "\n")
}

func (d *toolData) addTo(call *chat.Part) {
	switch d.Kind {
	case "terminal":
		line := d.CommandLine
		call.Kind, call.Command = chat.KindTerminal, cmp.Or(line.ForDisplay, line.UserEdited, line.ToolEdited, line.Original, d.Command)
		call.Output = cmp.Or(d.TerminalOutput.Text, call.Output)
		call.ExitCode, call.Started, call.DurationMS = d.TerminalState.ExitCode,
			chat.Time(d.TerminalState.Started), int64(d.TerminalState.Duration)
		call.Input = cmp.Or(call.Input, call.Command)
	case "subagent":
		call.Kind, call.Title = chat.KindSubagent, cmp.Or(string(d.Description), call.Title)
		call.Input, call.Output = cmp.Or(call.Input, string(d.Prompt)), cmp.Or(string(d.Result), call.Output)
	case "todoList":
		call.Kind, call.Todos = chat.KindTodo, d.Todos
	default:
		call.Input = cmp.Or(call.Input, string(d.RawInput), string(d.Input))
		call.Output = cmp.Or(call.Output, string(d.Output), places(d.Values))
	}
}

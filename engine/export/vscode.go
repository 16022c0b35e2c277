package export

import (
	"cmp"
	"io"
	"strings"
	"unicode/utf16"

	"cce/engine/chat"
)

// The types below are the part of VS Code's export format that its import needs.

type vscodeChat struct {
	RequesterUsername string          `json:"requesterUsername"`
	ResponderUsername string          `json:"responderUsername"`
	InitialLocation   string          `json:"initialLocation"`
	Requests          []vscodeRequest `json:"requests"`
}

type vscodeRequest struct {
	RequestID string `json:"requestId"`
	Message   struct {
		Text  string           `json:"text"`
		Parts []vscodeTextPart `json:"parts"`
	} `json:"message"`
	VariableData struct {
		Variables []struct{} `json:"variables"`
	} `json:"variableData"`
	Response   []vscodePart `json:"response"`
	ResponseID string       `json:"responseId"`
	Timestamp  int64        `json:"timestamp,omitzero"`
	ModelID    string       `json:"modelId,omitempty"`
	IsCanceled bool         `json:"isCanceled"`
	ModelState struct {
		Value int `json:"value"`
	} `json:"modelState"`
	Result struct {
		Error    *vscodeError `json:"errorDetails,omitzero"`
		Metadata struct {
			ResponseID string `json:"responseId"`
		} `json:"metadata,omitzero"`
	} `json:"result"`
}

type vscodeError struct {
	Message string `json:"message"`
}

type vscodeTextPart struct {
	Kind  string `json:"kind"`
	Text  string `json:"text"`
	Range struct {
		Start int `json:"start"`
		End   int `json:"endExclusive"`
	} `json:"range"`
	EditorRange struct {
		StartLine   int `json:"startLineNumber"`
		StartColumn int `json:"startColumn"`
		EndLine     int `json:"endLineNumber"`
		EndColumn   int `json:"endColumn"`
	} `json:"editorRange"`
}

type vscodePart struct {
	Kind      string          `json:"kind,omitempty"`
	Value     string          `json:"value,omitempty"`
	Content   *vscodeMarkdown `json:"content,omitzero"`
	ToolID    string          `json:"toolId,omitempty"`
	CallID    string          `json:"toolCallId,omitempty"`
	Invoking  *vscodeMarkdown `json:"invocationMessage,omitzero"`
	Invoked   *vscodeMarkdown `json:"pastTenseMessage,omitzero"`
	Confirmed bool            `json:"isConfirmed,omitzero"`
	Complete  bool            `json:"isComplete,omitzero"`
	Details   *vscodeDetails  `json:"resultDetails,omitzero"`
}

type vscodeMarkdown struct {
	Value string `json:"value"`
}

type vscodeDetails struct {
	Input   string         `json:"input"`
	Output  []vscodeOutput `json:"output"`
	IsError bool           `json:"isError"`
}

type vscodeOutput struct {
	Type   string `json:"type"`
	IsText bool   `json:"isText"`
	Value  string `json:"value"`
}

// vscodeStates has no running state: VS Code would wait for such an answer for ever.
var vscodeStates = map[chat.State]int{chat.Complete: 1, chat.Failed: 3}

const vscodeCancelled = 2

// VSCode writes a session's conversation for the command "Chat: Import Chat".
// Edits become notes, so that importing changes no file.
func VSCode(w io.Writer, session chat.Session) error {
	file := vscodeChat{RequesterUsername: "You", ResponderUsername: "GitHub Copilot", InitialLocation: "panel"}
	for _, turn := range session.Turns {
		request := vscodeRequest{
			RequestID: turn.ID, ResponseID: "response_" + turn.ID, Timestamp: int64(turn.Time), Response: vscodeParts(turn.Parts),
		}
		request.Message.Text, request.Message.Parts = turn.Prompt, []vscodeTextPart{textPartOf(turn.Prompt)}
		request.ModelState.Value, request.IsCanceled = cmp.Or(vscodeStates[turn.State], vscodeCancelled), !turn.Finished()
		request.Result.Metadata.ResponseID = turn.Trace.Response
		if turn.Model != "" {
			request.ModelID = "copilot/" + turn.Model
		}
		if turn.Error != "" {
			request.Result.Error = &vscodeError{turn.Error}
		}
		file.Requests = append(file.Requests, request)
	}
	return JSON(w, file)
}

func textPartOf(prompt string) vscodeTextPart {
	units := func(text string) int { return len(utf16.Encode([]rune(text))) }
	part := vscodeTextPart{Kind: "text", Text: prompt}
	part.Range.End = units(prompt)
	part.EditorRange.StartLine, part.EditorRange.StartColumn = 1, 1
	part.EditorRange.EndLine = strings.Count(prompt, "\n") + 1
	part.EditorRange.EndColumn = units(prompt[strings.LastIndexByte(prompt, '\n')+1:]) + 1
	return part
}

func vscodeParts(parts []chat.Part) []vscodePart {
	var converted []vscodePart
	note := func(text string) {
		converted = append(converted, vscodePart{Kind: "progressMessage", Content: &vscodeMarkdown{strings.TrimSpace(text)}})
	}
	for i, part := range parts {
		switch part.Type {
		case chat.TextPart:
			// VS Code joins neighbours with nothing between them.
			if i > 0 && parts[i-1].Type == chat.TextPart {
				part.Text = "\n\n" + part.Text
			}
			converted = append(converted, vscodePart{Value: part.Text})
		case chat.ThinkingPart:
			converted = append(converted, vscodePart{Kind: "thinking", Value: part.Text})
		case chat.ToolPart:
			title := &vscodeMarkdown{part.Title}
			converted = append(converted, vscodePart{
				Kind: "toolInvocationSerialized", ToolID: part.Name, CallID: part.ID,
				Invoking: title, Invoked: title, Confirmed: true, Complete: true,
				Details: &vscodeDetails{part.Input, []vscodeOutput{{"embed", true, part.Output}}, part.Failed()},
			})
		case chat.EditPart:
			note(part.Verb() + " " + chat.CodeSpan(part.Path))
		case chat.NoticePart:
			note(part.Title + "\n\n" + part.Text)
		}
	}
	return converted
}

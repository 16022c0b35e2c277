package vscode

import (
	"cmp"
	"encoding/base64"
	"io"
	"net/http"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/source/agent"
	"cce/engine/source/internal/wire"
)

// The types below are the part of VS Code's export format that its import needs.

type exportChat struct {
	RequesterUsername string          `json:"requesterUsername"`
	ResponderUsername string          `json:"responderUsername"`
	InitialLocation   string          `json:"initialLocation"`
	Requests          []exportRequest `json:"requests"`
}

type exportRequest struct {
	RequestID string `json:"requestId"`
	Message   struct {
		Text  string           `json:"text"`
		Parts []exportTextPart `json:"parts"`
	} `json:"message"`
	VariableData struct {
		Variables []exportVariable `json:"variables"`
	} `json:"variableData"`
	Response   []exportPart `json:"response"`
	ResponseID string       `json:"responseId"`
	Timestamp  int64        `json:"timestamp,omitzero"`
	ModelID    string       `json:"modelId,omitempty"`
	IsCanceled bool         `json:"isCanceled"`
	ModelState struct {
		Value int `json:"value"`
	} `json:"modelState"`
	Result struct {
		Error    *exportError `json:"errorDetails,omitzero"`
		Metadata struct {
			ResponseID string `json:"responseId"`
		} `json:"metadata,omitzero"`
	} `json:"result"`
}

type exportError struct {
	Message string `json:"message"`
}

type exportTextPart struct {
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

type exportPart struct {
	Kind         string          `json:"kind,omitempty"`
	Value        string          `json:"value,omitempty"`
	Content      *exportMarkdown `json:"content,omitzero"`
	ToolID       string          `json:"toolId,omitempty"`
	CallID       string          `json:"toolCallId,omitempty"`
	Invoking     *exportMarkdown `json:"invocationMessage,omitzero"`
	Invoked      *exportMarkdown `json:"pastTenseMessage,omitzero"`
	Confirmed    bool            `json:"isConfirmed,omitzero"`
	Presentation string          `json:"presentation,omitempty"`
	Complete     bool            `json:"isComplete,omitzero"`
	Details      *exportDetails  `json:"resultDetails,omitzero"`
	Subagent     string          `json:"subAgentInvocationId,omitempty"`
}

type exportMarkdown struct {
	Value string `json:"value"`
}

type exportDetails struct {
	Input   string         `json:"input"`
	Output  []exportOutput `json:"output"`
	IsError bool           `json:"isError"`
}

type exportOutput struct {
	Type      string `json:"type"`
	IsText    bool   `json:"isText"`
	Value     string `json:"value"`
	MediaType string `json:"mimeType,omitempty"`
}

// exportStates has no running state: VS Code would wait for such an answer for ever.
var exportStates = map[chat.State]int{chat.Complete: 1, chat.Failed: 3}

const exportCancelled = 2

var presentations = map[bool]string{true: "hidden"}

// ExportFormat implements agent.Importer.
func (Agent) ExportFormat() agent.ExportFormat {
	return agent.ExportFormat{Name: "vscode", Label: "For VS Code's Import Chat", Extension: ".chat.json", Write: writeExport}
}

// writeExport writes a session's conversation for the command "Chat: Import Chat".
// Edits become notes, so that importing changes no file.
func writeExport(w io.Writer, session chat.Session, images map[string][]byte) error {
	file := exportChat{RequesterUsername: "You", ResponderUsername: "GitHub Copilot", InitialLocation: "panel"}
	for _, turn := range session.Turns {
		request := exportRequest{
			RequestID: turn.ID, ResponseID: "response_" + turn.ID, Timestamp: int64(turn.Time), Response: exportParts(turn.Parts, images),
		}
		request.Message.Text, request.Message.Parts = turn.Prompt, []exportTextPart{textPartOf(turn.Prompt)}
		request.VariableData.Variables = exportVariables(turn, images)
		request.ModelState.Value, request.IsCanceled = cmp.Or(exportStates[turn.State], exportCancelled), !turn.Finished()
		request.Result.Metadata.ResponseID = turn.Trace.Response
		if turn.Model != "" {
			request.ModelID = "copilot/" + turn.Model
		}
		if turn.Error != "" {
			request.Result.Error = &exportError{turn.Error}
		}
		file.Requests = append(file.Requests, request)
	}
	return json.MarshalEncode(jsontext.NewEncoder(w, wire.Tolerant, jsontext.WithIndent("  ")), file)
}

func textPartOf(prompt string) exportTextPart {
	units := func(text string) int { return len(utf16.Encode([]rune(text))) }
	part := exportTextPart{Kind: "text", Text: prompt}
	part.Range.End = units(prompt)
	part.EditorRange.StartLine, part.EditorRange.StartColumn = 1, 1
	part.EditorRange.EndLine = strings.Count(prompt, "\n") + 1
	part.EditorRange.EndColumn = units(prompt[strings.LastIndexByte(prompt, '\n')+1:]) + 1
	return part
}

func exportParts(parts []chat.Part, images map[string][]byte) []exportPart {
	var converted []exportPart
	note := func(text string) {
		converted = append(converted, exportPart{Kind: "progressMessage", Content: &exportMarkdown{strings.TrimSpace(text)}})
	}
	for i, part := range parts {
		switch part.Type {
		case chat.TextPart:
			// VS Code joins neighbours with nothing between them.
			if i > 0 && parts[i-1].Type == chat.TextPart {
				part.Text = "\n\n" + part.Text
			}
			converted = append(converted, exportPart{Value: part.Text})
		case chat.ThinkingPart:
			converted = append(converted, exportPart{Kind: "thinking", Value: part.Text})
		case chat.ToolPart:
			title := &exportMarkdown{part.Title}
			converted = append(converted, exportPart{
				Kind: toolKind, ToolID: part.Name, CallID: part.ID, Presentation: presentations[part.Hidden],
				Invoking: title, Invoked: title, Confirmed: true, Complete: true,
				Details: &exportDetails{part.Input, exportOutputs(part, images), part.Failed()},
			})
			converted = append(converted, exportSubagent(part, images)...)
		case chat.EditPart:
			note(part.Verb() + " " + chat.CodeSpan(part.Path))
		case chat.NoticePart:
			note(part.Title + "\n\n" + part.Text)
		}
	}
	return converted
}

// exportOutputs returns a call's output, and then the images that it returned.
func exportOutputs(call chat.Part, images map[string][]byte) []exportOutput {
	outputs := []exportOutput{{Type: "embed", IsText: true, Value: call.Output}}
	for _, id := range call.Images {
		if data := images[id]; data != nil {
			outputs = append(outputs, exportOutput{
				Type: "embed", Value: base64.StdEncoding.EncodeToString(data), MediaType: http.DetectContentType(data),
			})
		}
	}
	return outputs
}

// exportSubagent returns the calls and edits of the subagent that a call started. Its words would pass for the main agent's.
func exportSubagent(call chat.Part, images map[string][]byte) []exportPart {
	steps := slices.DeleteFunc(slices.Clone(call.Parts), func(part chat.Part) bool {
		return part.Type != chat.ToolPart && part.Type != chat.EditPart
	})
	converted := exportParts(steps, images)
	for i := range converted {
		converted[i].Subagent = cmp.Or(converted[i].Subagent, call.ID)
	}
	return converted
}

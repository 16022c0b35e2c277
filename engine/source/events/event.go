package events

import (
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/source/internal/wire"
)

// event is one line of the log. Data has the fields of all the types that are read.
type event struct {
	Type     string         `json:"type"`
	ID       wire.Text      `json:"id"`
	Time     wire.Time      `json:"timestamp"`
	ParentID jsontext.Value `json:"parentId"`
	AgentID  string         `json:"agentId"`
	Data     struct {
		SessionID     wire.Text `json:"sessionId"`
		VSCodeVersion wire.Text `json:"vscodeVersion"`
		StartTime     wire.Time `json:"startTime"`
		Context       location  `json:"context"`
		location

		SelectedModel string `json:"selectedModel"`
		NewModel      string `json:"newModel"`
		ChosenModel   string `json:"chosenModel"`
		Model         string `json:"model"`
		NewMode       string `json:"newMode"`

		Content     wire.Text    `json:"content"`
		Source      wire.Text    `json:"source"`
		Autopilot   bool         `json:"isAutopilotContinuation"`
		Attachments []attachment `json:"attachments"`

		TurnID       wire.Text     `json:"turnId"`
		Reasoning    wire.Text     `json:"reasoningText"`
		OutputTokens *int64        `json:"outputTokens"`
		ToolRequests []toolRequest `json:"toolRequests"`

		ToolCallID string        `json:"toolCallId"`
		ParentCall string        `json:"parentToolCallId"`
		ToolName   string        `json:"toolName"`
		Arguments  wire.Embedded `json:"arguments"`
		Success    *bool         `json:"success"`
		Result     struct {
			Content  wire.Text `json:"content"`
			Detailed wire.Text `json:"detailedContent"`
		} `json:"result"`
		Error jsontext.Value `json:"error"`

		Message      wire.Text               `json:"message"`
		ErrorType    wire.Text               `json:"errorType"`
		Summary      wire.Text               `json:"summary"`
		Compacted    wire.Text               `json:"summaryContent"`
		ModelMetrics map[string]modelMetrics `json:"modelMetrics"`
	} `json:"data"`
}

type location struct {
	Cwd     string `json:"cwd"`
	GitRoot string `json:"gitRoot"`
}

type attachment struct {
	Type        string `json:"type"`
	Path        string `json:"path"`
	DisplayName string `json:"displayName"`
}

type toolRequest struct {
	ID        string        `json:"toolCallId"`
	Name      string        `json:"name"`
	Arguments wire.Embedded `json:"arguments"`
}

type modelMetrics struct {
	Usage struct {
		InputTokens  int64 `json:"inputTokens"`
		OutputTokens int64 `json:"outputTokens"`
	} `json:"usage"`
}

// errorText reads an error that is a string or has a message.
func (e *event) errorText() string {
	if e.Data.Error.Kind() == '"' {
		return wire.Loose[string](e.Data.Error)
	}
	return wire.Loose[struct {
		Message string `json:"message"`
	}](e.Data.Error).Message
}

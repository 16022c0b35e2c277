package events

import (
	"cmp"
	"strings"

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
		AgentMode     string `json:"agentMode"`
		AgentName     string `json:"agentName"`

		Content     wire.Text    `json:"content"`
		Transformed wire.Text    `json:"transformedContent"`
		Source      wire.Text    `json:"source"`
		Autopilot   bool         `json:"isAutopilotContinuation"`
		Attachments []attachment `json:"attachments"`
		binary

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
			// Kind says how a request for permission ended.
			Kind string `json:"kind"`
		} `json:"result"`
		Shell struct {
			ExitCode *int `json:"exitCode"`
		} `json:"shellExecution"`
		Error    jsontext.Value `json:"error"`
		Response humanResponse  `json:"response"`
		Skill    string         `json:"name"`

		ExecutionMode string  `json:"executionMode"`
		DurationMS    float64 `json:"durationMs"`
		Cancelled     bool    `json:"cancelled"`

		Message      wire.Text               `json:"message"`
		ErrorType    wire.Text               `json:"errorType"`
		Summary      wire.Text               `json:"summary"`
		Compacted    wire.Text               `json:"summaryContent"`
		ModelMetrics map[string]modelMetrics `json:"modelMetrics"`
		NanoCredits  *float64                `json:"totalNanoAiu"`
		Accounting   struct {
			CreditsStatus wire.Text `json:"aiCreditsStatus"`
		} `json:"accountingSnapshot"`
		Usage           receipt `json:"usage"`
		ToolUsage       receipt `json:"toolUsage"`
		CompactionUsage receipt `json:"compactionTokensUsed"`
	} `json:"data"`
}

type location struct {
	Cwd     string `json:"cwd"`
	GitRoot string `json:"gitRoot"`
	Branch  string `json:"branch"`
	// Repository is an owner and a name on Host.
	Repository wire.Text `json:"repository"`
	Host       string    `json:"repositoryHost"`
	// GitPending means that a later event has the git fields.
	GitPending bool `json:"pendingGitContext"`
}

// binary is a file's content, or the id of the event that has it.
type binary struct {
	AssetID  string `json:"assetId"`
	MIMEType string `json:"mimeType"`
	Base64   string `json:"data"`
}

type toolRequest struct {
	ID        string        `json:"toolCallId"`
	Name      string        `json:"name"`
	Arguments wire.Embedded `json:"arguments"`
}

type modelMetrics struct {
	Usage    tokens `json:"usage"`
	Requests struct {
		Count int64 `json:"count"`
	} `json:"requests"`
	NanoCredits float64 `json:"totalNanoAiu"`
}

// tokens is a count in which the input includes the cached tokens.
type tokens struct {
	InputTokens  int64 `json:"inputTokens"`
	OutputTokens int64 `json:"outputTokens"`
	CacheRead    int64 `json:"cacheReadTokens"`
	CacheWrite   int64 `json:"cacheWriteTokens"`
}

// receipt is what one request cost, or one compaction or use of a metered tool.
type receipt struct {
	tokens
	Model  string `json:"model"`
	Billed struct {
		NanoCredits *float64 `json:"totalNanoAiu"`
	} `json:"copilotUsage"`
	ID         receiptID `json:"accounting"`
	ParentCall string    `json:"parentToolCallId"`
}

// receiptID is the same in a receipt that was delivered twice.
type receiptID struct {
	Session  string `json:"sourceSessionId"`
	Sequence int64  `json:"sequence"`
}

// fromSubagent reports whether the CLI marked e as a subagent's.
func (e *event) fromSubagent() bool { return e.AgentID != "" || e.Data.ParentCall != "" }

func (e *event) failed() bool { return e.Data.Success != nil && !*e.Data.Success }

// failure words an error event.
func (e *event) failure() string {
	return cmp.Or(string(e.Data.Message), e.errorText(), string(e.Data.ErrorType), "The request failed.")
}

// refused reports whether e says that a call was not allowed to run.
func (e *event) refused() bool {
	code := wire.Loose[struct {
		Code string `json:"code"`
	}](e.Data.Error).Code
	return code == "denied" || code == "rejected" || strings.HasPrefix(e.Data.Result.Kind, "denied")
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

package vscode

import (
	"cmp"
	"strings"

	"cce/engine/source/internal/wire"
)

// metadata is what Copilot adds to a result. It repeats the response, so it only
// ever enriches it.
type metadata struct {
	SessionID     string `json:"sessionId"`
	ResponseID    string `json:"responseId"`
	ResolvedModel string `json:"resolvedModel"`
	PromptTokens  *int64 `json:"promptTokens"`
	OutputTokens  *int64 `json:"outputTokens"`
	Rounds        []struct {
		Calls []roundCall `json:"toolCalls"`
	} `json:"toolCallRounds"`
	Results   map[string]toolResult `json:"toolCallResults"`
	Summaries []summary             `json:"summaries"`
	Summary   summary               `json:"summary"`
}

type roundCall struct {
	ID        string        `json:"id"`
	Name      string        `json:"name"`
	Arguments wire.Embedded `json:"arguments"`
}

type summary struct {
	Text wire.Text `json:"text"`
}

// toolResult is what a tool gave the model. Its items are told by their shape,
// since their type numbers have shifted between releases.
type toolResult struct {
	Content []struct {
		Value    resultValue `json:"value"`
		MimeType string      `json:"mimeType"`
	} `json:"content"`
}

func (r toolResult) text() string {
	var pieces []string
	for _, item := range r.Content {
		// Items such as cache_control are directions for the model's API.
		if item.Value != "" || strings.Contains(item.MimeType, "/") {
			pieces = append(pieces, cmp.Or(string(item.Value), "["+item.MimeType+"]"))
		}
	}
	return strings.Join(pieces, "\n")
}

package vscode

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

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

// resultValue is a string, or the text of a prompt-tsx tree.
type resultValue string

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (v *resultValue) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '{' {
		return (*wire.Text)(v).UnmarshalJSONFrom(dec)
	}
	var tree struct {
		Node promptNode `json:"node"`
	}
	err := json.UnmarshalDecode(dec, &tree)
	*v = resultValue(tree.Node.appendText(nil, false))
	return err
}

type promptNode struct {
	Type            int          `json:"type"`
	Ctor            int          `json:"ctor"`
	Text            string       `json:"text"`
	LineBreakBefore bool         `json:"lineBreakBefore"`
	Children        []promptNode `json:"children"`
}

// The types and constructors of prompt-tsx nodes.
const (
	pieceNode    = 1
	textNode     = 2
	imageCtor    = 3
	documentCtor = 4
)

func (n *promptNode) appendText(out []byte, first bool) []byte {
	switch {
	case n.Type == textNode:
		if (first || n.LineBreakBefore) && len(out) > 0 && out[len(out)-1] != '\n' {
			out = append(out, '\n')
		}
		return append(out, n.Text...)
	case n.Type != pieceNode:
		return out
	case n.Ctor == imageCtor:
		return append(out, "[image]"...)
	case n.Ctor == documentCtor:
		return append(out, "[document]"...)
	}
	for i := range n.Children {
		out = n.Children[i].appendText(out, i == 0)
	}
	return out
}

package vscode

import (
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/source/internal/wire"
)

const thinkingKind = "thinking"

// responsePart has the fields that every kind of response part may have. Those
// of one kind are decoded from raw, by the code for that kind.
type responsePart struct {
	Kind  string    `json:"kind"`
	Value wire.Text `json:"value"`
	URI   resource  `json:"uri"`
	// IsEdit is on a codeblockUri whose fence stands for an edit.
	IsEdit       bool   `json:"isEdit"`
	SubagentID   string `json:"subAgentInvocationId"`
	FromSubagent bool   `json:"fromSubAgent"`
	// ThinkingTitle and ThinkingMS are here as nearly every response thinks.
	ThinkingTitle wire.Text `json:"generatedTitle"`
	ThinkingMS    float64   `json:"reasoningDurationMs"`
	toolCard

	raw jsontext.Value
	// bare marks the oldest form, a string, which says nothing of the turn's state.
	bare bool
}

// isMarkdown reports whether the part is a piece of the answer's text.
func (p *responsePart) isMarkdown() bool { return p.Kind == "" && p.Value != "" }

// responseList is a response: a list of parts, or in the oldest files a string
// or a list of strings.
type responseList []*responsePart

// UnmarshalJSONFrom decodes each part apart, so that an odd one costs no other.
func (l *responseList) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '[' {
		return l.readPart(dec)
	}
	_, err := dec.ReadToken()
	for err == nil && dec.PeekKind() != ']' {
		err = l.readPart(dec)
	}
	if err == nil {
		_, err = dec.ReadToken()
	}
	return err
}

func (l *responseList) readPart(dec *jsontext.Decoder) error {
	raw, err := dec.ReadValue()
	switch {
	case err != nil:
		return err
	case raw.Kind() == '"':
		*l = append(*l, &responsePart{Value: wire.Loose[wire.Text](raw), bare: true})
	case raw.Kind() == '{':
		part := new(responsePart)
		if wire.Decode(raw, part) != nil {
			*part = responsePart{}
		}
		if !part.isMarkdown() && part.Kind != toolKind && part.Kind != thinkingKind {
			part.raw = wire.Keep(raw)
		}
		*l = append(*l, part)
	}
	return nil
}

package gemini

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/source/internal/wire"
)

// header is what a document, a log's first line or a $set says of the session.
type header struct {
	SessionID   string          `json:"sessionId"`
	ProjectHash chat.FolderHash `json:"projectHash"`
	Start       wire.Time       `json:"startTime"`
	Summary     string          `json:"summary"`
	Kind        string          `json:"kind"`
	Directories []string        `json:"directories"`
}

// line is one of a log.
type line struct {
	header
	message
	Set *struct {
		header
		// Context is what the model is now sent. It loses turns, and repeats others under new ids.
		Context []struct {
			ID      string `json:"id"`
			Type    string `json:"type"`
			Content pieces `json:"content"`
		} `json:"messages"`
	} `json:"$set"`
	Patch *struct {
		Removed []string `json:"removeIds"`
	} `json:"$patch"`
	RewindTo string `json:"$rewindTo"`
}

type message struct {
	ID      string    `json:"id"`
	Time    wire.Time `json:"timestamp"`
	Type    string    `json:"type"`
	Content pieces    `json:"content"`
	// Typed is a prompt before its commands and references were expanded.
	Typed    pieces `json:"displayContent"`
	Model    string `json:"model"`
	Thoughts []struct {
		Subject string `json:"subject"`
		Text    string `json:"description"`
	} `json:"thoughts"`
	Tokens *tokens `json:"tokens"`
	Calls  []call  `json:"toolCalls"`
}

// tokens are those of one call of the model. Input includes Cached, and Output leaves out Thoughts.
type tokens struct {
	Input    int64 `json:"input"`
	Output   int64 `json:"output"`
	Cached   int64 `json:"cached"`
	Thoughts int64 `json:"thoughts"`
	Tool     int64 `json:"tool"`
}

// usage takes zeros throughout for a count that the service did not give.
func (t *tokens) usage() chat.Usage {
	if t == nil || *t == (tokens{}) {
		return chat.Usage{AtLeast: t != nil}
	}
	return chat.Usage{
		InputTokens: new(max(0, t.Input-t.Cached+t.Tool)), CachedTokens: new(max(0, t.Cached)),
		OutputTokens: new(max(0, t.Output+t.Thoughts)),
	}
}

type piece struct {
	Text    string `json:"text"`
	Thought bool   `json:"thought"`
	Inline  struct {
		MIMEType string `json:"mimeType"`
		Data     string `json:"data"`
	} `json:"inlineData"`
	Response *struct {
		Value struct {
			Output wire.Embedded `json:"output"`
			Error  wire.Embedded `json:"error"`
		} `json:"response"`
		Parts pieces `json:"parts"`
	} `json:"functionResponse"`
}

// UnmarshalJSONFrom also takes a piece that is only a string.
func (p *piece) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	type plain piece
	switch dec.PeekKind() {
	case '"':
		return json.UnmarshalDecode(dec, &p.Text)
	case '{':
		return json.UnmarshalDecode(dec, (*plain)(p))
	default:
		return dec.SkipValue()
	}
}

// pieces is a message's content: a string, one piece or a list of either.
type pieces []piece

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (p *pieces) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() == '[' {
		return json.UnmarshalDecode(dec, (*[]piece)(p))
	}
	*p = make(pieces, 1)
	return json.UnmarshalDecode(dec, &(*p)[0])
}

// text joins what was said, which leaves out thoughts.
func (p pieces) text() string {
	var texts []string
	for _, next := range p {
		if !next.Thought {
			texts = append(texts, next.Text)
		}
	}
	return strings.TrimSpace(strings.Join(texts, ""))
}

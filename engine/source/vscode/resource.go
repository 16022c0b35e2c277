package vscode

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
)

// resource is anything that points at a file: a URI as an object or a string, a
// location, or a symbol.
type resource struct {
	chat.URI
	symbol string
	lines  lineRange
	// image is the id that stripImages left in place of a byte array.
	image string
}

type lineRange struct {
	First int `json:"startLineNumber"`
	Last  int `json:"endLineNumber"`
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (r *resource) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	switch dec.PeekKind() {
	case '"':
		token, err := dec.ReadToken()
		r.URI = chat.ParseURI(token.String())
		return err
	case '{':
		var shape struct {
			chat.URI
			FSPath   string    `json:"fsPath"`
			Name     string    `json:"name"`
			Range    lineRange `json:"range"`
			Inner    *resource `json:"uri"`
			Location *resource `json:"location"`
			Value    *resource `json:"value"`
			Image    string    `json:"$image"`
		}
		err := json.UnmarshalDecode(dec, &shape)
		shape.Path = cmp.Or(shape.Path, shape.FSPath)
		*r = *cmp.Or(shape.Inner, shape.Location, shape.Value, &resource{URI: shape.URI})
		r.symbol, r.lines, r.image = cmp.Or(shape.Name, r.symbol), cmp.Or(shape.Range, r.lines), shape.Image
		return err
	default:
		return dec.SkipValue()
	}
}

// label names the resource as VS Code does in a sentence.
func (r resource) label() string {
	name := chat.BaseName(cmp.Or(r.Path, r.Authority))
	switch {
	case r.symbol != "":
		return r.symbol
	case r.lines.Last > r.lines.First:
		return fmt.Sprintf("%s:%d-%d", name, r.lines.First, r.lines.Last)
	case r.lines.First > 0:
		return fmt.Sprintf("%s:%d", name, r.lines.First)
	}
	return name
}

// place is the resource's full path, with its line.
func (r resource) place() string {
	if r.lines.First > 0 {
		return fmt.Sprintf("%s:%d", r.FilePath(), r.lines.First)
	}
	return r.FilePath()
}

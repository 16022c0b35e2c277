// Package wire holds what the backends share for reading JSON that they cannot
// trust to have the shape they expect.
package wire

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"cce/engine/chat"
	"cce/engine/textfile"
)

// Options says where a file came from and what to read from it besides its turns.
type Options struct {
	// Path is where the file was found. It only decides what the content leaves open.
	Path string
	// Folder is that of the file's workspace, if known, for a format whose paths are relative to one that it does not name.
	Folder string
	// Digests asks for each turn's Provenance.Digest.
	Digests bool
	// OnImage receives the id and the bytes of each pasted image.
	OnImage func(id string, data []byte)
	// OnFile receives each whole text that the source records of a file that was edited.
	OnFile func(chat.FileText)
}

// NotAChat starts the error for sound JSON of some other kind.
const NotAChat = "not a chat"

// Tolerant accepts what JavaScript does: lone surrogates and repeated names.
var Tolerant = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Decode fills into from data. A field of an unexpected type is left empty and
// costs none of its neighbours; only broken syntax and too great a size are errors.
func Decode[T any](data []byte, into *T) error {
	if err := CheckSize(data); err != nil {
		return err
	}
	first, second := Tolerant, optionals
	if len(data) >= textfile.Huge {
		first = json.JoinOptions(Tolerant, json.WithUnmarshalers(hugeStrings))
		second = json.WithUnmarshalers(json.JoinUnmarshalers(hugeStrings, optionalValues))
		textfile.Reclaim(len(data))
	}
	err := json.Unmarshal(data, into, first)
	if isMismatch(err) {
		// Going on past a mismatch takes an extra pass, so it is the second try.
		*into = *new(T)
		textfile.Reclaim(len(data))
		err = json.Unmarshal(data, into, Tolerant, jsonv1.ReportErrorsWithLegacySemantics(true), second)
		if err != nil && jsontext.Value(data).IsValid(Tolerant) {
			return nil
		}
	}
	return err
}

// optionals leave a pointer nil where its value has the wrong type. Otherwise it
// would point to zero, which reads as a vote down, a denial or no cost.
var (
	optionalValues = json.JoinUnmarshalers(optional[int](), optional[int64](), optional[float64](), optional[bool]())
	optionals      = json.WithUnmarshalers(optionalValues)
)

func optional[T any]() *json.Unmarshalers {
	return json.UnmarshalFunc(func(value []byte, into **T) error {
		if json.Unmarshal(value, into) != nil {
			*into = nil
		}
		return nil
	})
}

// Loose returns what fits T of a value whose syntax has already been checked.
func Loose[T any](value []byte) T {
	var into T
	if len(value) == 0 || Decode(value, &into) != nil {
		return *new(T)
	}
	return into
}

func isMismatch(err error) bool {
	_, mismatch := errors.AsType[*json.SemanticError](err)
	return mismatch
}

// Explain words a syntax error for the person whose file it is.
func Explain(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the JSON is cut short")
	case !ok:
		return err
	case strings.Contains(syntax.Err.Error(), `'\x00'`):
		return fmt.Errorf("from byte %d, %w", syntax.ByteOffset, errPadding)
	case strings.Contains(syntax.Err.Error(), "max depth"):
		return errors.New("the JSON is nested more than 10,000 deep")
	}
	return fmt.Errorf("invalid JSON at byte %d: %w", syntax.ByteOffset, syntax.Err)
}

// Text is a string, however it was written: as a string, a Markdown object, a
// list of either, or a number.
type Text string

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (t *Text) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	switch dec.PeekKind() {
	case '{':
		var markdown struct {
			Value Text `json:"value"`
		}
		err := json.UnmarshalDecode(dec, &markdown)
		*t = markdown.Value
		return err
	case '[':
		var pieces []Text
		err := json.UnmarshalDecode(dec, &pieces)
		var joined strings.Builder
		for _, piece := range pieces {
			joined.WriteString(string(piece))
		}
		*t = Text(joined.String())
		return err
	case '"':
		quoted, err := dec.ReadValue()
		*t = Text(Unquote(quoted))
		return err
	case '0':
		number, err := dec.ReadValue()
		*t = Text(number)
		return err
	default:
		return dec.SkipValue()
	}
}

// Unquote returns the text of a JSON string whose syntax has been checked. Unlike a token's String, it allocates that text once.
func Unquote(quoted []byte) string {
	if len(quoted) > maxScratch {
		return textfile.UnquoteHuge(quoted)
	}
	scratch := Scratch()
	defer Release(scratch)
	*scratch, _ = jsontext.AppendUnquote(*scratch, quoted) // the only error is invalid UTF-8, which is replaced
	return string(*scratch)
}

// Embedded is JSON that was written either in place or inside a string.
type Embedded string

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (e *Embedded) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if kind := dec.PeekKind(); kind == '"' || kind == 'n' {
		return json.UnmarshalDecode(dec, (*string)(e))
	}
	value, err := dec.ReadValue()
	if err != nil {
		return err
	}
	value = value.Clone()
	err = value.Compact(Tolerant)
	*e = Embedded(value)
	return err
}

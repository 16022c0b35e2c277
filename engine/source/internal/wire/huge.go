package wire

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/textfile"
)

// MaxHashed is how much of a text's two ends goes into an id that is made from it, in bytes.
const MaxHashed = 1 << 20

// hugeStrings are the unmarshalers for a huge text, which copy each string once.
var hugeStrings = json.UnmarshalFromFunc(func(dec *jsontext.Decoder, into *string) error {
	if dec.PeekKind() != '"' {
		return errors.ErrUnsupported
	}
	quoted, err := dec.ReadValue()
	if err == nil {
		*into = Unquote(quoted)
	}
	return err
})

// Keep returns a copy of some bytes of a record. Huge ones are the record's own, since no reader uses such a buffer again.
func Keep(value []byte) []byte {
	if len(value) >= textfile.Huge {
		return value[:len(value):len(value)]
	}
	return bytes.Clone(value)
}

// Raw is a jsontext.Value that is decoded by Keep, so it must not be changed.
type Raw []byte

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (r *Raw) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	value, err := dec.ReadValue()
	*r = Keep(value)
	return err
}

// Kind is that of jsontext.Value.
func (r Raw) Kind() jsontext.Kind { return jsontext.Value(r).Kind() }

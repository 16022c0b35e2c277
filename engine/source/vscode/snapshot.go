package vscode

import (
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/source/internal/wire"
)

var errNotSession = errors.New(wire.NotAChat + `: expected a JSON object with a "requests" list`)

// ReadSnapshot reads a whole-session document, one request at a time.
func ReadSnapshot(r io.Reader, options wire.Options) (chat.Reading, error) {
	b := &builder{}
	dec := jsontext.NewDecoder(r, wire.Tolerant)
	root, err := b.readRoot(dec, options)
	if errors.Is(err, io.EOF) {
		return chat.Reading{Format: chat.FormatSnapshot}, nil
	}
	if err != nil {
		return chat.Reading{}, wire.Explain(err)
	}
	if _, err := dec.ReadToken(); !errors.Is(err, io.EOF) {
		b.reading.Warnings = []string{"what follows the end of the session was not read"}
		if err != nil {
			b.reading.Warnings[0] += ": " + wire.Explain(err).Error()
		}
	}
	chat.Identify(b.reading.Turns)
	b.reading.Format = chat.FormatSnapshot
	if root.SessionID == "" && root.Version == 0 && root.CreationDate == 0 {
		b.reading.Format = chat.FormatExport
	}
	return b.finish(root), nil
}

func (b *builder) readRoot(dec *jsontext.Decoder, options wire.Options) (header, error) {
	opening, err := dec.ReadToken()
	if err != nil {
		return header{}, err
	}
	if opening.Kind() != '{' {
		return header{}, errNotSession
	}
	rest, hasRequests := newObject(), false
	for dec.PeekKind() != '}' {
		token, err := dec.ReadToken()
		if err != nil {
			return header{}, err
		}
		if name := token.String(); name == requestsKey && dec.PeekKind() == '[' {
			hasRequests, err = true, b.readRequests(dec, options)
		} else {
			rest.fields[name], err = readNode(dec, 0)
		}
		if err != nil {
			return header{}, err
		}
	}
	root := wire.Loose[header](rest.appendJSON(nil))
	// Other tools' files have an id too.
	unused := root.SessionID != "" && rest.fields[requestsKey] == nil && (len(rest.fields) == 1 || root.Version != 0 || root.CreationDate != 0)
	if !hasRequests && !unused {
		return header{}, errNotSession
	}
	_, err = dec.ReadToken()
	return root, err
}

func (b *builder) readRequests(dec *jsontext.Decoder, options wire.Options) error {
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	for dec.PeekKind() != ']' {
		raw, err := dec.ReadValue()
		if err != nil {
			return err
		}
		if turn, ok := b.turn(convertRequest(stripImages(raw, options.OnImage), options), 1); ok {
			b.reading.Turns = append(b.reading.Turns, turn)
		}
	}
	_, err := dec.ReadToken()
	return err
}

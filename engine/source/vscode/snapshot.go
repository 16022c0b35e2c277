package vscode

import (
	"errors"
	"io"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/source/internal/wire"
	"cce/engine/textfile"
)

var errNotSession = errors.New(wire.NotAChat + `: expected a JSON object with a "requests" list`)

// decoders spares growing a buffer to the size of a request for each file, unless it has grown past maxPooledRead.
var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

const maxPooledRead = 1 << 20

// ReadSnapshot reads a whole-session document, one request at a time.
func ReadSnapshot(r io.Reader, options wire.Options) (chat.Reading, error) {
	b, values := newBuilder(chat.Reading{}), &valueLimit{source: r}
	dec := decoders.Get().(*jsontext.Decoder)
	dec.Reset(values, wire.Tolerant)
	defer func() {
		values.source = nil
		if values.largest <= maxPooledRead {
			decoders.Put(dec)
		}
	}()
	values.dec = dec
	root, err := b.readRoot(dec, options)
	if errors.Is(err, io.EOF) {
		return chat.Reading{Format: chat.FormatSnapshot}, nil
	}
	if limit, ok := errors.AsType[*wire.LimitError](err); ok {
		return chat.Reading{}, limit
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

// valueLimit keeps a decoder from gathering a value without end.
type valueLimit struct {
	source io.Reader
	dec    *jsontext.Decoder
	read   int64
	// largest is the most that one read asked for.
	largest int
}

func (v *valueLimit) Read(p []byte) (int, error) {
	room := v.dec.InputOffset() + textfile.MaxLine - v.read
	if room <= 0 {
		return 0, &wire.LimitError{Limit: textfile.MaxLine >> 20, Of: "MiB in one value"}
	}
	n, err := v.source.Read(p[:min(int64(len(p)), room)])
	v.read, v.largest = v.read+int64(n), max(v.largest, len(p))
	return n, err
}

func (b *builder) readRoot(dec *jsontext.Decoder, options wire.Options) (header, error) {
	opening, err := dec.ReadToken()
	if err != nil {
		return header{}, err
	}
	if opening.Kind() != '{' {
		return header{}, errNotSession
	}
	rest, hasRequests, fields := newObject(), false, &budget{}
	for dec.PeekKind() != '}' {
		token, err := dec.ReadToken()
		if err != nil {
			return header{}, err
		}
		if name := token.String(); name == requestsKey && dec.PeekKind() == '[' {
			hasRequests, err = true, b.readRequests(dec, options)
		} else {
			// The decoder uses its buffer again, however large.
			if rest.fields[name], err = readNode(dec, 0, fields); err == nil && len(rest.fields[name].raw) >= textfile.Huge {
				rest.fields[name].raw = rest.fields[name].raw.Clone()
			}
		}
		if err != nil {
			return header{}, err
		}
	}
	root := wire.Loose[header](rest.appendJSON(nil))
	// Other tools' files have an id too.
	unused := root.SessionID != "" && rest.fields[requestsKey] == nil &&
		(len(rest.fields) == 1 || root.Version != 0 || root.CreationDate != 0)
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
		err = withSlim(raw, options, func(request []byte) error {
			if turn, ok := b.turn(convertRequest(request, options), 1); ok {
				b.reading.Turns = append(b.reading.Turns, turn)
			}
			return b.stopped
		})
		if err != nil {
			return err
		}
	}
	_, err := dec.ReadToken()
	return err
}

package source

import (
	"errors"
	"io"

	"cce/engine/chat"
	"cce/engine/contain"
	"cce/engine/source/agent"
	"cce/engine/source/internal/wire"
)

// Continuation reads what a file gains, without reading its start again.
type Continuation = agent.Continuation

// Follow is Read for a file that is likely to grow. The continuation is nil for
// a format that has none, and while the content does not yet tell the format.
func Follow(r io.Reader, options Options) (chat.Reading, Continuation, error) {
	backend, text, err := Detect(r, options.Path)
	if err != nil {
		return chat.Reading{}, nil, err
	}
	return backend.ReadOn(text, options)
}

// ReadOn is Follow for a file whose backend is known.
func (b Backend) ReadOn(r io.Reader, options Options) (chat.Reading, Continuation, error) {
	if b.Follow == nil || b.guessed {
		reading, err := b.Read(r, options)
		return reading, nil, err
	}
	continuation := containedContinuation{b.Follow(options), b}
	reading, err := continuation.Read(r)
	return reading, continuation, err
}

// containedContinuation reads as its backend's Read does.
type containedContinuation struct {
	Continuation
	backend Backend
}

func (c containedContinuation) Read(r io.Reader) (chat.Reading, error) {
	c.backend.Parse = func(r io.Reader, _ Options) (chat.Reading, error) { return c.Continuation.Read(r) }
	return c.backend.Read(r, Options{})
}

// SavedEncoding is that of the JSON in what Save writes.
var SavedEncoding = wire.Tolerant

func saverOf(c Continuation) agent.Saver {
	contained, _ := c.(containedContinuation)
	saver, _ := contained.Continuation.(agent.Saver)
	return saver
}

// CanSave reports whether a continuation, which may be nil, can be saved as it stands.
func CanSave(c Continuation) bool { return saverOf(c) != nil && c.CanGoOn() }

// Save writes such a continuation, for Restore. It may let go of what it is not likely to need again.
func Save(to io.Writer, c Continuation) error {
	return contain.Panic(func() error { return saverOf(c).Save(to) })
}

// Restore returns a continuation that this release has saved. It fails where it needs more than was saved.
func Restore(saved io.Reader, options Options) (restored Continuation, err error) {
	err = contain.Panic(func() error {
		text, err := io.ReadAll(saved)
		for _, parser := range agents.parsers {
			if parser.Restore != nil && err == nil {
				if c, own := parser.Restore(text, options); own {
					restored = containedContinuation{c, Backend{Parser: parser}}
					return nil
				}
			}
		}
		return errors.Join(err, errors.New("no parser has saved this"))
	})
	return restored, err
}

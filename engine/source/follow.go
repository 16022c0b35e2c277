package source

import (
	"io"

	"cce/engine/chat"
	"cce/engine/contain"
	"cce/engine/source/agent"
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
	if backend.Follow == nil || backend.guessed {
		reading, err := backend.Read(text, options)
		return reading, nil, err
	}
	continuation := containedContinuation{backend.Follow(options)}
	reading, err := continuation.Read(text)
	return reading, continuation, err
}

type containedContinuation struct{ Continuation }

func (c containedContinuation) Read(r io.Reader) (reading chat.Reading, err error) {
	err = contain.Panic(func() (err error) {
		reading, err = c.Continuation.Read(r)
		return err
	})
	return reading, err
}

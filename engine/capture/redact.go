package capture

import (
	"bytes"
	"context"
	"errors"
	"io"

	"cce/engine/discover"
	"cce/engine/journal"
	"cce/engine/private"
	"cce/engine/redact"
	"cce/engine/source"
	"cce/engine/textfile"
)

// Redaction returns a filter that removes what is private, and the repeats of what is known, from a generation that is already stored.
func Redaction(known private.Known) journal.Filter {
	redactor := known.Redactor()
	return func(to io.Writer, from io.Reader) (bool, error) {
		return redactAll(redactor, to, textfile.NewLines(textfile.Decode(from)).Next)
	}
}

// StrayCopies returns a filter that removes only the copies of closed spans from a generation.
func StrayCopies(generation journal.Generation) journal.Filter {
	redactor := &private.Redactor{ClosedOnly: true}
	return func(to io.Writer, from io.Reader) (bool, error) {
		text := textfile.Decode(from)
		if generation.Last().Appends {
			return redactAll(redactor, to, textfile.NewLines(text).Next)
		}
		// An indented document has the pieces of a prompt on many lines, and it takes them all to know that a span is closed.
		return redactAll(redactor, to, func() ([]byte, error) {
			all, err := io.ReadAll(text)
			if err == nil && len(all) == 0 {
				err = io.EOF
			}
			return all, err
		})
	}
}

func redactAll(redactor *private.Redactor, to io.Writer, next func() ([]byte, error)) (changed bool, err error) {
	for {
		line, err := next()
		if errors.Is(err, io.EOF) {
			return changed, nil
		} else if err != nil {
			return changed, err
		}
		line, redacted := redactor.Line(line)
		if _, err := to.Write(line); err != nil {
			return changed, err
		}
		changed = changed || redacted
	}
}

// Hidden reads what the prompts hid from the sources of some generations. A source that cannot be read tells nothing.
func Hidden(ctx context.Context, archive journal.Archive, wanted func(journal.Generation) bool) private.Known {
	return NewRedactors().Hidden(ctx, archive, wanted)
}

// Hidden is the function of that name, but reads no source whose redactor is remembered.
func (r *Redactors) Hidden(ctx context.Context, archive journal.Archive, wanted func(journal.Generation) bool) (known private.Known) {
	added := map[string]bool{}
	unknown := func(g journal.Generation) bool {
		if !wanted(g) {
			return false
		}
		added[g.Path] = added[g.Path] || r.addTo(&known, archive, g.Path)
		return !added[g.Path]
	}
	readSources(ctx, archive, unknown, func(text io.Reader) {
		var redactor private.Redactor
		_, _ = redactAll(&redactor, io.Discard, textfile.NewLines(textfile.Decode(text)).Next)
		known.Add(&redactor)
	})
	return known
}

// Secrets reads the redacted values from the sources of an archive.
func Secrets(ctx context.Context, archive journal.Archive, redactor *redact.Redactor) *redact.Values {
	values := redactor.Values()
	readSources(ctx, archive, func(journal.Generation) bool { return redactor != nil }, func(text io.Reader) {
		_ = values.Learn(text) // what came before a fault is sound
	})
	return values
}

// readSources passes on each source of the wanted generations that this machine can read.
func readSources(ctx context.Context, archive journal.Archive, wanted func(journal.Generation) bool, use func(io.Reader)) {
	read := map[string]bool{}
	learn := func(text io.Reader) {
		text, _ = textfile.Unpack(text)
		use(text)
	}
	for _, generation := range archive.Generations {
		if generation.Machine != "" || read[generation.Path] || !wanted(generation) {
			continue
		}
		read[generation.Path] = true
		switch store, key, isDocument := discover.SplitDocument(generation.Path); {
		case isDocument:
			if document, err := source.ReadDocument(ctx, store, key); err == nil {
				learn(document.Text())
			}
		case generation.Embedded:
			if document := source.SessionInBundle(ctx, generation.Path, archive.Session); document != nil {
				learn(bytes.NewReader(document))
			}
		default:
			if file, err := textfile.Open(generation.Path); err == nil {
				learn(file)
				_ = file.Close()
			}
		}
	}
}

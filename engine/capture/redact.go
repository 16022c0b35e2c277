package capture

import (
	"errors"
	"io"

	"cce/engine/journal"
	"cce/engine/private"
	"cce/engine/textfile"
)

// Redaction returns the filter that removes what is private from a generation that is already stored.
func Redaction(generation journal.Generation, closedOnly bool) journal.Filter {
	redactor := &private.Redactor{ClosedOnly: closedOnly}
	return func(to io.Writer, from io.Reader) (changed bool, err error) {
		text := textfile.Decode(from)
		next := textfile.NewLines(text).Next
		// An indented document has the pieces of a prompt on many lines, and it takes them all to know that a span is closed.
		if closedOnly && !generation.Last().Appends {
			next = func() ([]byte, error) {
				all, err := io.ReadAll(text)
				if err == nil && len(all) == 0 {
					err = io.EOF
				}
				return all, err
			}
		}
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
}

package capture

import (
	"bytes"
	"errors"
	"io"

	"github.com/cespare/xxhash/v2"

	"cce/engine/journal"
	"cce/engine/source"
	"cce/engine/textfile"
)

// Rest copies what a log has gained since its last frame. It reports false if
// the bytes before that are no longer the same.
func Rest(j *journal.Journal, from Source, last journal.Frame, redactors *Redactors) (copied Copy, continues bool, err error) {
	if from.Size < last.To || from.Size > MaxFile || last.Recoded {
		return copied, false, nil
	}
	hash := xxhash.New()
	if _, err := io.CopyBuffer(hash, io.NewSectionReader(from, 0, last.To), make([]byte, min(last.To+1, 128<<10))); err != nil {
		return copied, false, &SourceError{err}
	}
	if hashText(hash) != last.Hash {
		return copied, false, nil
	}
	backend, _, err := source.Detect(from.section(0), from.Path)
	if err != nil {
		return copied, false, &SourceError{err}
	}
	s, err := newStream(j, from.section(last.To), hash, journal.Frame{From: last.To, To: last.To, Lines: last.Lines, Appends: true})
	if err != nil {
		return copied, false, err
	}
	s.trim = backend.Trim
	if redactor := redactors.take(from.Path, last); redactor != nil {
		s.redactor = *redactor
	} else if last.Private {
		if err := s.remember(io.NewSectionReader(from, 0, last.To)); err != nil {
			return copied, false, errors.Join(&SourceError{err}, s.staged.Discard())
		}
	}
	if err := s.rememberPieces(from, last.To); err != nil {
		return copied, false, errors.Join(&SourceError{err}, s.staged.Discard())
	}
	// The last frame may have ended before its line feed, so that line is counted.
	previous := make([]byte, 1)
	if _, err := from.ReadAt(previous, last.To-1); err == nil && previous[0] != '\n' {
		s.frame.Lines--
	}
	if copied.Staged, copied.Frame, err = s.finish(); err != nil {
		return copied, true, err
	}
	redactors.put(from.Path, copied.Frame, s.redactor)
	if copied.Frame.To == last.To {
		copied.Staged, err = nil, copied.Staged.Discard()
	}
	copied.Unfinished = s.unfinished()
	return copied, true, err
}

// lookBack is how much of what is stored may have the start of a secret that is streamed in pieces, in bytes.
const lookBack = 64 << 10

// rememberPieces shows the redactor of secrets the last whole lines before an offset.
func (s *stream) rememberPieces(from Source, end int64) error {
	if s.secrets == nil {
		return nil
	}
	stored := make([]byte, min(end, lookBack))
	if _, err := from.ReadAt(stored, end-int64(len(stored))); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if end > lookBack {
		_, stored, _ = bytes.Cut(stored, []byte("\n"))
	}
	s.secrets.Line(stored)
	return nil
}

// remember shows the redactor the lines that are stored already, as the new ones may repeat what they hid.
func (s *stream) remember(stored io.Reader) error {
	for lines := textfile.NewLines(stored); ; {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		s.redactor.Line(line)
	}
}

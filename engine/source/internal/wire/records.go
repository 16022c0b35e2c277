package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/textfile"
)

// maxWarnings keeps a file of garbage from giving a warning for every line.
const maxWarnings = 20

// Warnings collects what was wrong with a file that could still be read.
type Warnings struct {
	list  []string
	extra int
}

// Add notes a problem on a line.
func (w *Warnings) Add(line int, problem error) {
	if len(w.list) >= maxWarnings {
		w.extra++
		return
	}
	w.list = append(w.list, fmt.Sprintf("line %d: %v", line, problem))
}

// AddFirst notes a problem that no number of others may hide.
func (w *Warnings) AddFirst(line int, problem error) {
	w.list = append([]string{fmt.Sprintf("line %d: %v", line, problem)}, w.list...)
}

// List returns the warnings.
func (w *Warnings) List() []string {
	if w.extra > 0 {
		return append(slices.Clip(w.list), fmt.Sprintf("and %d more problems", w.extra))
	}
	return slices.Clip(w.list)
}

// Records calls apply with each JSON value of a JSON lines file and the line it
// starts on. An error from apply becomes a warning, unless the value is the
// torn end of the file, which its writer may yet complete. Given broken JSON,
// apply must fail: it is then called again with each piece of that text.
// After an error that wraps ErrStop, or past a limit, the rest is left with a warning.
func Records(r io.Reader, warnings *Warnings, apply func(line int, record []byte) error) error {
	return new(Place).Records(r, warnings, apply)
}

// Place is how far a JSON lines file has been read.
type Place struct {
	lines, records int
	// InRecord means that the text ended inside a line or a value, so that what
	// follows cannot be read apart from it, or that reading has stopped.
	InRecord bool
}

// Records is the function of that name, for the text that follows p. It moves p on.
func (p *Place) Records(r io.Reader, warnings *Warnings, apply func(line int, record []byte) error) error {
	s := &splitter{warnings: warnings, use: apply, records: &p.records}
	for lines := textfile.LinesOf(r); s.stopped == nil; {
		line, err := lines.Next()
		switch {
		case errors.Is(err, io.EOF):
			p.InRecord = p.InRecord || s.held != nil
			s.release(bytes.HasSuffix(s.held, []byte("\n")))
			if s.stopped == nil {
				return nil
			}
		case errors.Is(err, textfile.ErrLongLine) || len(s.held)+len(line) > textfile.MaxLine:
			p.lines, s.stopped = p.lines+1, fmt.Errorf("%w; %w", textfile.ErrLongLine, ErrStop)
		case err != nil:
			return err
		case p.lines == textfile.MaxLines:
			s.stopped = Stop(textfile.MaxLines, "lines")
		default:
			p.lines, p.InRecord = p.lines+1, !bytes.HasSuffix(line, []byte("\n"))
			s.add(p.lines, line, !p.InRecord)
		}
	}
	p.InRecord = true
	warnings.AddFirst(p.lines, s.stopped)
	return nil
}

// splitter turns lines into records. Its methods take ended to mean that the
// text is not the end of the file, or at least that a line feed follows it.
type splitter struct {
	warnings *Warnings
	use      func(line int, record []byte) error
	// records counts those tried, and stopped says why no more are.
	records *int
	stopped error
	// held gathers the lines from start up to the next one that opens a record. They are
	// a record with raw line feeds in a string, or records that an editor has indented.
	held  []byte
	start int
}

// apply uses a record, unless reading has stopped.
func (s *splitter) apply(line int, record []byte) error {
	if *s.records++; s.stopped == nil && *s.records > maxRecords {
		s.stopped = Stop(maxRecords, "records")
	}
	if s.stopped != nil {
		return nil //nolint:nilerr // the reason is reported once, at the end
	}
	err := s.use(line, record)
	if errors.Is(err, ErrStop) {
		s.stopped, err = err, nil
	}
	return err
}

// recordOpening cannot occur inside a string, where its quotes would be escaped.
var recordOpening = regexp.MustCompile(`^\{\s*"\w+"\s*:`)

func (s *splitter) add(number int, line []byte, ended bool) {
	if s.held != nil && (line[0] == 0 || recordOpening.Match(line)) {
		s.release(true)
	}
	switch {
	case s.held != nil:
		s.held = append(s.held, line...)
	case string(bytes.TrimRight(line, space)) == "{":
		s.held, s.start = bytes.Clone(line), number
	case s.read(number, line, ended):
	case endsInString(line):
		s.held, s.start = bytes.Clone(line), number
	default:
		s.salvage(number, line, ended)
	}
}

func (s *splitter) release(ended bool) {
	s.salvage(s.start, s.held, ended)
	s.held = nil
}

// read applies a record, and reports false if it is not JSON.
func (s *splitter) read(number int, record []byte, ended bool) bool {
	if record = bytes.TrimSpace(record); len(record) == 0 {
		return true
	}
	err := s.apply(number, record)
	if err != nil && !jsontext.Value(record).IsValid(Tolerant) {
		return false
	}
	if err != nil && ended {
		s.warnings.Add(number, Explain(err))
	}
	return true
}

var errPadding = errors.New("NUL bytes stand where text may have been lost")

// salvage applies the whole records of damaged text, and warns of the rest.
func (s *splitter) salvage(number int, text []byte, ended bool) {
	if bytes.IndexByte(text, 0) >= 0 {
		s.warnings.Add(number, errPadding)
	}
	pieces := piecesOf(text)
	for i, piece := range pieces {
		record := bytes.TrimLeft(piece, space)
		line := number + bytes.Count(piece[:len(piece)-len(record)], []byte("\n"))
		number += bytes.Count(piece, []byte("\n"))
		if len(record) == 0 {
			continue
		}
		err := s.apply(line, escapeControls(record))
		if err != nil && (ended || i+1 < len(pieces)) {
			s.warnings.Add(line, Explain(err))
		}
	}
}

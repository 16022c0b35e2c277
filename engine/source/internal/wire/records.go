package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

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
	if len(w.list) == maxWarnings {
		w.extra++
		return
	}
	w.list = append(w.list, fmt.Sprintf("line %d: %v", line, problem))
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
// torn end of the file, which its writer may yet complete.
func Records(r io.Reader, warnings *Warnings, apply func(line int, record []byte) error) error {
	return new(Place).Records(r, warnings, apply)
}

// Place is how far a JSON lines file has been read.
type Place struct {
	lines int
	// InRecord means that the text ended inside a line or a value, so that what
	// follows cannot be read apart from it.
	InRecord bool
}

// Records is the function of that name, for the text that follows p. It moves p on.
func (p *Place) Records(r io.Reader, warnings *Warnings, apply func(line int, record []byte) error) error {
	emit := func(line int, record []byte, whole bool) {
		if record = bytes.TrimSpace(record); len(record) == 0 {
			return
		}
		if err := apply(line, record); err != nil && whole {
			warnings.Add(line, Explain(err))
		}
	}
	// spread gathers an object that a formatter spread over lines, from start on.
	var spread []byte
	var start int
	for lines := textfile.NewLines(r); ; {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			p.InRecord = p.InRecord || spread != nil
			emit(start, spread, false)
			return nil
		}
		if err != nil {
			return err
		}
		p.lines, p.InRecord = p.lines+1, !bytes.HasSuffix(line, []byte("\n"))
		// A formatter indents inner objects, so this is a new record after a damaged one.
		if spread != nil && line[0] == '{' {
			emit(start, spread, true)
			spread = nil
		}
		switch {
		case len(spread) > textfile.MaxLine:
			return textfile.ErrLongLine
		case spread != nil:
			if spread = append(spread, line...); line[0] == '}' {
				emit(start, spread, true)
				spread = nil
			}
		case string(bytes.TrimRight(line, " \t\r\n")) == "{":
			spread, start = bytes.Clone(line), p.lines
		default:
			records := SplitAtCR(line)
			for i, record := range records {
				emit(p.lines, record, !p.InRecord || i+1 < len(records))
			}
		}
	}
}

// SplitAtCR returns the records of a line, which are several in a file whose lines end in a bare CR.
func SplitAtCR(line []byte) [][]byte {
	if line = bytes.TrimSpace(line); bytes.IndexByte(line, '\r') < 0 || !bytes.Contains(line, []byte("}\r")) {
		return [][]byte{line}
	}
	return bytes.Split(line, []byte("\r"))
}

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
	return w.list
}

// Records calls apply with each JSON value of a JSON lines file and the line it
// starts on. An error from apply becomes a warning, unless the value is the
// torn end of the file, which its writer may yet complete.
func Records(r io.Reader, warnings *Warnings, apply func(line int, record []byte) error) error {
	lines := textfile.NewLines(r)
	for {
		record, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		start, whole := lines.Number(), bytes.HasSuffix(record, []byte("\n"))
		if err == nil && string(bytes.TrimRight(record, " \t\r\n")) == "{" {
			record, whole, err = indentedValue(lines, record)
		}
		if err != nil {
			return err
		}
		if record = bytes.TrimSpace(record); len(record) == 0 {
			continue
		}
		if err := apply(start, record); err != nil && whole {
			warnings.Add(start, Explain(err))
		}
	}
}

// indentedValue reads the rest of an object that a formatter spread over lines.
func indentedValue(lines *textfile.Lines, first []byte) (value []byte, whole bool, err error) {
	value = bytes.Clone(first)
	for len(value) <= textfile.MaxLine {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return value, false, nil
		}
		if value = append(value, line...); err != nil || line[0] == '}' {
			return value, true, err
		}
	}
	return nil, false, textfile.ErrLongLine
}

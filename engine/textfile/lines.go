package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// MaxLine is the longest line that is read, in bytes: that of the longest string in JavaScript.
const MaxLine = 512 << 20

// MaxLines is how many lines of a log are read.
const MaxLines = 10_000_000

// ErrLongLine reports a line longer than MaxLine.
var ErrLongLine = errors.New("longer than the limit of 512 MiB")

// Lines splits a stream into lines, in memory that grows only with the longest.
type Lines struct {
	reader *bufio.Reader
	number int
}

// NewLines reads lines from r.
func NewLines(r io.Reader) *Lines { return &Lines{reader: bufio.NewReaderSize(r, 64<<10)} }

// Next returns the next line with its line feed, which only the last can lack,
// or io.EOF. The line is valid until the next call, and a huge one for good.
func (l *Lines) Next() ([]byte, error) {
	line, err := l.reader.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		line, err = l.gather(line)
	}
	if len(line) == 0 || (err != nil && !errors.Is(err, io.EOF)) {
		return nil, err
	}
	l.number++
	return line, nil
}

// gather reads the rest of a long line. It joins the pieces at the end, as a growing slice would take five times the memory.
func (l *Lines) gather(start []byte) ([]byte, error) {
	pieces, size := [][]byte{bytes.Clone(start)}, len(start)
	for {
		piece, err := l.reader.ReadSlice('\n')
		if size < Huge && size+len(piece) >= Huge {
			Reclaim(Huge)
		}
		if size += len(piece); size > MaxLine {
			return nil, fmt.Errorf("line %d: %w", l.number+1, ErrLongLine)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			line := bytes.Join(append(pieces, piece), nil)
			clear(pieces)
			Reclaim(size)
			return line, err
		}
		pieces = append(pieces, bytes.Clone(piece))
	}
}

// LineReader yields lines as Lines does.
type LineReader interface {
	Next() ([]byte, error)
}

// LinesOf returns the lines of r. A reader that has them at hand is spared a copy of each.
func LinesOf(r io.Reader) LineReader {
	if lines, ok := r.(LineReader); ok {
		return lines
	}
	return NewLines(r)
}

// Number returns the number of the last line read, from 1.
func (l *Lines) Number() int { return l.number }

package textfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
)

// MaxLine is the longest line that is read, in bytes.
const MaxLine = 1 << 30

// ErrLongLine reports a line longer than MaxLine.
var ErrLongLine = errors.New("longer than the limit of 1 GiB")

// Lines splits a stream into lines, in memory that grows only with the longest.
type Lines struct {
	reader *bufio.Reader
	long   []byte
	number int
}

// NewLines reads lines from r.
func NewLines(r io.Reader) *Lines { return &Lines{reader: bufio.NewReaderSize(r, 64<<10)} }

// Next returns the next line with its line feed, which only the last can lack,
// or io.EOF. The line is valid until the next call.
func (l *Lines) Next() ([]byte, error) {
	line, err := l.reader.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		l.long = append(l.long[:0], line...)
		for errors.Is(err, bufio.ErrBufferFull) {
			line, err = l.reader.ReadSlice('\n')
			if len(l.long)+len(line) > MaxLine {
				return nil, fmt.Errorf("line %d: %w", l.number+1, ErrLongLine)
			}
			l.long = append(l.long, line...)
		}
		line = l.long
	}
	if len(line) == 0 || (err != nil && !errors.Is(err, io.EOF)) {
		return nil, err
	}
	l.number++
	return line, nil
}

// Number returns the number of the last line read, from 1.
func (l *Lines) Number() int { return l.number }

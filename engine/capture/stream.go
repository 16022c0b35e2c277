package capture

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/cespare/xxhash/v2"

	"cce/engine/contain"
	"cce/engine/journal"
	"cce/engine/private"
	"cce/engine/redact"
	"cce/engine/source"
	"cce/engine/textfile"
)

var errManyLines = errors.New("the log has more than the limit of 10,000,000 lines")

// errTagged ends a reading in blocks, which cannot redact.
var errTagged = errors.New("the file may hold private text")

// stream yields a source's lines with what is private removed, and stages each
// as it goes.
type stream struct {
	lines    *textfile.Lines
	redactor private.Redactor
	// secrets removes those that the user has redacted.
	secrets *redact.Stream
	hash    *xxhash.Digest
	staged  *journal.Staged
	frame   journal.Frame
	// trim is the format's, if it has one.
	trim func(line []byte) []byte
	// inBlocks means that many lines are taken at once, until one has a tag.
	inBlocks bool
	// pending is what is left to read of the current line.
	pending []byte
	// torn is the length of a last line that was held back, and ending what is wrong with it.
	torn   int64
	ending string
	// hasText means that some line was not blank.
	hasText  bool
	redacted bool
	err      error
}

func newStream(j *journal.Journal, text io.Reader, hash *xxhash.Digest, frame journal.Frame) (*stream, error) {
	staged, err := j.Stage()
	if err != nil {
		return nil, err
	}
	return &stream{lines: textfile.NewLines(text), secrets: staged.Redactor().Stream(), hash: hash, staged: staged, frame: frame}, nil
}

func (s *stream) Read(p []byte) (n int, err error) {
	for n < len(p) && (len(s.pending) > 0 || s.next()) {
		copied := copy(p[n:], s.pending)
		n, s.pending = n+copied, s.pending[copied:]
	}
	if n == 0 {
		return 0, s.err
	}
	return n, nil
}

// Next implements textfile.LineReader, for a parser that does not call Read.
func (s *stream) Next() (line []byte, err error) {
	for len(s.pending) == 0 {
		if !s.next() {
			return nil, s.err
		}
	}
	size := len(s.pending)
	if s.inBlocks {
		size = cmp.Or(bytes.IndexByte(s.pending, '\n')+1, size)
	}
	line, s.pending = s.pending[:size], s.pending[size:]
	return line, nil
}

func (s *stream) next() bool {
	if s.err != nil {
		return false
	}
	s.pending = nil // even an empty slice would keep the last line in memory
	line, count, err := s.take()
	switch {
	case errors.Is(err, io.EOF):
		s.err = io.EOF
	case err != nil:
		s.err = &SourceError{err}
	case s.inBlocks && !private.Untouched(line):
		s.err = errTagged
	case s.frame.Appends && s.frame.Lines >= textfile.MaxLines:
		s.err = &SourceError{errManyLines}
	case s.frame.Appends && !bytes.HasSuffix(line, []byte("\n")) && !source.Whole(line):
		// It waits until it is complete, so that a private span is never cut in two.
		s.torn, s.ending, s.err = int64(len(line)), endingOf(line, s.frame.Lines+1), io.EOF
	default:
		s.hasText = s.hasText || len(bytes.TrimSpace(line)) > 0
		s.frame.To, s.frame.Lines = s.frame.To+int64(len(line)), s.frame.Lines+count
		_, hashErr := s.hash.Write(line)
		s.err = errors.Join(hashErr, s.stage(line))
	}
	return s.err == nil
}

func (s *stream) take() (lines []byte, count int, err error) {
	if s.inBlocks {
		return s.lines.Block()
	}
	lines, err = s.lines.Next()
	return lines, 1, err
}

// stage redacts and stores a line. If the redactor fails, nothing of the source may be stored.
func (s *stream) stage(line []byte) error {
	panicked := contain.Panic(func() error {
		if s.inBlocks {
			s.pending = line
			return nil
		}
		if s.trim != nil {
			line, s.redacted = s.trim(line), true
		}
		line, hadPrivate := s.redactor.Line(line)
		line, hadSecret := s.secrets.Line(line)
		s.pending, s.redacted = line, s.redacted || hadPrivate || hadSecret
		s.frame.Secret = s.frame.Secret || hadSecret
		return nil
	})
	if panicked != nil {
		return &SourceError{panicked}
	}
	_, err := s.staged.Write(s.pending)
	return err
}

func (s *stream) unfinished() string {
	if s.ending == "" && s.frame.From == 0 && !s.hasText {
		return "the file is empty"
	}
	return s.ending
}

// endingOf words a last line that is not a whole record.
func endingOf(line []byte, number int) string {
	if bytes.HasSuffix(line, []byte{0}) {
		return fmt.Sprintf("line %d: the file ends in NUL bytes, as after a power cut; what stood there is lost", number)
	}
	return fmt.Sprintf("line %d: the file is cut off in the middle of a record, which was not read", number)
}

// finish stages whatever the parser left unread, and ends the frame.
func (s *stream) finish() (*journal.Staged, journal.Frame, error) {
	for more := true; more; {
		more = s.next()
	}
	err := s.err
	if errors.Is(err, io.EOF) {
		err = s.staged.Close()
	}
	s.frame.Hash, s.frame.Private = hashText(s.hash), s.redactor.Remembers()
	if err != nil {
		return nil, s.frame, errors.Join(err, s.staged.Discard())
	}
	return s.staged, s.frame, nil
}

// Package capture copies a source file into the archive. In one pass it hashes
// the source, removes what is private, compresses the rest and parses it.
package capture

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/cespare/xxhash/v2"

	"cce/engine/chat"
	"cce/engine/contain"
	"cce/engine/journal"
	"cce/engine/private"
	"cce/engine/redact"
	"cce/engine/source"
	"cce/engine/textfile"
)

// MaxFile is the size of the largest file that is read, in bytes.
const MaxFile = 4 << 30

// LargeLog is the size from which the replay of a log is worth saving, in bytes.
const LargeLog = 8 << 20

// ErrTooLarge reports a file larger than MaxFile.
var ErrTooLarge = errors.New("the file is larger than the limit of 4 GiB")

var errManyLines = errors.New("the log has more than the limit of 10,000,000 lines")

// Source is a file that was opened for reading, or bytes that stand for one.
type Source struct {
	io.ReaderAt
	// Folder is that of its workspace, if that is known before it is read.
	Path, Folder string
	// Size is how much of it to read; what is added meanwhile waits for the next time.
	Size int64
}

func (s Source) section(from int64) io.Reader { return io.NewSectionReader(s, from, s.Size-from) }

// SourceError is a failure to read the source, as opposed to one to write the journal.
type SourceError struct{ Err error }

func (e *SourceError) Error() string { return e.Err.Error() }
func (e *SourceError) Unwrap() error { return e.Err }

// Copy is a frame that is ready to be committed.
type Copy struct {
	// Staged is nil if there is nothing new.
	Staged *journal.Staged
	Frame  journal.Frame
	// Reading is what a whole copy holds, or Unreadable why it holds nothing.
	Reading    chat.Reading
	Unreadable error
	// Replay can go on from that reading. It may be set for a large log.
	Replay source.Continuation
	// Unfinished says so if the source is empty or ends in the middle of a record.
	Unfinished string
}

// Whole copies and parses all of a source, but for a log's torn last line.
func Whole(j *journal.Journal, from Source) (copied Copy, err error) {
	if from.Size > MaxFile {
		return copied, &SourceError{ErrTooLarge}
	}
	if copied, err = whole(j, from, true); errors.Is(err, errTagged) {
		copied, err = whole(j, from, false)
	}
	return copied, err
}

// errTagged ends a reading in blocks, which cannot redact.
var errTagged = errors.New("the file may hold private text")

// whole may try a document in blocks of lines, as an indented one has millions of short lines and seldom a tag.
func whole(j *journal.Journal, from Source, tryBlocks bool) (copied Copy, err error) {
	rawHash := xxhash.New()
	content, packed := textfile.Unpack(io.TeeReader(from.section(0), rawHash))
	backend, text, err := source.Detect(textfile.Decode(content), from.Path)
	if err != nil {
		return copied, &SourceError{err}
	}
	s, err := newStream(j, text, xxhash.New(), journal.Frame{Appends: backend.Appends})
	if err != nil {
		return copied, err
	}
	s.trim = backend.Trim
	s.inBlocks = tryBlocks && !backend.Appends && s.trim == nil && s.secrets == nil
	if options := (source.Options{Path: from.Path, Folder: from.Folder}); from.Size >= LargeLog && backend.Restore != nil {
		copied.Reading, copied.Replay, copied.Unreadable = backend.ReadOn(s, options)
	} else {
		copied.Reading, copied.Unreadable = backend.Read(s, options)
	}
	copied.Staged, copied.Frame, err = s.finish()
	copied.Unfinished = s.unfinished()
	if err != nil || (s.frame.To+s.torn == from.Size && !packed) {
		return copied, err
	}

	// Decoding changed the bytes, so the frame cannot be continued from an offset.
	copied.Frame.To, copied.Frame.Hash, copied.Frame.Recoded = from.Size, hashText(rawHash), true
	if !s.redacted && s.torn == 0 && !packed {
		err = errors.Join(copied.Staged.Discard(), restage(from, &copied))
	}
	return copied, err
}

// restage stores a source in its own encoding, now that it is known to hold nothing private.
func restage(from Source, copied *Copy) (err error) {
	if copied.Staged, err = copied.Staged.Anew(); err != nil {
		return err
	}
	hash := xxhash.New()
	_, err = io.Copy(copied.Staged, io.TeeReader(sourceReader{from.section(0)}, hash))
	if err == nil && hashText(hash) != copied.Frame.Hash {
		err = &SourceError{errors.New("the file changed while it was being read")}
	}
	if err != nil {
		discardErr := copied.Staged.Discard()
		copied.Staged = nil
		return errors.Join(err, discardErr)
	}
	return copied.Staged.Close()
}

// sourceReader marks its failures as the source's.
type sourceReader struct{ io.Reader }

func (r sourceReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = &SourceError{err}
	}
	return n, err
}

// Repeats reports whether a generation starts with all that an older one copied, which
// need not be readable. It asks their source, as hashes are from before anything private was removed.
func Repeats(newer, older journal.Generation) bool {
	file, err := textfile.Open(newer.Path)
	if err != nil {
		return false
	}
	hash, same, read := xxhash.New(), true, int64(0)
	for _, frame := range []journal.Record{older.Last(), newer.Last()} {
		_, err := io.CopyN(hash, file, frame.To-read)
		same, read = same && err == nil && hashText(hash) == frame.Hash, frame.To
	}
	return file.Close() == nil && same
}

const hashFormat = "%016x"

func hashText(hash *xxhash.Digest) string { return fmt.Sprintf(hashFormat, hash.Sum64()) }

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

// Package capture copies a source file into the archive. In one pass it hashes
// the source, removes what is private, compresses the rest and parses it.
package capture

import (
	"errors"
	"fmt"
	"io"

	"github.com/cespare/xxhash/v2"

	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/source"
	"cce/engine/textfile"
)

// MaxFile is the size of the largest file that is read, in bytes.
const MaxFile = 4 << 30

// LargeLog is the size from which the replay of a log is worth saving, in bytes.
const LargeLog = 8 << 20

// ErrTooLarge reports a file larger than MaxFile.
var ErrTooLarge = errors.New("the file is larger than the limit of 4 GiB")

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

package journal

import (
	"errors"
	"io"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// Checkpoint is where a read of a generation ended. The zero value is its start.
type Checkpoint struct {
	// End is an offset in the generation's file, and Sum the state of the hash of what lies before it.
	End int64
	Sum []byte
}

func (c Checkpoint) hash() (*xxhash.Digest, error) {
	hash := xxhash.New()
	if c.End == 0 {
		return hash, nil
	}
	return hash, hash.UnmarshalBinary(c.Sum)
}

// ErrAltered means that a generation's bytes before a checkpoint are no longer the same.
var ErrAltered = errors.New("the archived copy has changed since it was last read")

// hashBuffer is read at a time, and still fits the processor's cache.
const hashBuffer = 128 << 10

// CheckpointAt returns the checkpoint at an offset of a generation, without unpacking it.
func (s *Frames) CheckpointAt(folder string, generation Generation, end int64) (Checkpoint, error) {
	hash := xxhash.New()
	err := s.readFile(folder, generation, func(stored io.Reader) error {
		size, err := io.CopyBuffer(hash, io.LimitReader(stored, end), make([]byte, min(end+1, hashBuffer)))
		if err != nil {
			return &BrokenError{err}
		}
		if size != end {
			return ErrAltered
		}
		return nil
	})
	sum, sumErr := hash.MarshalBinary()
	return Checkpoint{end, sum}, errors.Join(err, sumErr)
}

// Compare returns ErrAltered unless the bytes before a checkpoint are those that were read.
func (s *Frames) Compare(folder string, generation Generation, read Checkpoint) error {
	found, err := s.CheckpointAt(folder, generation, read.End)
	if err != nil {
		return err
	}
	was, wasErr := read.hash()
	is, isErr := found.hash()
	if errors.Join(wasErr, isErr) != nil || was.Sum64() != is.Sum64() {
		return ErrAltered
	}
	return nil
}

// ReadFrom is Read for the frames after a checkpoint. It returns the next checkpoint.
func (s *Frames) ReadFrom(folder string, generation Generation, from Checkpoint, use func(io.Reader) error) (Checkpoint, error) {
	hash, err := from.hash()
	if err != nil || from.End > generation.Last().End {
		return from, ErrAltered
	}
	var omitted [][]byte
	if from.End == 0 {
		if omitted, err = s.omitted(folder, generation); err != nil {
			return from, err
		}
	}
	generation.start = from.End
	err = s.readFile(folder, generation, func(stored io.Reader) error {
		return unpack(generation, io.TeeReader(stored, hash), omitted, use)
	})
	// If use stopped early, the sum fits no later comparison.
	sum, sumErr := hash.MarshalBinary()
	return Checkpoint{generation.Last().End, sum}, errors.Join(err, sumErr)
}

// Text passes the text of a frame that has been closed to use. A nil frame has none.
func (s *Staged) Text(use func(io.Reader) error) error {
	if s == nil {
		return use(strings.NewReader(""))
	}
	return decompress(io.NewSectionReader(s.file, 0, s.size), use)
}

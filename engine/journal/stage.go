package journal

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"io/fs"
	"os"

	"github.com/klauspost/compress/zstd"

	"cce/engine/redact"
)

// windowSize reaches back over the copies that a request keeps of its own text,
// in little memory.
const windowSize = 1 << 20

// idleEncoders keeps those of a sync's workers. A sync.Pool would drop them whenever the workers wait.
var idleEncoders = make(chan *zstd.Encoder, 4)

// takeEncoder returns an encoder, which releaseEncoder takes back.
func takeEncoder() *zstd.Encoder {
	select {
	case encoder := <-idleEncoders:
		return encoder
	default:
		// The options are constant and valid, so there is no error.
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
			zstd.WithWindowSize(windowSize), zstd.WithZeroFrames(true), zstd.WithLowerEncoderMem(true))
		return encoder
	}
}

func releaseEncoder(encoder *zstd.Encoder) {
	encoder.Reset(nil)
	select {
	case idleEncoders <- encoder:
	default:
	}
}

// Staged is a frame that is being compressed into a scratch file, before any lock
// is taken. It must end in Commit or Discard.
type Staged struct {
	journal *Journal
	name    string
	file    *os.File
	buffer  *bufio.Writer
	encoder *zstd.Encoder
	sum     hash.Hash
	size    int64
	// redactor is the journal's when the frame was started.
	redactor *redact.Redactor
}

// Stage starts a frame. It needs no lock.
func (j *Journal) Stage() (*Staged, error) {
	redactor, err := j.Redactor()
	if err != nil {
		return nil, err
	}
	name, file, err := j.disk.createScratch()
	if err != nil {
		return nil, err
	}
	s := &Staged{journal: j, name: name, file: file, sum: sha256.New(), encoder: takeEncoder(), redactor: redactor}
	s.buffer = bufio.NewWriterSize(io.MultiWriter(file, s.sum), 32<<10)
	s.encoder.Reset(s.buffer)
	return s, nil
}

// Write compresses p into the frame.
func (s *Staged) Write(p []byte) (int, error) { return s.encoder.Write(p) }

// Close ends the frame.
func (s *Staged) Close() error {
	defer s.release()
	return s.endFrame()
}

func (s *Staged) endFrame() error {
	err := errors.Join(s.encoder.Close(), s.buffer.Flush())
	if err == nil {
		s.size, err = s.file.Seek(0, io.SeekCurrent)
	}
	return err
}

func (s *Staged) addLabel(record Record) error {
	label, err := labelOf(record)
	if err == nil {
		_, err = io.MultiWriter(s.file, s.sum).Write(label)
	}
	s.size += int64(len(label))
	return err
}

func (s *Staged) release() {
	if s.encoder != nil {
		releaseEncoder(s.encoder)
		s.encoder, s.buffer = nil, nil
	}
}

// Discard removes the scratch file, if Commit has not taken it.
func (s *Staged) Discard() error {
	if s == nil {
		return nil
	}
	s.release()
	var failures []error
	for _, err := range []error{s.file.Close(), s.journal.root.Remove(s.name)} {
		if !errors.Is(err, os.ErrClosed) && !errors.Is(err, fs.ErrNotExist) {
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

func (s *Staged) digest() string { return hex.EncodeToString(s.sum.Sum(nil)) }

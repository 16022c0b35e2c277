package pack

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"io"
	"path"
	"sync"

	"filippo.io/age"
	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/zstd"
)

const (
	blockSize = 512
	// The trailer is a frame that zstd skips. It holds the offset and the size of the contents.
	trailerMagic = 0x184D2A5D
	trailerSize  = 24
)

var encoder = sync.OnceValue(func() *zstd.Encoder {
	// The options are constant and valid, so there is no error.
	made, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))
	return made
})

// Compress returns a text as a zstd frame.
func Compress(text []byte) []byte { return encoder().EncodeAll(text, nil) }

// PieceID returns the id of a text of a session, and its length. No two sessions share a piece, so each can be forgotten alone.
func PieceID(session string, text io.Reader) (id string, length int64, err error) {
	sum := sha256.New()
	sum.Write([]byte(session + "\x00"))
	length, err = io.Copy(sum, text)
	return hex.EncodeToString(sum.Sum(nil)[:hashBytes]), length, err
}

// Writer writes a pack.
type Writer struct {
	// Contents may be added to until Close.
	Contents  Contents
	encrypted io.WriteCloser
	sum       *countingHash
	size      int64
	// plain is what the tar archive has next, up to the next piece.
	plain bytes.Buffer
}

// NewWriter starts a pack that any of keys opens.
func NewWriter(to io.Writer, keys Keys) (*Writer, error) {
	_, recipients, err := keys.parse()
	if err != nil {
		return nil, err
	}
	w := &Writer{sum: &countingHash{Hash: sha256.New()}, Contents: Contents{Format: Format, After: map[string]string{}}}
	w.encrypted, err = age.Encrypt(io.MultiWriter(to, w.sum), recipients...)
	return w, err
}

// Size returns about how many bytes have been written.
func (w *Writer) Size() int64 { return w.size }

func (w *Writer) write(frames io.Reader) (int64, error) {
	size, err := io.Copy(w.encrypted, frames)
	w.size += size
	return size, err
}

func (w *Writer) flush() error {
	defer w.plain.Reset()
	_, err := w.write(bytes.NewReader(Compress(w.plain.Bytes())))
	return err
}

func (w *Writer) header(name string, length int64) error {
	return tar.NewWriter(&w.plain).WriteHeader(&tar.Header{Name: name, Size: length, Mode: 0o600})
}

func (w *Writer) pad(length int64) { w.plain.Write(make([]byte, -length&(blockSize-1))) }

// AddFile adds a small file, which only a person reads.
func (w *Writer) AddFile(name, text string) error {
	err := w.header(name, int64(len(text)))
	w.plain.WriteString(text)
	w.pad(int64(len(text)))
	return err
}

// AddPiece adds a piece, given the zstd frames that hold its text.
func (w *Writer) AddPiece(piece Piece, frames io.Reader) (err error) {
	piece.Offset, piece.Size, err = w.add(path.Join(piece.Dir, piece.ID), piece.Length, frames)
	w.Contents.Pieces = append(w.Contents.Pieces, piece)
	return err
}

func (w *Writer) add(name string, length int64, frames io.Reader) (offset, size int64, err error) {
	if err := w.header(name, length); err != nil {
		return 0, 0, err
	}
	if err := w.flush(); err != nil {
		return 0, 0, err
	}
	offset = w.size
	size, err = w.write(frames)
	w.pad(length)
	return offset, size, err
}

// Close ends the pack, and returns its name for a number, and its size.
func (w *Writer) Close(number int) (name string, stored int64, err error) {
	text, err := json.Marshal(w.Contents, Encoding)
	if err != nil {
		return "", 0, err
	}
	offset, size, err := w.add("contents.json", int64(len(text)), bytes.NewReader(Compress(text)))
	if err != nil {
		return "", 0, err
	}
	w.plain.Write(make([]byte, 2*blockSize))
	if err := w.flush(); err != nil {
		return "", 0, err
	}
	if err := binary.Write(w.encrypted, binary.LittleEndian, trailer{trailerMagic, trailerSize - 8, offset, size}); err != nil {
		return "", 0, err
	}
	err = w.encrypted.Close()
	return nameOf(number, w.sum.Sum(nil)), w.sum.size, err
}

type trailer struct {
	Magic, Length uint32
	Offset, Size  int64
}

type countingHash struct {
	hash.Hash
	size int64
}

func (h *countingHash) Write(p []byte) (int, error) {
	h.size += int64(len(p))
	return h.Hash.Write(p)
}

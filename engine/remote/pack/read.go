package pack

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"filippo.io/age"
	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/zstd"
)

// Why an object cannot be read.
var (
	ErrDamaged = errors.New("it is damaged, or has not arrived whole yet")
	ErrLocked  = errors.New("it is locked with a key that this machine does not have")
	ErrNewer   = errors.New("it is from a later release: upgrade CCE on this machine")
)

// maxContents bounds contents.json, in bytes. A pack is ended long before.
const maxContents = 256 << 20

// Reader reads a pack. It is safe for concurrent use.
type Reader struct {
	Contents Contents
	stored   *io.SectionReader
	keys     []age.Identity
}

// Open checks a pack against the hash in its name, and reads its contents.
func Open(name string, stored *io.SectionReader, keys Keys) (*Reader, error) {
	sum := sha256.New()
	if _, err := io.Copy(sum, io.NewSectionReader(stored, 0, stored.Size())); err != nil {
		return nil, err
	}
	if nameOf(NumberOf(name), sum.Sum(nil)) != name {
		return nil, ErrDamaged
	}
	identities, _, err := keys.parse()
	if err != nil {
		return nil, err
	}
	r := &Reader{stored: stored, keys: identities}
	err = r.readContents()
	if _, locked := errors.AsType[*age.NoIdentityMatchError](err); locked {
		return nil, ErrLocked
	}
	switch {
	case r.Contents.Format > Format:
		return nil, ErrNewer
	case err != nil:
		return nil, fmt.Errorf("%w (%w)", ErrDamaged, err)
	}
	return r, nil
}

func (r *Reader) readContents() error {
	text, err := r.Decrypt()
	if err != nil {
		return err
	}
	var end trailer
	if err := binary.Read(io.NewSectionReader(text.plain, text.size-trailerSize, trailerSize), binary.LittleEndian, &end); err != nil {
		return err
	}
	return text.Read(Piece{Offset: end.Offset, Size: end.Size, Length: maxContents}, func(contents io.Reader) error {
		return json.UnmarshalRead(contents, &r.Contents, Encoding)
	})
}

// Text is a decrypted pack. It keeps a buffer, so it is for one piece of work.
type Text struct {
	plain io.ReaderAt
	size  int64
}

// Decrypt gives access to the pack's pieces.
func (r *Reader) Decrypt() (text Text, err error) {
	text.plain, text.size, err = age.DecryptReaderAt(r.stored, r.stored.Size(), r.keys...)
	return text, err
}

// Frames returns a piece as it is compressed.
func (t Text) Frames(piece Piece) io.Reader {
	return io.NewSectionReader(t.plain, piece.Offset, piece.Size)
}

var decoders = sync.Pool{New: func() any {
	// The options are constant and valid, so there is no error.
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	return decoder
}}

// Read passes a piece's text to use.
func (t Text) Read(piece Piece, use func(io.Reader) error) (err error) {
	decoder := decoders.Get().(*zstd.Decoder)
	defer func() {
		err = errors.Join(err, decoder.Reset(nil))
		decoders.Put(decoder)
	}()
	if err := decoder.Reset(t.Frames(piece)); err != nil {
		return err
	}
	return use(io.LimitReader(decoder, piece.Length))
}

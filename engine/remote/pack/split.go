package pack

import (
	"errors"
	"io"

	"github.com/restic/chunker"
)

// A text is cut where its content says, so that a file which is written anew shares most pieces with what it was. These
// are part of the format: with others, every such file would be sent whole once more.
const (
	polynomial  = chunker.Pol(0x3DA3358B4DC173)
	minPiece    = 4 << 10
	averageBits = 12
	maxPiece    = 16 << 10
)

// Split passes the pieces of a text to use, which must not keep them.
func Split(text io.Reader, use func(piece []byte) error) error {
	cutter := chunker.New(text, polynomial, chunker.WithBoundaries(minPiece, maxPiece), chunker.WithAverageBits(averageBits))
	for buffer := make([]byte, maxPiece); ; {
		piece, err := cutter.Next(buffer)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = use(piece.Data)
		}
		if err != nil {
			return err
		}
	}
}

package journal

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"sync"

	"github.com/klauspost/compress/zstd"

	"cce/engine/journal/internal/overlap"
	"cce/engine/textfile"
)

var decoders = sync.Pool{New: func() any {
	// The options are constant and valid, so there is no error.
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	return decoder
}}

// Read passes the committed bytes of a generation to use, decompressed.
func (s *Frames) Read(folder string, generation Generation, use func(io.Reader) error) error {
	omitted, err := s.omitted(folder, generation)
	if err != nil {
		return err
	}
	return s.readFile(folder, generation, func(stored io.Reader) error {
		return unpack(generation, stored, omitted, func(text io.Reader) error {
			if generation.cut {
				text = &wholeLines{text: textfile.NewLines(text)}
			}
			return use(text)
		})
	})
}

// The most that a source can give, in bytes and in lines.
const (
	maxUnpacked = 4 << 30
	maxLines    = 100_000_000
)

// ErrOversize reports sound frames that hold more than any source could have given.
var ErrOversize = errors.New("the archived copy unpacks to more than its source had, or than the limit of 4 GiB or 100,000,000 lines")

// unpack is decompress, up to what the generation's source can account for. It fills in what a thin one has omitted.
func unpack(generation Generation, stored io.Reader, omitted [][]byte, use func(io.Reader) error) error {
	size := generation.Last().To
	if size > maxUnpacked {
		return ErrOversize
	}
	// Redacting and decoding can make a source longer.
	limit := min(4*size+1<<20, maxUnpacked)
	return decompress(stored, func(text io.Reader) error {
		if omitted != nil {
			text = overlap.Fill(text, generation.Frames[0].Thin.Omits, omitted)
		}
		return use(&oversizeGuard{text: text, left: limit})
	})
}

type oversizeGuard struct {
	text  io.Reader
	left  int64
	lines int
}

func (g *oversizeGuard) Read(p []byte) (int, error) {
	n, err := g.text.Read(p)
	g.left, g.lines = g.left-int64(n), g.lines+bytes.Count(p[:n], []byte("\n"))
	if g.left < 0 || g.lines > maxLines {
		return 0, ErrOversize
	}
	return n, err
}

// wholeLines ends a text with its last whole line before any failure.
type wholeLines struct {
	text *textfile.Lines
	line []byte
}

func (w *wholeLines) Read(p []byte) (n int, err error) {
	if len(w.line) == 0 {
		if w.line, err = w.text.Next(); err != nil || w.line[len(w.line)-1] != '\n' {
			w.line = nil
			return 0, io.EOF
		}
	}
	n = copy(p, w.line)
	w.line = w.line[n:]
	return n, nil
}

// ReadStored passes a generation's text to use in zstd frames: those that are stored, but for a thin one.
func (s *Frames) ReadStored(folder string, generation Generation, use func(io.Reader) error) error {
	if generation.IsThin() {
		return s.readRepacked(folder, generation, use)
	}
	return s.readFile(folder, generation, use)
}

// readFile passes a generation's committed bytes to use.
func (s *Frames) readFile(folder string, generation Generation, use func(io.Reader) error) error {
	file, err := s.root.Open(path.Join(archiveDir, folder, generation.File))
	if err != nil {
		return &BrokenError{err}
	}
	// A file that ends between two frames would read as a whole one.
	info, err := file.Stat()
	if end := generation.Last().End; err == nil && info.Size() < end {
		err = fmt.Errorf("it has %d of its %d bytes", info.Size(), end)
	}
	if err != nil {
		return errors.Join(&BrokenError{err}, file.Close())
	}
	return errors.Join(use(io.NewSectionReader(file, generation.start, generation.Last().End-generation.start)), file.Close())
}

func decompress(stored io.Reader, use func(io.Reader) error) (err error) {
	decoder := decoders.Get().(*zstd.Decoder)
	defer func() {
		err = errors.Join(err, decoder.Reset(nil))
		decoders.Put(decoder)
	}()
	if err := decoder.Reset(stored); err != nil {
		return &BrokenError{err}
	}
	return use(brokenIfFailing{decoder})
}

// BrokenError means that a generation's stored bytes cannot be read back.
type BrokenError struct{ Err error }

func (e *BrokenError) Error() string {
	if errors.Is(e.Err, fs.ErrNotExist) {
		return "the archived copy is missing"
	}
	return fmt.Sprintf("the archived copy is damaged: %v", e.Err)
}

type brokenIfFailing struct{ io.Reader }

func (r brokenIfFailing) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = &BrokenError{err}
	}
	return n, err
}

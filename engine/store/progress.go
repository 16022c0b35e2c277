package store

import (
	"bufio"
	"errors"
	"io"

	"github.com/cespare/xxhash/v2"

	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/source"
	"cce/engine/textfile"
)

// progress is how far a log has been parsed, and what is needed to go on from there.
type progress struct {
	options source.Options
	// upTo is where its generation was read to, and ahead the text after that which was read before it was stored.
	upTo  journal.Checkpoint
	ahead textSum
	// compared means that the bytes before upTo were found the same for the frame that is on its way to the archive.
	compared bool
	// parsed is false until reading is set.
	parsed  bool
	reading chat.Reading
	// rest is nil unless the reading can be continued.
	rest source.Continuation
	// size counts the text that has been parsed, and unsaved that of it which no checkpoint covers.
	size, unsaved int64
}

// retried runs read, and again from the start if it could not go on.
func (p *progress) retried(read func() error) Parsed {
	for {
		goesOn := p.parsed || p.rest != nil
		err := read()
		if err == nil {
			return Parsed{Reading: p.reading}
		}
		*p = progress{options: p.options}
		if !goesOn {
			return Parsed{Err: BrokenFirst(err)}
		}
	}
}

var errCannotGoOn = errors.New("the reading cannot be continued")

// goOn parses what is new in the text that follows upTo: that which is stored, and then that which is not.
func (p *progress) goOn(stored, unstored io.Reader) (err error) {
	skipped, ahead, all := newSumming(), newSumming(), &counting{Reader: stored}
	text := bufio.NewReader(io.MultiReader(all, io.TeeReader(unstored, ahead)))
	if _, err := io.CopyN(skipped, text, p.ahead.size); err != nil || (p.ahead.size > 0 && skipped.sum() != p.ahead) {
		return errCannotGoOn
	}
	_, err = text.Peek(1)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
	case !p.parsed && p.rest == nil:
		// A source with a byte order mark gains no frame, so only the start needs decoding.
		p.reading, p.rest, err = source.Follow(textfile.Decode(text), p.options)
	case err != nil && p.parsed:
		err = nil
	case p.rest == nil || !p.rest.CanGoOn():
		err = errCannotGoOn
	default:
		p.reading, err = p.rest.Read(text)
	}
	gained := all.size + ahead.size - p.ahead.size
	p.parsed, p.ahead, p.size, p.unsaved = true, ahead.sum(), p.size+gained, p.unsaved+gained
	return err
}

// textSum identifies a text.
type textSum struct {
	size int64
	hash uint64
}

// summing works out the sum of what is written to it.
type summing struct {
	size int64
	hash *xxhash.Digest
}

func newSumming() *summing { return &summing{hash: xxhash.New()} }

func (s *summing) Write(p []byte) (int, error) {
	s.size += int64(len(p))
	return s.hash.Write(p)
}

func (s *summing) sum() textSum { return textSum{s.size, s.hash.Sum64()} }

type counting struct {
	io.Reader
	size int64
}

func (c *counting) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.size += int64(n)
	return n, err
}

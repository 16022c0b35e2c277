package remote

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"cce/engine/journal"
	"cce/engine/remote/pack"
)

// texts puts together the frames of one session from their pieces.
type texts struct {
	round      *round
	comparison *comparison
	// local holds, once it is needed, the pieces of the files that are stored here. It spares fetching old packs again.
	local map[string][]byte
	// pack is the one that was read last, and text its content.
	pack *openPack
	text pack.Text
}

// read passes a frame's text to use.
func (t *texts) read(ctx context.Context, frame *item, use func(io.Reader) error) error {
	if len(frame.Pieces) == 1 {
		return t.readPiece(ctx, frame.Pieces[0], use)
	}
	from, to := io.Pipe()
	written := make(chan struct{})
	go func() {
		defer close(written)
		to.CloseWithError(t.write(ctx, frame, to))
	}()
	err := errors.Join(use(from), from.Close())
	<-written
	return err
}

func (t *texts) write(ctx context.Context, frame *item, to io.Writer) error {
	for _, id := range frame.Pieces {
		err := t.readPiece(ctx, id, func(piece io.Reader) error {
			_, err := io.Copy(to, piece)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *texts) readPiece(ctx context.Context, id string, use func(io.Reader) error) error {
	holders := t.round.index.pieces[id]
	if !slices.ContainsFunc(holders, t.round.downloads.has) {
		if piece, found := t.stored()[id]; found {
			return use(bytes.NewReader(piece))
		}
	}
	opened, err := t.round.downloads.first(ctx, holders)
	if err == nil && opened != t.pack {
		t.pack = opened
		t.text, err = opened.Decrypt()
	}
	if err != nil {
		return err
	}
	return t.text.Read(opened.pieces[id], use)
}

// stored returns the pieces of the newest generation of each file that is sent in pieces.
func (t *texts) stored() map[string][]byte {
	if t.local != nil {
		return t.local
	}
	t.local = map[string][]byte{}
	c, done := t.comparison, map[journal.SourceID]bool{}
	for _, generation := range slices.Backward(c.sound) {
		source := c.archive.SourceOf(generation.Origin)
		if done[source] || !isSplit(generation.Last()) {
			continue
		}
		done[source] = true
		// What cannot be read here is fetched.
		_ = t.round.Journal.Frames.Read(c.archive.Folder, generation, func(text io.Reader) error {
			return pack.Split(text, func(piece []byte) error {
				id, _, err := pack.PieceID(c.session, bytes.NewReader(piece))
				t.local[id] = bytes.Clone(piece)
				return err
			})
		})
	}
	return t.local
}

// all returns a frame's text.
func (t *texts) all(ctx context.Context, frame *item) (text []byte, err error) {
	err = t.read(ctx, frame, func(from io.Reader) (err error) {
		text, err = io.ReadAll(from)
		return err
	})
	return text, err
}

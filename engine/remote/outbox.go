package remote

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/go-json-experiment/json"

	"cce/engine/chat"
	"cce/engine/remote/pack"
)

const (
	// A pack is ended after the session that brings it to packBytes or packItems, and within a session at largestPack.
	packBytes   = 8 << 20
	packItems   = 20_000
	largestPack = 64 << 20
)

// outbox gathers items into packs, and sends those.
type outbox struct {
	round  *round
	file   *os.File
	buffer *bufio.Writer
	writer *pack.Writer
	// pieces holds the ids of those in the pack that is being written.
	pieces map[string]bool
	// handled holds the ids of its items that are not to be taken back.
	handled []string
}

// open returns the pack that is being written, and starts one if there is none.
func (o *outbox) open() (_ *pack.Writer, err error) {
	if o.writer != nil {
		return o.writer, nil
	}
	if o.file == nil {
		o.file, err = o.round.scratch("sending.tmp")
	}
	if err != nil {
		return nil, err
	}
	o.buffer = bufio.NewWriterSize(io.NewOffsetWriter(o.file, 0), 256<<10)
	o.writer, err = pack.NewWriter(o.buffer, o.round.settings.Keys)
	return o.writer, err
}

// add adds an item that this machine has made.
func add[T any](o *outbox, it pack.Item, body T) error {
	writer, err := o.open()
	if err != nil {
		return err
	}
	it.Body, err = json.Marshal(body, pack.Encoding)
	writer.Contents.Items = append(writer.Contents.Items, it)
	if !inArchive(it.Kind) && it.Kind != pack.Mark {
		o.handled = append(o.handled, it.ID())
	}
	return err
}

// addPiece adds a piece, unless this pack has it.
func (o *outbox) addPiece(piece pack.Piece, frames io.Reader) error {
	writer, err := o.open()
	if err != nil || o.pieces[piece.ID] {
		return err
	}
	o.pieces[piece.ID] = true
	return writer.AddPiece(piece, frames)
}

// addText adds a text as one piece of a session and a folder, unless the remote has it, and returns its id.
func (o *outbox) addText(piece pack.Piece, text []byte) (_ string, err error) {
	piece.ID, piece.Length, err = pack.PieceID(piece.Session, bytes.NewReader(text))
	if err == nil && o.lacks(piece.ID) {
		err = o.addPiece(piece, bytes.NewReader(pack.Compress(text)))
	}
	return piece.ID, err
}

// addSplit is addText for each of the pieces that a text is cut into.
func (o *outbox) addSplit(piece pack.Piece, text io.Reader) (ids []string, err error) {
	err = pack.Split(text, func(part []byte) error {
		id, err := o.addText(piece, part)
		ids = append(ids, id)
		return err
	})
	return ids, err
}

// lacks reports whether a piece is neither in the remote nor on its way.
func (o *outbox) lacks(id string) bool { return !o.pieces[id] && o.round.index.pieces[id] == nil }

// full reports whether the pack has reached a size.
func (o *outbox) full(size int64) bool {
	return o.writer != nil && (o.writer.Size() >= size || len(o.writer.Contents.Items) >= packItems)
}

// flush sends the pack that is being written, if there is one, and brings the index up to date.
func (o *outbox) flush(ctx context.Context) error {
	err := o.send(ctx)
	if o.round.report.Sent > 0 {
		o.round.index = newIndex(o.round.ledger)
	}
	return err
}

// flushWith is flush for a pack that replaces others, and that is sent even if it is empty.
func (o *outbox) flushWith(ctx context.Context, replaced []*knownPack) error {
	if err := o.replace(replaced); err != nil {
		return err
	}
	return o.flush(ctx)
}

// replace makes the pack stand for others, with what those said of yet others.
func (o *outbox) replace(replaced []*knownPack) error {
	writer, err := o.open()
	if err != nil {
		return err
	}
	for _, p := range replaced {
		writer.Contents.Replaces = append(append(writer.Contents.Replaces, p.Name), p.Contents.Replaces...)
		maps.Copy(writer.Contents.After, p.Contents.After)
	}
	return nil
}

// own returns the last pack that this machine is known to have sent, or nil.
func (o *outbox) own() (last *knownPack) {
	for _, p := range o.round.ledger.packs {
		if p.Contents.Machine == o.round.Journal.ID() && (last == nil || p.Name > last.Name) {
			last = p
		}
	}
	return last
}

func (o *outbox) lastSent() chat.Time {
	if last := o.own(); last != nil && last.sound() && last.Contents.Sent <= o.round.Home.Now() {
		return last.Contents.Sent
	}
	return 0
}

// send sends the pack that is being written, if there is one.
func (o *outbox) send(ctx context.Context) error {
	r, writer := o.round, o.writer
	if writer == nil {
		return nil
	}
	if err := (marks{r}).introduce(ctx); err != nil {
		return err
	}
	contents := &writer.Contents
	contents.Machine = r.Journal.ID()
	if last := o.own(); last != nil {
		contents.After[last.Name] = contents.Machine
	}
	contents.Sent, contents.Replaces = r.Home.Now(), slices.Compact(slices.Sorted(slices.Values(contents.Replaces)))
	for _, name := range contents.Replaces {
		delete(contents.After, name)
	}
	name, size, err := writer.Close(r.ledger.top() + 1)
	if err == nil {
		err = o.buffer.Flush()
	}
	if err == nil {
		err = r.store.Put(ctx, pack.Dir+"/"+name, io.NewSectionReader(o.file, 0, size))
	}
	if err != nil {
		return err
	}
	sent := &knownPack{Name: name, Size: size, Contents: contents.Outline(), Read: contents.Sent}
	r.ledger.put(sent)
	for _, piece := range contents.Pieces {
		r.index.pieces[piece.ID] = append(r.index.pieces[piece.ID], sent)
	}
	for _, id := range o.handled {
		r.notes.Handled[id] = ""
	}
	o.writer, o.pieces, o.handled = nil, map[string]bool{}, nil
	r.report.Sent, r.report.SentBytes = r.report.Sent+1, r.report.SentBytes+size
	return nil
}

package catalog

import (
	"bytes"
	"context"
	"database/sql"
	"iter"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
)

// The body of a long turn is stored in pieces, each made as it is written, since the encoder and SQLite would
// hold it four times over. Its own row of bodies is then empty, and the pieces have the rows from firstPiece down.
const (
	longTurn  = 8 << 20
	pieceSize = 1 << 20
	maxPieces = 1 << 16
	// minLifted is the size of the shortest string that waits in the turn until its piece is made.
	minLifted = 1 << 10
)

func firstPiece(row int64) int64 { return -row*maxPieces - 1 }

func isLong(turn chat.Turn) bool {
	size := len(turn.Prompt) + len(turn.Error)
	for _, attachment := range turn.Attachments {
		size += len(attachment.Text)
	}
	for part := range turn.AllParts() {
		size += len(part.Title) + len(part.Text) + len(part.Input) + len(part.Output) + len(part.Command)
		for _, change := range part.Changes {
			size += len(change.Old) + len(change.New)
		}
	}
	return size >= longTurn
}

// longBody is a turn's JSON with its long strings lifted out.
type longBody struct {
	json   []byte
	lifted []liftedString
}

// liftedString goes in the place of the one byte at an offset of the JSON.
type liftedString struct {
	at   int64
	text string
}

func longBodyOf(turn *chat.Turn) (_ *longBody, err error) {
	body := &longBody{}
	body.json, err = json.Marshal(turn, encoding, json.WithMarshalers(json.MarshalToFunc(func(enc *jsontext.Encoder, text string) error {
		if len(text) < minLifted {
			return enc.WriteToken(jsontext.String(text))
		}
		err := enc.WriteToken(jsontext.String("?"))
		body.lifted = append(body.lifted, liftedString{enc.OutputOffset() - int64(len(`?"`)), text})
		return err
	})))
	return body, err
}

// pieces yields the turn's JSON. A piece is valid until the next.
func (b *longBody) pieces() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var piece, quoted []byte
		var done int64
		for _, next := range b.lifted {
			piece, done = append(piece, b.json[done:next.at]...), next.at+1
			for text := next.text; text != ""; {
				size := min(len(text), pieceSize)
				for back := 1; back < utf8.UTFMax && size < len(text) && !utf8.RuneStart(text[size]); back++ {
					size--
				}
				quoted, _ = jsontext.AppendQuote(quoted[:0], text[:size]) // the only error is invalid UTF-8, which is replaced
				if piece, text = append(piece, quoted[1:len(quoted)-1]...), text[size:]; len(piece) >= pieceSize {
					if !yield(piece) {
						return
					}
					piece = piece[:0]
				}
			}
		}
		yield(append(piece, b.json[done:]...))
	}
}

func (b *longBody) digest() (sum int64) {
	for piece := range b.pieces() {
		sum = sum*31 + digest(piece)
	}
	return sum
}

func (t *Tx) putPieces(row int64, body *longBody) {
	scratch := bodyScratches.Get().(*bodyScratch)
	defer bodyScratches.Put(scratch)
	at := firstPiece(row)
	for piece := range body.pieces() {
		scratch.text.Reset()
		scratch.text.Write(piece)
		t.exec(`INSERT INTO bodies VALUES (?, ?)`, at, scratch.compressed())
		at--
	}
}

func (t *Tx) removePieces(row int64) {
	t.exec(`DELETE FROM bodies WHERE row <= ? AND row > ?`, firstPiece(row), firstPiece(row+1))
}

// longTurnAt reads the pieces of a row. It reports false if the turn has just been changed or removed, so that there are none.
func (r Sessions) longTurnAt(ctx context.Context, row int64) (turn chat.Turn, found bool, err error) {
	var pieces [][]byte
	err = Each(ctx, r.c.db(), func(result *sql.Rows) error {
		var stored sql.RawBytes
		if err := result.Scan(&stored); err != nil {
			return err
		}
		piece, err := unpackBody(stored)
		pieces = append(pieces, piece)
		return err
	}, `SELECT turn FROM bodies WHERE row <= ? AND row > ? ORDER BY row DESC`, firstPiece(row), firstPiece(row+1))
	if err != nil || pieces == nil {
		return turn, false, err
	}
	turn, err = turnOf(bytes.Join(pieces, nil))
	return turn, true, err
}

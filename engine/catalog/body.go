package catalog

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/zstd"

	"cce/engine/chat"
)

// The options below are constant and valid, so there is no error.
var (
	bodyEncoder = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest),
			zstd.WithWindowSize(1<<20), zstd.WithEncoderConcurrency(1))
		return encoder
	})
	bodyDecoder = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil)
		return decoder
	})
)

// bodyScratch is where a turn is encoded. Left to itself, zstd gives each body
// as much room as its text had, which a batch would hold on to.
type bodyScratch struct {
	text   bytes.Buffer
	packed []byte
}

var bodyScratches = sync.Pool{New: func() any { return new(bodyScratch) }}

// compressed returns the text as a body.
func (s *bodyScratch) compressed() []byte {
	s.packed = bodyEncoder().EncodeAll(s.text.Bytes(), s.packed[:0])
	return bytes.Clone(s.packed)
}

func decodeBody(body []byte) (turn chat.Turn, err error) {
	text, err := bodyDecoder().DecodeAll(body, nil)
	if err == nil {
		err = json.Unmarshal(text, &turn, encoding)
	}
	if err != nil {
		return turn, fmt.Errorf("%w: %w", errBadValue, err)
	}
	turn.Answer = chat.AnswerOf(turn.Parts)
	return turn, nil
}

// Turns returns the turns that summaries stand for, with their marks. A turn
// that has just been removed is left out.
func (r Sessions) Turns(ctx context.Context, summaries []chat.TurnSummary) ([]chat.Turn, error) {
	rows := make([]int64, len(summaries))
	for i, summary := range summaries {
		rows[i] = summary.Row
	}
	bodies := make(map[int64]chat.Turn, len(rows))
	if err := r.EachTurn(ctx, rows, func(row int64, turn chat.Turn) { bodies[row] = turn }); err != nil {
		return nil, err
	}
	turns := make([]chat.Turn, 0, len(summaries))
	for _, summary := range summaries {
		if turn, ok := bodies[summary.Row]; ok {
			turn.Tags, turn.Bookmarked, turn.Note = summary.TagNames(), summary.Bookmarked(), summary.Note
			turn.Trace.Response = summary.Response
			turns = append(turns, turn)
		}
	}
	return turns, nil
}

// EachTurn calls visit with the turn of each of rows, without its marks.
func (r Sessions) EachTurn(ctx context.Context, rows []int64, visit func(int64, chat.Turn)) error {
	return r.c.checked("read", Each(ctx, r.c.db(), func(result *sql.Rows) error {
		var row int64
		var body sql.RawBytes
		if err := result.Scan(&row, &body); err != nil {
			return err
		}
		turn, err := decodeBody(body)
		if err == nil {
			visit(row, turn)
		}
		return err
	}, `SELECT row, turn FROM json_each(?) CROSS JOIN bodies ON row = value`, asJSON{rows}))
}

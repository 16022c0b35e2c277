package catalog

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/s2"

	"cce/engine/chat"
)

// bodyScratch is where a turn is encoded. Left to itself, S2 gives each body
// as much room as its text had, which a batch would hold on to.
type bodyScratch struct {
	text   bytes.Buffer
	packed []byte
}

var bodyScratches = sync.Pool{New: func() any { return new(bodyScratch) }}

// encode makes a turn the text, unless it is long, and returns its digest.
func (s *bodyScratch) encode(turn *chat.Turn) (long *longBody, sum int64, err error) {
	if s.text.Reset(); !isLong(*turn) {
		err = json.MarshalWrite(&s.text, turn, encoding)
		return nil, digest(s.text.Bytes()), err
	}
	if long, err = longBodyOf(turn); err != nil {
		return nil, 0, err
	}
	return long, long.digest(), nil
}

const hashSize = 8

// compressed returns the text as a body: a hash, and the text in S2, which packs three times as fast as zstd.
func (s *bodyScratch) compressed() []byte {
	if s.text.Len() == 0 {
		return []byte{}
	}
	s.packed = s2.Encode(s.packed[:cap(s.packed)], s.text.Bytes())
	return append(binary.LittleEndian.AppendUint64(make([]byte, 0, hashSize+len(s.packed)), xxhash.Sum64(s.packed)), s.packed...)
}

func unpackBody(body []byte) ([]byte, error) {
	if len(body) < hashSize || binary.LittleEndian.Uint64(body) != xxhash.Sum64(body[hashSize:]) {
		return nil, errBadValue
	}
	text, err := s2.Decode(nil, body[hashSize:])
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errBadValue, err)
	}
	return text, nil
}

func decodeBody(body []byte) (chat.Turn, error) {
	text, err := unpackBody(body)
	if err != nil {
		return chat.Turn{}, err
	}
	return turnOf(text)
}

func turnOf(text []byte) (turn chat.Turn, err error) {
	if err := json.Unmarshal(text, &turn, encoding); err != nil {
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
	for {
		at, err := r.eachUntilLong(ctx, rows, visit)
		if !errors.Is(err, errLong) {
			return r.c.checked("read", err)
		}
		turn, found, err := r.longTurnAt(ctx, rows[at])
		if err != nil {
			return r.c.checked("read", err)
		} else if found {
			visit(rows[at], turn)
		}
		rows = rows[at+1:]
	}
}

var errLong = errors.New("the turn is stored in pieces")

// eachUntilLong is EachTurn up to a turn that is stored in pieces, whose place in rows it returns with errLong.
func (r Sessions) eachUntilLong(ctx context.Context, rows []int64, visit func(int64, chat.Turn)) (at int, err error) {
	err = Each(ctx, r.c.db(), func(result *sql.Rows) error {
		var row int64
		var body sql.RawBytes
		if err := result.Scan(&at, &row, &body); err != nil {
			return err
		} else if len(body) == 0 {
			return errLong
		}
		turn, err := decodeBody(body)
		if err == nil {
			visit(row, turn)
		}
		return err
	}, `SELECT key, row, turn FROM json_each(?) CROSS JOIN bodies ON row = value`, asJSON{rows})
	return at, err
}

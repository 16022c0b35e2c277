package catalog

import (
	"context"
	"fmt"
	"slices"

	"cce/engine/chat"
	"cce/engine/outcome"
)

// Prepared is a session made ready for Tx.PutFamily, so that the transaction
// spends no time on encoding.
type Prepared struct {
	session chat.Session
	changed []preparedTurn
	// removed holds the rows of turns that the session no longer has.
	removed []int64
}

type preparedTurn struct {
	chat.TurnSummary
	digest int64
	seen   chat.Time
	// body is empty if the turn is long.
	body  []byte
	long  *longBody
	texts [chat.FieldCount]string
	// touches says what the turn did with each file.
	touches  map[string]fileUse
	editKeys []int64
	outcome  chat.Outcome
}

type storedTurn struct {
	row, digest int64
	id          string
}

// Prepare encodes the turns of session that differ from what is stored. No other
// writer of sessions may run until the result has been put.
func (r Sessions) Prepare(ctx context.Context, session chat.Session) (*Prepared, error) {
	rows, err := list(ctx, r.c, func(s *storedTurn) []any { return []any{&s.row, &s.digest, &s.id} },
		`SELECT row, digest, id FROM turns WHERE session = ?`, session.ID)
	if err != nil {
		return nil, err
	}
	stored := make(map[string]storedTurn, len(rows))
	for _, row := range rows {
		stored[row.id] = row
	}
	return prepare(session, session.AllTurns(), stored)
}

// prepare compares some turns of a session with the rows that stand for them, and for the turns that it no longer has.
func prepare(session chat.Session, turns []chat.Turn, stored map[string]storedTurn) (*Prepared, error) {
	prepared := &Prepared{session: session}
	prepared.session.Turns, prepared.session.Superseded = nil, nil
	scratch := bodyScratches.Get().(*bodyScratch)
	defer bodyScratches.Put(scratch)
	for _, turn := range turns {
		body := turn
		body.Answer = ""
		long, sum, err := scratch.encode(&body)
		if err != nil {
			return nil, fmt.Errorf("encode turn %s: %w", turn.ID, err)
		}
		// The response id is not in the body, and may be saved after the rest.
		before, sum := stored[turn.ID], sum^digest([]byte(turn.Trace.Response))
		delete(stored, turn.ID)
		if before.digest != sum {
			prepared.changed = append(prepared.changed, preparedTurn{
				TurnSummary: summarise(before.row, turn), digest: sum, seen: turn.Trace.Seen, outcome: outcome.Of(turn),
				body: scratch.compressed(), long: long, texts: turn.Texts(false), touches: touchesOf(turn), editKeys: editKeysOf(turn),
			})
		}
	}
	for _, gone := range stored {
		prepared.removed = append(prepared.removed, gone.row)
	}
	return prepared, nil
}

func summarise(row int64, turn chat.Turn) chat.TurnSummary {
	return chat.TurnSummary{
		Row: row, ID: turn.ID, Aliases: turn.Aliases, Version: turn.Version(), Number: turn.Number, Follows: turn.Follows,
		Superseded: turn.Superseded, Time: turn.Time, Headline: turn.Headline(), Model: turn.Model, Usage: turn.Usage,
		Response: turn.Trace.Response, Type: turn.Type(), AnswerBytes: len(turn.Answer), Tags: turn.WrittenTags(),
		Replayed: turn.Trace.Replayed, Billing: turn.Billing,
		Deleted: slices.Contains(turn.Labels, chat.LabelDeleted), Branch: turn.Branch,
	}
}

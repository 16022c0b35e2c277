package catalog

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"unique"

	"cce/engine/chat"
)

// turnColumns are those that scanTurn reads.
const turnColumns = `turns.row, id, version, superseded, deleted, replayed, number, follows, time, headline, model, response,
	type, answer_bytes, input_tokens, output_tokens, cached_tokens, cache_writes, credits, dollars, at_least, failed, billing,
	branch, aliases, turns.tags, seen`

// scanTurn reads turnColumns, and the columns after them into more.
func scanTurn(rows *sql.Rows, t *chat.TurnSummary, more ...any) error {
	err := rows.Scan(append([]any{
		&t.Row, &t.ID, &t.Version, &t.Superseded, &t.Deleted, &t.Replayed, &t.Number, &t.Follows,
		(*int64)(&t.Time), &t.Headline, &t.Model, &t.Response, &t.Type, &t.AnswerBytes,
		&t.Usage.InputTokens, &t.Usage.OutputTokens, &t.Usage.CachedTokens, &t.Usage.CacheWriteTokens,
		&t.Usage.Credits, &t.Usage.Dollars, &t.Usage.AtLeast, &t.Failed, asJSON{&t.Billing},
		&t.Branch, asJSON{&t.Aliases}, asJSON{&t.Tags}, (*int64)(&t.Seen),
	}, more...)...)
	// A few types and models recur in every turn, and are counted by search and usage.
	t.Type, t.Model, t.Branch = unique.Make(t.Type).Value(), unique.Make(t.Model).Value(), unique.Make(t.Branch).Value()
	return err
}

func compareTurns(a, b *chat.TurnSummary) int {
	switch {
	case a.Superseded && b.Superseded:
		return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Number, b.Number), cmp.Compare(a.ID, b.ID))
	case a.Superseded:
		return 1
	case b.Superseded:
		return -1
	}
	return cmp.Compare(a.Number, b.Number)
}

// turnRow is a turn as it is stored, without its marks, windows and original. It is never changed.
type turnRow struct {
	chat.TurnSummary
	digest int64
	// marked holds the title, tags and notes of its doc.
	marked [3]string
}

// turnRows is a session's turns in order, at one state of the catalog.
type turnRows struct {
	state State
	rows  []*turnRow
}

// activeRows returns the turns of an active session, of which it reads only those that have changed. It reports false for any other.
func (c *Catalog) activeRows(ctx context.Context, q querier, id string) (rows []*turnRow, known bool, err error) {
	before := c.active.rows.Get(id)
	if before == nil {
		return nil, false, nil
	}
	state, err := stateOf(ctx, q)
	if err != nil {
		return nil, false, err
	}
	// A transaction stores its state when it ends, and may not get that far.
	_, writing := q.(statementCache)
	if before.state == state && !writing {
		return before.rows, true, nil
	}
	if before.state.Epoch == state.Epoch && before.state.Seq <= state.Seq {
		rows, err = before.updated(ctx, q, id)
	} else {
		rows, err = readRows(ctx, q, `turns CROSS JOIN docs USING (row) WHERE session = ?`, id)
	}
	if err != nil {
		return nil, false, err
	}
	inOrder := func(a, b *turnRow) int { return compareTurns(&a.TurnSummary, &b.TurnSummary) }
	if !slices.IsSortedFunc(rows, inOrder) {
		slices.SortFunc(rows, inOrder)
	}
	if !writing {
		c.active.rows.Put(id, &turnRows{state, rows}, 1)
	}
	return rows, true, nil
}

// updated goes by the docs, which note every change to a turn and whose rows are never used again.
func (t *turnRows) updated(ctx context.Context, q querier, id string) ([]*turnRow, error) {
	changed, err := readRows(ctx, q, `docs CROSS JOIN turns USING (row) WHERE seq > ? AND session = ?`, t.state.Seq, id)
	if err != nil {
		return nil, err
	}
	outdated, err := collect(ctx, q, itself[int64], `SELECT row FROM docs WHERE seq > ? AND gone`, t.state.Seq)
	for _, row := range changed {
		outdated = append(outdated, row.Row)
	}
	slices.Sort(outdated)
	rows := make([]*turnRow, 0, len(t.rows)+len(changed))
	for _, row := range t.rows {
		if _, found := slices.BinarySearch(outdated, row.Row); !found {
			rows = append(rows, row)
		}
	}
	return append(rows, changed...), err
}

func readRows(ctx context.Context, q querier, from string, args ...any) (found []*turnRow, err error) {
	err = Each(ctx, q, func(rows *sql.Rows) error {
		row := &turnRow{}
		found = append(found, row)
		return scanTurn(rows, &row.TurnSummary, &row.digest, &row.marked[0], &row.marked[1], &row.marked[2])
	}, `SELECT `+turnColumns+`, digest, title, docs.tags, notes FROM `+from, args...)
	return found, err
}

package catalog

import "context"

// Change names a doc at one of its changes.
type Change struct{ Row, Seq int64 }

// TurnChanges returns the turns that have changed after seq, the newest turn first.
func (r Docs) TurnChanges(ctx context.Context, seq int64) ([]Change, error) {
	return list(ctx, r.c, func(c *Change) []any { return []any{&c.Row, &c.Seq} },
		`SELECT row, seq FROM docs CROSS JOIN turns USING (row) WHERE seq > ? ORDER BY iif(time > 0, time, seen) DESC, row DESC`, seq)
}

// Removed returns the rows of the docs that were removed after seq.
func (r Docs) Removed(ctx context.Context, seq int64) ([]int64, error) {
	return list(ctx, r.c, itself[int64], `SELECT row FROM docs WHERE seq > ? AND gone`, seq)
}

// CountTurns counts the docs of turns.
func (r Docs) CountTurns(ctx context.Context) (count int, err error) {
	err = r.c.db().QueryRowContext(ctx, `SELECT count(*) FROM turns`).Scan(&count)
	return count, r.c.checked("read", err)
}

// CountChanged counts the docs that have changed after seq, up to a limit.
func (r Docs) CountChanged(ctx context.Context, seq int64, limit int) (count int, err error) {
	err = r.c.db().QueryRowContext(ctx, `SELECT count(*) FROM (SELECT 1 FROM docs WHERE seq > ? LIMIT ?)`, seq, limit).Scan(&count)
	return count, r.c.checked("read", err)
}

package catalog

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"cce/engine/chat"
)

// Earlier is the catalog of a journal of format 1. It may have the last copy of what was damaged before the upgrade.
type Earlier struct{ db *sql.DB }

// OpenEarlier opens the one in a folder, to read.
func OpenEarlier(dir string) (Earlier, error) {
	db, err := sql.Open("sqlite", New(dir).fileURL("mode=ro"))
	return Earlier{db}, err
}

// Close releases it.
func (e Earlier) Close() error { return e.db.Close() }

// Contents returns its marks, and its sessions without their turns.
func (e Earlier) Contents(ctx context.Context) ([]chat.Mark, []chat.Session, error) {
	marks, marksErr := collect(ctx, e.db, func(m *chat.Mark) []any { return []any{asJSON{m}} }, `SELECT mark FROM marks ORDER BY at, id`)
	sessions, err := collect(ctx, e.db, func(s *chat.Session) []any { return []any{asJSON{s}} }, `SELECT stored FROM sessions`)
	return marks, sessions, errors.Join(marksErr, err)
}

// AddTurns gives a session its turns.
func (e Earlier) AddTurns(ctx context.Context, session *chat.Session) error {
	bodies, err := collect(ctx, e.db, itself[[]byte], `SELECT turn FROM turns JOIN bodies USING (row) WHERE session = ?`, session.ID)
	for _, body := range bodies {
		turn, decodeErr := decodeBody(body)
		err = errors.Join(err, decodeErr)
		if turn.Superseded {
			session.Superseded = append(session.Superseded, turn)
		} else {
			session.Turns = append(session.Turns, turn)
		}
	}
	slices.SortFunc(session.Turns, func(a, b chat.Turn) int { return a.Number - b.Number })
	return err
}

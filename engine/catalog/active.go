package catalog

import (
	"context"
	"slices"

	"cce/engine/chat"
	"cce/engine/recent"
)

// activeSessions is what is remembered of the sessions that are being worked in, by id, so that one more turn
// reads and encodes none of the others. Any process may have changed the catalog since, so each use checks it.
type activeSessions struct {
	rows     *recent.Cache[*turnRows]
	prepared *recent.Cache[[2]digestedTurns]
	// alone holds a state in which the session shared no turn with another.
	alone *recent.Cache[State]
}

// maxActive is how many sessions are remembered.
const maxActive = 8

func newActiveSessions() activeSessions {
	return activeSessions{recent.New[*turnRows](maxActive), recent.New[[2]digestedTurns](maxActive), recent.New[State](maxActive)}
}

func (a activeSessions) clear() {
	a.rows.Clear()
	a.prepared.Clear()
	a.alone.Clear()
}

// DropActive lets go of what is remembered of the active sessions.
func (c *Catalog) DropActive() { c.active.clear() }

// digestedTurns is a list of turns, with the digest that each was stored under.
type digestedTurns struct {
	turns   []chat.Turn
	digests []int64
}

// PrepareActive is Prepare for a session that is likely to change again soon. Its turns must never be changed afterwards.
func (r Sessions) PrepareActive(ctx context.Context, session chat.Session) (*Prepared, error) {
	if r.c.active.rows.Get(session.ID) == nil {
		r.c.active.rows.Put(session.ID, &turnRows{}, 1)
	}
	var rows []*turnRow
	var known bool
	err := r.c.snapshot(ctx, func(q querier) (err error) {
		rows, known, err = r.c.activeRows(ctx, q, session.ID)
		return err
	})
	if err != nil {
		return nil, err
	}
	if !known {
		return r.Prepare(ctx, session)
	}
	standing := slices.IndexFunc(rows, func(row *turnRow) bool { return row.Superseded })
	if standing < 0 {
		standing = len(rows)
	}

	// A turn is settled if it is as it was last time, and the row at its place still has what was stored then.
	before, now := r.c.active.prepared.Get(session.ID), [2]digestedTurns{{turns: session.Turns}, {turns: session.Superseded}}
	stored := map[string]storedTurn{}
	var unsettled []chat.Turn
	var unknown []*int64
	for list, rows := range [][]*turnRow{rows[:standing], rows[standing:]} {
		last, next := before[list], &now[list]
		next.digests = make([]int64, len(next.turns))
		for i := range max(len(rows), len(next.turns)) {
			if i < min(len(rows), len(next.turns), len(last.turns)) &&
				rows[i].ID == next.turns[i].ID && rows[i].digest == last.digests[i] && last.turns[i].Equal(&next.turns[i]) {
				next.digests[i] = last.digests[i]
				continue
			}
			if i < len(rows) {
				stored[rows[i].ID] = storedTurn{row: rows[i].Row, digest: rows[i].digest, id: rows[i].ID}
			}
			if i < len(next.turns) {
				unsettled, unknown = append(unsettled, next.turns[i]), append(unknown, &next.digests[i])
			}
		}
	}
	for i := range unsettled {
		*unknown[i] = stored[unsettled[i].ID].digest
	}
	prepared, err := prepare(session, unsettled, stored)
	if err != nil {
		return nil, err
	}
	changed := make(map[string]int64, len(prepared.changed))
	for i := range prepared.changed {
		changed[prepared.changed[i].ID] = prepared.changed[i].digest
	}
	for i := range unsettled {
		if sum, ok := changed[unsettled[i].ID]; ok {
			*unknown[i] = sum
		}
	}
	r.c.active.prepared.Put(session.ID, now, 1)
	return prepared, nil
}

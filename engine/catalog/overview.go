package catalog

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"cce/engine/chat"
)

// Overview is every session and window without their text, at one state of the
// catalog. Lists, counts and filters are worked out from it. It is never changed.
type Overview struct {
	State State
	// Sessions and Windows are sorted newest first.
	Sessions []*chat.SessionSummary
	Windows  []Window

	byID  map[string]*chat.SessionSummary
	byRow []Place
}

// Place is a turn and its session.
type Place struct {
	Session *chat.SessionSummary
	Turn    *chat.TurnSummary
}

// Session returns the session with an id, or nil.
func (o *Overview) Session(id string) *chat.SessionSummary { return o.byID[id] }

// At returns the turn of a row; its fields are nil if the row is no turn's.
func (o *Overview) At(row int64) Place {
	if row < 0 || row >= int64(len(o.byRow)) {
		return Place{}
	}
	return o.byRow[row]
}

// Overview returns the present overview. It reads only the sessions that have
// changed since the last call.
func (c *Catalog) Overview(ctx context.Context) (*Overview, error) {
	c.overviewing.Lock()
	defer c.overviewing.Unlock()
	// What is read here serves later callers too, so one that gives up does not stop it.
	ctx = context.WithoutCancel(ctx)
	err := c.snapshot(ctx, func(q querier) error {
		state, err := stateOf(ctx, q)
		if err != nil || (c.overview != nil && c.overview.State == state) {
			return err
		}
		before := c.overview
		if before == nil || before.State.Epoch != state.Epoch {
			before = &Overview{State: State{Seq: -1}}
		}
		changed, err := c.loadSummaries(ctx, q, `seq > ?`, before.State.Seq)
		if err = errors.Join(err, c.nameMachines(ctx, q, changed)); err != nil {
			return err
		}
		next, err := before.updated(ctx, q, state, changed)
		if err == nil {
			c.overview = next
		}
		return err
	})
	return c.overview, err
}

func (o *Overview) updated(ctx context.Context, q querier, state State, changed map[string]*chat.SessionSummary) (_ *Overview, err error) {
	next := &Overview{State: state, byID: make(map[string]*chat.SessionSummary, len(o.byID)+len(changed))}
	maps.Copy(next.byID, o.byID)
	maps.Copy(next.byID, changed)
	if err := next.dropRemoved(ctx, q); err != nil {
		return nil, err
	}
	next.Sessions = slices.SortedFunc(maps.Values(next.byID), func(a, b *chat.SessionSummary) int {
		return cmp.Or(cmp.Compare(b.Updated, a.Updated), cmp.Compare(a.ID, b.ID))
	})
	next.byRow = make([]Place, len(o.byRow))
	for _, session := range next.Sessions {
		for i := range session.Turns {
			row := int(session.Turns[i].Row)
			next.byRow = append(next.byRow, make([]Place, max(0, row+1-len(next.byRow)))...)
			next.byRow[row] = Place{session, &session.Turns[i]}
		}
	}
	next.Windows, err = loadWindows(ctx, q, `true`)
	return next, err
}

func (o *Overview) dropRemoved(ctx context.Context, q querier) error {
	var count int
	if err := q.QueryRowContext(ctx, `SELECT count(*) FROM sessions`).Scan(&count); err != nil || count == len(o.byID) {
		return err
	}
	ids, err := collect(ctx, q, itself[string], `SELECT id FROM sessions`)
	kept := make(map[string]*chat.SessionSummary, len(ids))
	for _, id := range ids {
		if session := o.byID[id]; session != nil {
			kept[id] = session
		}
	}
	o.byID = kept
	return err
}

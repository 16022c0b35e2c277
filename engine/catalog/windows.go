package catalog

import (
	"cmp"
	"context"
	"math"

	"cce/engine/chat"
)

// Window is a window as last read from the journal.
type Window struct {
	chat.Window
	// Row identifies it in the index.
	Row int64
	// Revision is that of its files.
	Revision string
	// Errors counts the errors in its manifest.
	Errors int
	// Stale counts the changes that may not have reached its members and files.
	Stale int
}

func loadWindows(ctx context.Context, q querier, condition string) ([]Window, error) {
	return collect(ctx, q, func(w *Window) []any { return []any{&w.Row, &w.Revision, &w.Errors, &w.Stale, asJSON{&w.Window}} },
		`SELECT row, revision, errors, stale, stored FROM windows WHERE `+condition+` ORDER BY started DESC, id DESC`)
}

// All returns the windows, newest first.
func (r Windows) All(ctx context.Context) ([]Window, error) {
	windows, err := loadWindows(ctx, r.c.db(), `true`)
	return windows, r.c.checked("read", err)
}

// Stale returns the windows that a change may bear on, newest first.
func (r Windows) Stale(ctx context.Context) ([]Window, error) {
	windows, err := loadWindows(ctx, r.c.db(), `stale > 0`)
	return windows, r.c.checked("read", err)
}

// PutWindow stores a window, adding w.Stale to the count that it has.
func (t *Tx) PutWindow(w Window) {
	rows := column[int64](t, `SELECT row FROM windows WHERE id = ?`, w.ID)
	if len(rows) == 0 {
		rows = append(rows, t.exec(`INSERT INTO docs (seq) VALUES (?)`, t.nextSeq()))
	}
	t.exec(`REPLACE INTO windows VALUES (?1, ?2, ?3, ?4, ?5, ?6, max(0, ?7 + ifnull((SELECT stale FROM windows WHERE id = ?1), 0)), ?8)`,
		w.ID, rows[0], w.Started, w.Closed, w.Revision, w.Errors, w.Stale, asJSON{w.Window})
	t.putDoc(rows[0], w.Name, "", w.Note)
}

// OutdateWindowsAround marks the windows that may take a turn which one gives up, or yield one to it.
func (t *Tx) OutdateWindowsAround(id string) {
	t.exec(`UPDATE windows SET stale = stale + 1 WHERE closed = 0 OR EXISTS (
		SELECT 1 FROM members JOIN turns USING (row) WHERE window = ? AND time BETWEEN started AND closed)`, id)
}

// RemoveWindow removes a window and its members, which other windows may then take.
func (t *Tx) RemoveWindow(id string) {
	t.OutdateWindowsAround(id)
	t.SetMembers(id, nil)
	for _, row := range column[int64](t, `DELETE FROM windows WHERE id = ? RETURNING row`, id) {
		t.removeDoc(row)
	}
}

// Member is a turn of a window.
type Member struct {
	Session string
	Row     int64
}

func memberFields(m *Member) []any { return []any{&m.Session, &m.Row} }

// SetMembers replaces a window's turns.
func (t *Tx) SetMembers(window string, members []Member) {
	stored, err := collect(t.ctx, t.tx, memberFields, `SELECT session, row FROM members WHERE window = ?`, window)
	t.fail(err)
	removed := make(map[Member]bool, len(stored))
	for _, member := range stored {
		removed[member] = true
	}
	change := func(statement string, member Member) {
		t.exec(statement, member.Session, member.Row, window)
		t.exec(`UPDATE sessions SET seq = ? WHERE id = ?`, t.nextSeq(), member.Session)
	}
	for _, member := range members {
		if !removed[member] {
			change(`INSERT OR IGNORE INTO members VALUES (?, ?, ?)`, member)
		}
	}
	for _, member := range members {
		delete(removed, member)
	}
	for member := range removed {
		change(`DELETE FROM members WHERE (session, row, window) = (?, ?, ?)`, member)
	}
}

func (t *Tx) outdateWindowsOf(session string) {
	t.exec(`UPDATE windows SET stale = stale + 1 WHERE id IN (SELECT window FROM members WHERE session = ?)`, session)
}

// outdateWindowsAt marks the windows that hold, or may come to hold, some turns of a session.
func (t *Tx) outdateWindowsAt(session string, rows []int64) {
	t.exec(`WITH changed AS MATERIALIZED (SELECT value AS row, time FROM json_each(?2) LEFT JOIN turns ON row = value)
		UPDATE windows SET stale = stale + 1 WHERE closed = 0
		OR id IN (SELECT window FROM changed CROSS JOIN members ON (session, members.row) = (?1, changed.row))
		OR EXISTS (SELECT 1 FROM changed WHERE time BETWEEN started AND closed)`, session, asJSON{rows})
}

// OutdateWindowsAfter marks the windows that started after one closed, since they
// went by the turns that it had before its close was finished.
func (t *Tx) OutdateWindowsAfter(closed chat.Window) {
	t.exec(`UPDATE windows SET stale = stale + 1 WHERE started > ?`, closed.Closed)
}

// The conditions on a turn, for a window with the workspace ?1, the start ?2, the end ?3 and the keys ?4.
const (
	// inScope leaves out copies, which were not said when or where they lie.
	// It lets in every session that a mark has placed, for Window.CoversSession to judge.
	inScope = `NOT EXISTS (SELECT 1 FROM copies WHERE copies.row = turns.row)
		AND (?1 = '` + chat.AllKey + `'
			OR EXISTS (SELECT 1 FROM places WHERE (session, kind) = (turns.session, 'workspace')
				AND place IN (SELECT value FROM json_each(?4)))
			OR turns.session IN (SELECT names.session FROM marks JOIN names ON name = marks.session
				WHERE kind IN ('` + string(chat.BindMark) + `', '` + string(chat.FolderMark) + `')))`
	// otherHolders selects the closed windows before or after it that have the turn.
	otherHolders = `SELECT 1 FROM members JOIN windows ON windows.id = window
		WHERE (members.session, members.row) = (turns.session, turns.row) AND closed != 0 AND (closed < ?2 OR started > ?3)`
)

func bounds(w chat.Window) []any {
	return []any{w.Workspace.Key, w.Started, cmp.Or(w.Closed, math.MaxInt64), asJSON{w.Keys()}}
}

// TurnsInSpan returns the turns that a window may take by their time. One that was
// made afterwards is only a view of its span, so it neither yields a turn nor withholds one.
func (r Windows) TurnsInSpan(ctx context.Context, w chat.Window) ([]Member, error) {
	query := `SELECT session, row FROM turns WHERE time BETWEEN ?2 AND ?3 AND ` + inScope
	if w.Reason != chat.MadeAfterwards {
		query += ` AND NOT EXISTS (` + otherHolders + ` AND stored ->> 'close_reason' IS NOT '` + chat.MadeAfterwards + `')`
	}
	return list(ctx, r.c, memberFields, query, bounds(w)...)
}

// Sighting is a turn, and when it was first seen.
type Sighting struct {
	Member
	Seen chat.Time
}

// TurnsSeenSince returns the turns that a window may take for having been first seen after a time.
func (r Windows) TurnsSeenSince(ctx context.Context, w chat.Window, since chat.Time) ([]Sighting, error) {
	return list(ctx, r.c, func(s *Sighting) []any { return []any{&s.Session, &s.Row, (*int64)(&s.Seen)} },
		`SELECT session, row, seen FROM turns WHERE seen > ?5 AND `+inScope+` AND NOT EXISTS (`+otherHolders+`)`,
		append(bounds(w), since)...)
}

// MemberCounts returns how many sessions a window has, and how many turns of their conversations.
func (r Windows) MemberCounts(ctx context.Context, window string) (sessions, turns int, err error) {
	err = r.c.db().QueryRowContext(ctx, `SELECT count(DISTINCT turns.session), count(*) FILTER (WHERE NOT superseded)
		FROM members JOIN turns USING (row) WHERE window = ?`, window).Scan(&sessions, &turns)
	return sessions, turns, r.c.checked("read", err)
}

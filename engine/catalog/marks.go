package catalog

import (
	"context"
	"reflect"
	"slices"

	"cce/engine/chat"
)

func markFields(m *chat.Mark) []any { return []any{asJSON{m}} }

func marksOfKind(ctx context.Context, q querier, kind chat.MarkKind) ([]chat.Mark, error) {
	return collect(ctx, q, markFields, `SELECT mark FROM marks WHERE kind = ? ORDER BY at, id`, string(kind))
}

// OfKind returns the marks of one kind, in order.
func (r Marks) OfKind(ctx context.Context, kind chat.MarkKind) ([]chat.Mark, error) {
	marks, err := marksOfKind(ctx, r.c.db(), kind)
	return marks, r.c.checked("read", err)
}

// LastTime returns the time of the latest mark.
func (r Marks) LastTime(ctx context.Context) (at chat.Time, err error) {
	err = r.c.db().QueryRowContext(ctx, `SELECT ifnull(max(at), 0) FROM marks`).Scan(&at)
	return at, r.c.checked("read", err)
}

// SetMarks makes marks the whole set, as of a revision of the marks files.
func (t *Tx) SetMarks(revision string, marks []chat.Mark) {
	all, err := collect(t.ctx, t.tx, markFields, `SELECT mark FROM marks`)
	t.fail(err)
	stored := make(map[string]chat.Mark, len(all))
	for _, mark := range all {
		stored[mark.ID] = mark
	}
	var added, removed []chat.Mark
	for _, mark := range marks {
		// A repair may give a mark back its text.
		if reflect.DeepEqual(stored[mark.ID], mark) {
			delete(stored, mark.ID)
		} else {
			added = append(added, mark)
		}
	}
	for id := range stored {
		gone, err := collect(t.ctx, t.tx, markFields, `DELETE FROM marks WHERE id = ? RETURNING mark`, id)
		t.fail(err)
		removed = append(removed, gone...)
	}
	t.AddMarks(revision, added)
	t.refreshMarked(removed)
}

// AddMarks adds marks, which brings the catalog to a revision of the marks files.
func (t *Tx) AddMarks(revision string, marks []chat.Mark) {
	t.state.Marks = revision
	for _, mark := range marks {
		t.exec(`INSERT OR IGNORE INTO marks VALUES (?, ?, ?, ?, ?)`, mark.ID, mark.At, string(mark.Kind), mark.Session, asJSON{mark})
	}
	t.refreshMarked(marks)
}

// refreshMarked brings up to date the sessions that marks bear on.
func (t *Tx) refreshMarked(marks []chat.Mark) {
	if len(marks) == 0 {
		return
	}
	var names []string
	renamed := false
	for _, mark := range marks {
		names, renamed = append(names, mark.Session), renamed || mark.Kind == chat.TagRenameMark
	}
	seq := t.nextSeq()
	t.exec(`UPDATE sessions SET seq = ? WHERE id IN (SELECT session FROM json_each(?) CROSS JOIN names ON name = value)`,
		seq, asJSON{names})
	if renamed {
		t.exec(`UPDATE sessions SET seq = ? WHERE id IN (SELECT session FROM turns JOIN docs USING (row) WHERE docs.tags != '')`, seq)
	}
	t.exec(`UPDATE windows SET stale = stale + 1
		WHERE id IN (SELECT window FROM sessions JOIN members ON session = sessions.id WHERE seq = ?)`, seq)
	// These change which sessions a project has, and so which turns its windows take.
	moves := []chat.MarkKind{chat.ProjectMark, chat.RepositoryMark, chat.BindMark, chat.FolderMark}
	if slices.ContainsFunc(marks, func(mark chat.Mark) bool { return slices.Contains(moves, mark.Kind) }) {
		t.exec(`UPDATE windows SET stale = stale + 1 WHERE closed = 0 OR EXISTS (
			SELECT 1 FROM sessions JOIN turns ON session = sessions.id WHERE sessions.seq = ? AND time BETWEEN started AND closed)`, seq)
	}
	t.refreshDocs(`seq = ?`, seq)
	// A project's or a machine's name is in its sessions' summaries, but in no doc.
	if slices.ContainsFunc(marks, func(mark chat.Mark) bool { return mark.Kind == chat.ProjectMark || mark.Kind == chat.MachineMark }) {
		t.exec(`UPDATE sessions SET seq = ?`, seq)
	}
}

package catalog

import (
	"maps"
	"slices"

	"cce/engine/chat"
)

// PutFamily stores the sessions that some archive folders merge into, in place
// of those that they gave before. Revisions has a zero for a folder that is gone.
// It returns the ids of the sessions that changed.
func (t *Tx) PutFamily(revisions map[string]int64, sessions []*Prepared) (changed []string) {
	folders := slices.Sorted(maps.Keys(revisions))
	owners := map[string]string{}
	for _, p := range sessions {
		for _, source := range p.session.Sources {
			owners[source.Archive] = p.session.ID
		}
	}
	const query = `SELECT DISTINCT session FROM json_each(?) CROSS JOIN archives ON folder = value WHERE session != ''`
	for _, id := range column[string](t, query, asJSON{folders}) {
		if !slices.ContainsFunc(sessions, func(p *Prepared) bool { return p.session.ID == id }) {
			removeSession(t, id)
		}
	}
	for _, folder := range folders {
		if revisions[folder] > 0 {
			t.exec(`REPLACE INTO archives VALUES (?, ?, ?)`, folder, revisions[folder], owners[folder])
		} else {
			t.exec(`DELETE FROM archives WHERE folder = ?`, folder)
			t.exec(`DELETE FROM links WHERE folder = ?`, folder)
			t.exec(`DELETE FROM files WHERE archive = ?`, folder) // the next sync looks at them afresh
			t.nextSeq()
		}
	}
	for _, p := range sessions {
		if putSession(t, p) {
			changed = append(changed, p.session.ID)
		}
	}
	return changed
}

func putSession(t *Tx, p *Prepared) (changed bool) {
	s := p.session
	// The time and the cost change with every turn, and bear on no earlier window.
	const lasting = `json_remove(stored, '$.updated', '$.usage') = json_remove(?2, '$.updated', '$.usage')`
	likeness := column[int](t, `SELECT (stored = ?2) + (`+lasting+`) FROM sessions WHERE id = ?1`, s.ID, asJSON{s})
	same, edited := slices.Equal(likeness, []int{2}), len(likeness) == 0 || likeness[0] == 0
	if !same {
		t.exec(`REPLACE INTO sessions (id, seq, updated, workspace, named, stored) VALUES (?, 0, ?, ?, ?, ?)`,
			s.ID, s.Updated, s.Workspace.Key, s.Named, asJSON{s})
	}
	if edited {
		putPlaces(t, s)
		t.outdateWindowsOf(s.ID)
	}
	t.exec(`UPDATE sessions SET archive_only = `+hasNoFile+`, seq = ? WHERE id = ?`, t.nextSeq(), s.ID)
	if same && len(p.changed)+len(p.removed) == 0 {
		return false
	}
	t.changed = append(t.changed, s.ID)
	removeTurns(t, p.removed)
	rows := slices.Clone(p.removed)
	for _, turn := range p.changed {
		rows = append(rows, putTurn(t, s.ID, turn))
	}
	if edited {
		rows = append(rows, column[int64](t, `SELECT row FROM turns WHERE session = ?`, s.ID)...)
	}
	t.outdateWindowsAt(s.ID, rows)
	t.refreshDocs(`id = ?`, s.ID)
	return true
}

func putPlaces(t *Tx, s chat.Session) {
	t.exec(`DELETE FROM names WHERE session = ?`, s.ID)
	t.exec(`DELETE FROM places WHERE session = ?`, s.ID)
	for _, name := range append([]string{s.ID}, s.Aliases...) {
		t.exec(`REPLACE INTO names VALUES (?, ?)`, name, s.ID)
	}
	const putPlace = `INSERT OR IGNORE INTO places VALUES (?, ?, ?)`
	for _, workspace := range s.Workspaces {
		t.exec(putPlace, s.ID, "workspace", workspace.Key)
		t.exec(putPlace, s.ID, "workspace", workspace.FolderKey())
	}
	for _, source := range s.Sources {
		// An agent may leave a subagent's file behind when it deletes the chat.
		if !source.Empty && source.Child == s.Sources[0].Child {
			t.exec(putPlace, s.ID, "file", source.Path)
		}
	}
}

func putTurn(t *Tx, session string, turn preparedTurn) int64 {
	row := turn.Row
	if row == 0 {
		row = t.exec(`INSERT INTO docs (seq) VALUES (?)`, t.nextSeq())
	} else {
		t.exec(`UPDATE docs SET seq = ? WHERE row = ?`, t.nextSeq(), row)
		t.exec(`DELETE FROM outcomes WHERE row = ?`, row)
		t.exec(`DELETE FROM touches WHERE row = ?`, row)
		t.exec(`DELETE FROM edit_keys WHERE row = ?`, row)
		t.removePieces(row)
	}
	t.exec(`REPLACE INTO turns VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		row, session, turn.ID, turn.digest, turn.Version, turn.Superseded, turn.Deleted, turn.Replayed,
		turn.Number, turn.Follows, turn.Time, turn.seen,
		turn.Headline, turn.Model, turn.Response, turn.Type, turn.AnswerBytes,
		turn.Usage.InputTokens, turn.Usage.OutputTokens, turn.Usage.CachedTokens, turn.Usage.CacheWriteTokens,
		turn.Usage.Credits, turn.Usage.Dollars, turn.Usage.AtLeast, turn.outcome.Failed(), asJSON{turn.Billing},
		turn.Branch, asJSON{turn.Aliases}, asJSON{turn.Tags})
	t.exec(`REPLACE INTO bodies VALUES (?, ?)`, row, turn.body)
	if turn.long != nil {
		t.putPieces(row, turn.long)
	}
	if !turn.outcome.IsZero() {
		t.exec(`INSERT INTO outcomes VALUES (?, ?)`, row, asJSON{turn.outcome})
	}
	texts := []any{row}
	for _, text := range turn.texts[chat.FieldPrompt:] {
		texts = append(texts, text)
	}
	t.exec(`REPLACE INTO texts VALUES (?, ?, ?, ?, ?, ?, ?, ?)`, texts...)
	if len(turn.touches) > 0 {
		t.exec(`REPLACE INTO touches SELECT ?, key, value & ? > 0, value & ? > 0 FROM json_each(?)`,
			row, int(fileEdited), int(fileRead), asJSON{turn.touches})
	}
	if len(turn.editKeys) > 0 {
		t.exec(`INSERT INTO edit_keys SELECT value, ? FROM json_each(?)`, row, asJSON{turn.editKeys})
	}
	return row
}

func removeSession(t *Tx, id string) {
	t.nextSeq()
	t.changed = append(t.changed, id)
	t.outdateWindowsOf(id)
	removeTurns(t, column[int64](t, `SELECT row FROM turns WHERE session = ?`, id))
	t.exec(`DELETE FROM sessions WHERE id = ?`, id)
	for _, table := range []string{"names", "places", "members"} {
		t.exec(`DELETE FROM `+table+` WHERE session = ?`, id)
	}
}

func removeTurns(t *Tx, rows []int64) {
	for _, row := range rows {
		for _, table := range []string{"turns", "bodies", "outcomes", "texts", "touches", "edit_keys"} {
			t.exec(`DELETE FROM `+table+` WHERE row = ?`, row)
		}
		t.removePieces(row)
		t.removeDoc(row)
	}
}

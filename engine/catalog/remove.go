package catalog

// An archive leaves the catalog in three steps, so that no transaction is long. Its row goes last, as the sign that there is more to do.

// DetachArchives keeps archive folders from being merged with others, and gives each a row.
func (t *Tx) DetachArchives(folders []string) {
	t.exec(`INSERT OR IGNORE INTO archives SELECT value, ?, '' FROM json_each(?)`, UnsureRevision, asJSON{folders})
	t.exec(`DELETE FROM links WHERE folder IN (SELECT value FROM json_each(?))`, asJSON{folders})
}

// RemoveSessionsOf removes up to so many turns of the sessions that were merged from some archive folders,
// and each session with its last. It reports whether there were any.
func (t *Tx) RemoveSessionsOf(folders []string, maxTurns int) (found bool) {
	const query = `SELECT DISTINCT session FROM json_each(?) CROSS JOIN archives ON folder = value WHERE session != '' LIMIT ?`
	for _, id := range column[string](t, query, asJSON{folders}, maxTurns) {
		rows := column[int64](t, `SELECT row FROM turns WHERE session = ? ORDER BY superseded DESC, number DESC LIMIT ?`, id, maxTurns+1)
		if len(rows) > maxTurns {
			if !found {
				shorten(t, id, rows[:maxTurns])
			}
			return true
		}
		found, maxTurns = true, maxTurns-len(rows)
		removeSession(t, id)
		t.exec(`UPDATE archives SET session = '', revision = ? WHERE session = ?`, UnsureRevision, id)
	}
	return found
}

// shorten removes turns from the end of a session, which stays one that can be shown.
func shorten(t *Tx, id string, rows []int64) {
	if len(column[int](t, `SELECT 1 FROM copies WHERE session = ?1 OR source = ?1 LIMIT 1`, id)) > 0 {
		t.changed = append(t.changed, id)
	}
	removeTurns(t, rows)
	t.exec(`UPDATE sessions SET seq = ? WHERE id = ?`, t.nextSeq(), id)
}

// RemoveArchives removes what is left of archive folders whose sessions are gone. The next sync looks at their files afresh.
func (t *Tx) RemoveArchives(folders []string) {
	for _, rows := range []string{"archives WHERE folder", "links WHERE folder", "faults WHERE folder", "files WHERE archive"} {
		t.exec(`DELETE FROM `+rows+` IN (SELECT value FROM json_each(?))`, asJSON{folders})
	}
	t.nextSeq()
}

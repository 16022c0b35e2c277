package catalog

// An archive leaves the catalog in three steps, so that no transaction is long. Its row goes last, as the sign that there is more to do.

// DetachArchives keeps archive folders from being merged with others, and gives each a row.
func (t *Tx) DetachArchives(folders []string) {
	t.exec(`INSERT OR IGNORE INTO archives SELECT value, ?, '' FROM json_each(?)`, UnsureRevision, asJSON{folders})
	t.exec(`DELETE FROM links WHERE folder IN (SELECT value FROM json_each(?))`, asJSON{folders})
}

// RemoveSessionsOf removes sessions that were merged from some archive folders, until about so many turns are gone.
// It reports whether there were any.
func (t *Tx) RemoveSessionsOf(folders []string, maxTurns int) (found bool) {
	const query = `SELECT DISTINCT session FROM json_each(?) CROSS JOIN archives ON folder = value WHERE session != '' LIMIT ?`
	for _, id := range column[string](t, query, asJSON{folders}, maxTurns) {
		turns := max(1, len(column[int64](t, `SELECT row FROM turns WHERE session = ?`, id)))
		if maxTurns -= turns; found && maxTurns < 0 {
			break
		}
		found = true
		removeSession(t, id)
		t.exec(`UPDATE archives SET session = '', revision = ? WHERE session = ?`, UnsureRevision, id)
	}
	return found
}

// RemoveArchives removes what is left of archive folders whose sessions are gone. The next sync looks at their files afresh.
func (t *Tx) RemoveArchives(folders []string) {
	for _, rows := range []string{"archives WHERE folder", "links WHERE folder", "faults WHERE folder", "files WHERE archive"} {
		t.exec(`DELETE FROM `+rows+` IN (SELECT value FROM json_each(?))`, asJSON{folders})
	}
	t.nextSeq()
}

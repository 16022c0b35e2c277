package catalog

import (
	"maps"
	"slices"

	"cce/engine/chat"
)

// relativesQuery selects the sessions that may share a turn with those in ?1, or
// that did until now. One of ?1 is among them only if it has such a relative.
const relativesQuery = sharersOf + `turns WHERE session IN chosen` + sharersEnd

// newRelativesQuery is the same for the turns of any session that have changed after ?3.
const newRelativesQuery = sharersOf + `docs CROSS JOIN turns USING (row) WHERE seq > ?3` + sharersEnd

const sharersOf = `WITH
	chosen AS MATERIALIZED (SELECT value FROM json_each(?1)),
	own AS MATERIALIZED (SELECT response, time, id, number, headline, replayed FROM `

const sharersEnd = `),
	sharers (sessions) AS (
		SELECT json_group_array(session) FROM turns WHERE response != '' AND response IN (SELECT response FROM own)
			GROUP BY response HAVING min(session) != max(session)
		UNION SELECT json_group_array(session)
			FROM (SELECT DISTINCT time, id FROM own WHERE time != 0 OR length(id) >= ?2) CROSS JOIN turns USING (time, id)
			GROUP BY time, id HAVING min(session) != max(session)
		UNION SELECT json_group_array(session) FROM turns WHERE number = 1 AND headline IN (SELECT headline FROM own WHERE number = 1
			AND (replayed OR EXISTS (SELECT 1 FROM turns WHERE number = 1 AND headline = own.headline AND replayed = 1)))
			GROUP BY headline HAVING min(session) != max(session)
		UNION SELECT json_array(session, source) FROM copies WHERE session IN chosen OR source IN chosen)
	SELECT DISTINCT value FROM sharers, json_each(sessions)`

// relatives returns the sessions that are linked to any of ids by a turn, directly or through others.
func relatives(t *Tx, ids []string) []string {
	found, asked := map[string]bool{}, map[string]bool{}
	for len(ids) > 0 {
		for _, id := range ids {
			asked[id] = true
		}
		linked := column[string](t, relativesQuery, asJSON{ids}, chat.UniqueIDLength)
		for _, id := range linked {
			found[id] = true
		}
		ids = slices.DeleteFunc(linked, func(id string) bool { return asked[id] })
	}
	return slices.Sorted(maps.Keys(found))
}

// staysAlone reports whether a session that is known to have had no relative has none now. Only a turn that has changed could give it one.
func staysAlone(t *Tx, id string) bool {
	then := t.c.active.alone.Get(id)
	return then.Epoch == t.state.Epoch &&
		!slices.Contains(column[string](t, newRelativesQuery, asJSON{[]string{id}}, chat.UniqueIDLength, then.Seq), id)
}

// markCopies works out afresh which turns are copies, among the relatives of the
// sessions that have changed. So the order in which sessions arrive does not matter.
func markCopies(t *Tx) {
	ids := relatives(t, slices.DeleteFunc(slices.Clone(t.changed), func(id string) bool { return staysAlone(t, id) }))
	for _, id := range t.changed {
		if t.c.active.rows.Get(id) != nil && !slices.Contains(ids, id) {
			t.alone = append(t.alone, id)
		}
	}
	if len(ids) == 0 {
		return
	}
	sessions, err := t.c.loadSummaries(t.ctx, t.tx, `id IN (SELECT value FROM json_each(?))`, asJSON{ids})
	t.fail(err)
	originals := chat.FindCopies(slices.Collect(maps.Values(sessions)))
	for _, session := range sessions {
		var rows []int64
		for _, turn := range session.Turns {
			original := originals[turn.Row]
			if original == turn.Original {
				continue
			}
			rows = append(rows, turn.Row)
			t.exec(`DELETE FROM copies WHERE row = ?`, turn.Row)
			t.exec(`INSERT INTO copies SELECT ?, ?, row, session FROM turns WHERE row = ?`, turn.Row, session.ID, original)
		}
		if rows != nil {
			t.exec(`UPDATE sessions SET seq = ? WHERE id = ?`, t.nextSeq(), session.ID)
			t.outdateWindowsAt(session.ID, rows)
		}
	}
	// Those of removed turns were kept until here, as they lead to relatives.
	t.exec(`DELETE FROM copies WHERE session IN (SELECT value FROM json_each(?))
		AND NOT EXISTS (SELECT 1 FROM turns WHERE turns.row = copies.row)`, asJSON{ids})
}

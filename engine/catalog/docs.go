package catalog

import (
	"context"
	"database/sql"
	"errors"

	"cce/engine/chat"
)

const docColumns = `docs.row, seq, gone, title, tags, notes, ifnull(prompt, ''), ifnull(answer, ''), ifnull(edit, ''),
	ifnull(command, ''), ifnull(file, ''), ifnull(thinking, ''), ifnull(output, '')`

func scanDoc(rows *sql.Rows) (doc chat.Doc, err error) {
	fields := []any{&doc.Row, &doc.Seq, &doc.Gone}
	for i := range doc.Text {
		fields = append(fields, &doc.Text[i])
	}
	err = rows.Scan(fields...)
	return doc, err
}

var errEnough = errors.New("enough")

// Changed returns the docs changed after seq, oldest change first, until
// their text passes maxBytes.
func (r Docs) Changed(ctx context.Context, seq int64, maxBytes int) (docs []chat.Doc, err error) {
	err = Each(ctx, r.c.db(), func(rows *sql.Rows) error {
		doc, err := scanDoc(rows)
		docs = append(docs, doc)
		for _, text := range doc.Text {
			maxBytes -= len(text) + 1
		}
		if err == nil && maxBytes <= 0 {
			return errEnough
		}
		return err
	}, `SELECT `+docColumns+` FROM docs LEFT JOIN texts USING (row) WHERE seq > ? ORDER BY seq`, seq)
	if errors.Is(err, errEnough) {
		err = nil
	}
	return docs, r.c.checked("read", err)
}

// EachDoc calls visit with the doc of each of rows.
func (r Docs) EachDoc(ctx context.Context, rows []int64, visit func(chat.Doc)) error {
	return r.c.checked("read", Each(ctx, r.c.db(), func(result *sql.Rows) error {
		doc, err := scanDoc(result)
		if err == nil {
			visit(doc)
		}
		return err
	}, `SELECT `+docColumns+` FROM json_each(?) CROSS JOIN docs ON docs.row = value LEFT JOIN texts ON texts.row = docs.row`, asJSON{rows}))
}

// putDoc sets the fields of a doc that marks decide, if they differ.
func (t *Tx) putDoc(row int64, title, tags, notes string) {
	t.exec(`UPDATE docs SET seq = ?1, title = ?2, tags = ?3, notes = ?4 WHERE row = ?5 AND (title, tags, notes) != (?2, ?3, ?4)`,
		t.nextSeq(), title, tags, notes, row)
}

func (t *Tx) removeDoc(row int64) {
	t.exec(`REPLACE INTO docs (row, seq, gone) VALUES (?, ?, 1)`, row, t.nextSeq())
}

// refreshDocs applies the marks of the sessions that meet a condition to their docs.
func (t *Tx) refreshDocs(condition string, args ...any) {
	sessions, err := t.c.loadSummaries(t.ctx, t.tx, condition, args...)
	t.fail(err)
	for _, session := range sessions {
		marked := t.markedDocs(session.ID)
		for i := range session.Turns {
			row := session.Turns[i].Row
			if title, tags, notes := session.MarkedTexts(i); marked[row] != [3]string{title, tags, notes} {
				t.putDoc(row, title, tags, notes)
			}
		}
	}
}

// markedDocs returns the title, tags and notes of those of a session's docs that have any, by row.
func (t *Tx) markedDocs(session string) map[int64][3]string {
	marked := map[int64][3]string{}
	rows, active, err := t.c.activeRows(t.ctx, t.tx, session)
	t.fail(err)
	for _, row := range rows {
		if row.marked != [3]string{} {
			marked[row.Row] = row.marked
		}
	}
	if !active {
		t.fail(Each(t.ctx, t.tx, func(rows *sql.Rows) error {
			var row int64
			var texts [3]string
			err := rows.Scan(&row, &texts[0], &texts[1], &texts[2])
			marked[row] = texts
			return err
		}, `SELECT row, title, docs.tags, notes FROM turns JOIN docs USING (row)
			WHERE session = ? AND (title, docs.tags, notes) != ('', '', '')`, session))
	}
	return marked
}

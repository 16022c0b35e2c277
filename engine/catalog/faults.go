package catalog

import (
	"context"

	"cce/engine/chat"
	"cce/engine/result"
)

// Faults returns those of every archive, by path.
func (r Files) Faults(ctx context.Context) ([]result.Problem, error) {
	return list(ctx, r.c, func(f *result.Problem) []any { return []any{&f.Path, &f.Message} }, `
		SELECT path, message FROM faults
		UNION SELECT min(place), 'turn ' || number || ' is not searchable: ' || message
			FROM unindexed CROSS JOIN turns USING (row) CROSS JOIN places USING (session) WHERE kind = 'file' GROUP BY row
		ORDER BY 1, 2`)
}

// PutFaults replaces the faults of an archive folder.
func (t *Tx) PutFaults(folder string, faults []result.Problem) {
	t.exec(`DELETE FROM faults WHERE folder = ?`, folder)
	for _, fault := range faults {
		t.exec(`REPLACE INTO faults VALUES (?, ?, ?)`, folder, fault.Path, fault.Message)
	}
}

// NoteIndexed records which of the docs that the index has applied it had to leave out, and why.
func (r Docs) NoteIndexed(ctx context.Context, docs []chat.Doc, skipped map[int64]error) error {
	before, err := list(ctx, r.c, itself[int64], `SELECT row FROM unindexed LIMIT 1`)
	if err != nil || len(before)+len(skipped) == 0 {
		return err
	}
	return r.c.Update(ctx, func(t *Tx) {
		for _, doc := range docs {
			if why := skipped[doc.Row]; why != nil {
				t.exec(`REPLACE INTO unindexed VALUES (?, ?)`, doc.Row, why.Error())
			} else {
				t.exec(`DELETE FROM unindexed WHERE row = ?`, doc.Row)
			}
		}
	})
}

// RetryFaults has all that failed read again, unless it failed in this version of the program.
func (r Files) RetryFaults(ctx context.Context, version string) error {
	same, err := list(ctx, r.c, itself[int], `SELECT 1 FROM state WHERE program = ?`, version)
	if err != nil || len(same) > 0 {
		return err
	}
	return r.c.Update(ctx, func(t *Tx) {
		t.exec(`UPDATE state SET program = ?`, version)
		t.exec(`UPDATE archives SET revision = ? WHERE folder IN (SELECT folder FROM faults)`, UnsureRevision)
		t.exec(`UPDATE files SET status = ?, seq = ? WHERE problem != '' AND archive = ''`, string(Unsure), t.nextSeq())
		for _, row := range column[int64](t, `SELECT row FROM unindexed`) {
			t.exec(`UPDATE docs SET seq = ? WHERE row = ?`, t.nextSeq(), row)
		}
	})
}

// UnsureRevision is one that no archive has, so a folder noted with it is read again.
const UnsureRevision = 1

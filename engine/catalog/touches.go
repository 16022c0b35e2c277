package catalog

import "context"

// Touch is a file that a turn edited or read.
type Touch struct {
	Row    int64
	Path   string
	Edited bool
}

func touchFields(t *Touch) []any { return []any{&t.Row, &t.Path, &t.Edited} }

// Touches returns the touches of the files whose path contains a text, ignoring
// the case of ASCII letters and the direction of slashes.
func (r Sessions) Touches(ctx context.Context, contains string) ([]Touch, error) {
	return list(ctx, r.c, touchFields, `SELECT row, path, edited FROM touches
		WHERE ?1 = '' OR instr(lower(replace(path, '\', '/')), lower(replace(?1, '\', '/')))`, contains)
}

// Edits returns the files that the turns of rows edited.
func (r Sessions) Edits(ctx context.Context, rows []int64) ([]Touch, error) {
	return list(ctx, r.c, touchFields,
		`SELECT row, touches.path, edited FROM json_each(?) CROSS JOIN touches ON row = value WHERE edited`, asJSON{rows})
}

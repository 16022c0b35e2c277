package catalog

import (
	"context"

	"cce/engine/chat"
)

// Touch is a file that a turn edited, read or both. It is neither if the turn only tried to write it.
type Touch struct {
	Row          int64
	Path         string
	Edited, Read bool
}

func touchFields(t *Touch) []any { return []any{&t.Row, &t.Path, &t.Edited, &t.Read} }

// fileUse is a set of the things that a turn did with a file.
type fileUse int

const (
	fileEdited fileUse = 1 << iota
	fileRead
)

func touchesOf(turn chat.Turn) map[string]fileUse {
	touches := map[string]fileUse{}
	for _, attachment := range turn.Attachments {
		if !attachment.Automatic {
			touches[attachment.Path] = fileRead
		}
	}
	for part := range turn.AllParts() {
		use := fileRead
		if part.Type == chat.EditPart || part.Kind == chat.KindWrite {
			use = 0
		}
		touches[part.Path] |= use
		for _, edit := range part.Edits() {
			touches[edit.Path] |= fileEdited
		}
	}
	delete(touches, "")
	return touches
}

// Touches returns the touches of the files whose path contains a text, ignoring
// the case of ASCII letters and the direction of slashes.
func (r Sessions) Touches(ctx context.Context, contains string) ([]Touch, error) {
	return list(ctx, r.c, touchFields, `SELECT row, path, edited, read FROM touches
		WHERE ?1 = '' OR instr(lower(replace(path, '\', '/')), lower(replace(?1, '\', '/')))`, contains)
}

// Edits returns the files that the turns of rows edited.
func (r Sessions) Edits(ctx context.Context, rows []int64) ([]Touch, error) {
	return list(ctx, r.c, touchFields,
		`SELECT row, touches.path, edited, read FROM json_each(?) CROSS JOIN touches ON row = value WHERE edited`, asJSON{rows})
}

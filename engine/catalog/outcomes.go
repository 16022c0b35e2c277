package catalog

import (
	"context"
	"database/sql"

	"cce/engine/chat"
)

// Outcomes returns the outcomes of the turns of some rows. A turn of which there is nothing to tell has none.
func (r Sessions) Outcomes(ctx context.Context, rows []int64) (map[int64]*chat.Outcome, error) {
	outcomes := make(map[int64]*chat.Outcome, len(rows))
	return outcomes, r.c.checked("read", each(ctx, r.c.db(), func(result *sql.Rows) error {
		var row int64
		var outcome chat.Outcome
		err := result.Scan(&row, asJSON{&outcome})
		outcomes[row] = &outcome
		return err
	}, `SELECT row, outcome FROM json_each(?) CROSS JOIN outcomes ON row = value`, asJSON{rows}))
}

package catalog

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"cce/engine/chat"
)

// Outcomes returns the outcomes of the turns of some rows. A turn of which there is nothing to tell has none.
// The gist of one that is tagged as a decision is what it decided.
func (r Sessions) Outcomes(ctx context.Context, rows []int64) (map[int64]*chat.Outcome, error) {
	outcomes := make(map[int64]*chat.Outcome, len(rows))
	return outcomes, r.c.checked("read", Each(ctx, r.c.db(), func(result *sql.Rows) error {
		var row int64
		var outcome chat.Outcome
		var tags string
		err := result.Scan(&row, asJSON{&outcome}, &tags)
		if outcome.Decision != "" && slices.ContainsFunc(strings.Split(tags, ", "), chat.IsDecisionTag) {
			outcome.Gist = outcome.Decision
		}
		outcomes[row] = &outcome
		return err
	}, `SELECT row, outcome, tags FROM json_each(?) CROSS JOIN outcomes ON outcomes.row = value JOIN docs USING (row)`, asJSON{rows}))
}

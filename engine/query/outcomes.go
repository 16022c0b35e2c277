package query

import (
	"context"

	"cce/engine/result"
)

// AddOutcomes fills in the Outcome of each turn, with one read of the catalog. It is meant for the turns of one page.
func (s *Sessions) AddOutcomes(ctx context.Context, turns []*result.TurnRef) error {
	rows := make([]int64, len(turns))
	for i, turn := range turns {
		rows[i] = turn.Row
	}
	outcomes, err := s.Catalog.Sessions.Outcomes(ctx, rows)
	for _, turn := range turns {
		turn.Outcome = outcomes[turn.Row]
	}
	return err
}

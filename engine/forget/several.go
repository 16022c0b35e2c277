package forget

import (
	"context"
	"errors"
	"slices"

	"cce/engine/reply"
	"cce/engine/result"
)

// sessionsAtOnce bounds the memory, as their archives are read to find what forks wrote elsewhere.
const sessionsAtOnce = 50

// Several is Session for any number of sessions. If one of them does not exist, it forgets none.
func (s *Service) Several(ctx context.Context, ids []string, confirmed bool) (forgot result.Forgets, err error) {
	sessions, err := s.Sessions.FindAll(ctx, ids)
	if err != nil {
		return forgot, err
	}
	if !confirmed {
		return forgot, reply.Errorf(reply.Unconfirmed, "Forgetting %s cannot be undone. Confirm it with \"yes\".",
			result.Count(len(sessions), "session"))
	}
	ctx = context.WithoutCancel(ctx)
	for batch := range slices.Chunk(sessions, sessionsAtOnce) {
		left, err := s.remove(ctx, batch...)
		if err != nil {
			return forgot, errors.Join(err, s.FinishPurges(ctx))
		}
		for _, session := range batch {
			forgot.SessionIDs = append(forgot.SessionIDs, session.ID)
		}
		forgot.Sources, forgot.CitedBy = append(forgot.Sources, left.Sources...), append(forgot.CitedBy, left.CitedBy...)
	}
	return forgot, s.FinishPurges(ctx)
}

package forget

import (
	"context"
	"errors"

	"cce/engine/reply"
	"cce/engine/result"
)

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
	left, err := s.remove(ctx, sessions...)
	if err == nil {
		for _, session := range sessions {
			forgot.SessionIDs = append(forgot.SessionIDs, session.ID)
		}
		forgot.Sources, forgot.CitedBy = left.Sources, left.CitedBy
	}
	return forgot, errors.Join(err, s.FinishPurges(ctx))
}

package query

import (
	"context"
	"slices"

	"cce/engine/chat"
	"cce/engine/result"
)

// MarkOf returns the marks on a turn or, if that is nil, on its session.
func MarkOf(session *chat.SessionSummary, turn *chat.TurnSummary) result.Mark {
	if turn == nil {
		return result.Mark{
			SessionID: session.ID, Title: session.Title, Tags: session.Tags, Bookmarked: session.Bookmarked, Note: session.Note,
		}
	}
	return result.Mark{
		SessionID: session.ID, TurnID: turn.ID, Title: session.Title, Tags: turn.TagNames(), Bookmarked: turn.Bookmarked(), Note: turn.Note,
	}
}

// MarksOn returns the title, tags, bookmark and note of a session or turn.
func (s *Sessions) MarksOn(ctx context.Context, ref Ref) (result.Mark, error) {
	session, turn, err := s.Resolve(ctx, ref)
	if err != nil {
		return result.Mark{}, err
	}
	return MarkOf(session, turn), nil
}

// BoundTo returns the key of the project that the user put a session in, if any.
func (s *Sessions) BoundTo(ctx context.Context, id string) (string, error) {
	session, err := s.Find(ctx, id)
	if err != nil {
		return "", err
	}
	return session.BoundTo, nil
}

// Forgotten returns those of some sessions' ids that have been forgotten.
func (s *Sessions) Forgotten(ctx context.Context, ids []string) ([]string, error) {
	if err := s.Store.CatchUpMarks(ctx); err != nil {
		return nil, err
	}
	forgotten, err := s.Store.Forgotten(ctx)
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return forgotten[chat.FileName(id)] == "" }), err
}

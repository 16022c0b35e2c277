package marks

import (
	"context"
	"fmt"
	"slices"

	"cce/engine/chat"
	"cce/engine/result"
)

// TagSessions adds a tag to each of some sessions or, if off, removes it from those that have it.
func (s *Service) TagSessions(ctx context.Context, ids []string, name string, off bool) (result.Batch, error) {
	name, err := typedTag(name)
	if err != nil {
		return result.Batch{}, err
	}
	changed, err := s.markEach(ctx, ids, chat.Mark{Kind: chat.TagMark, Name: name, Off: off},
		func(session *chat.SessionSummary) bool { return slices.Contains(session.Tags, name) })
	did := "Added the tag “%s” to %s."
	if off {
		did = "Removed the tag “%s” from %s."
	}
	return result.Batch{Changed: changed, Message: fmt.Sprintf(did, name, result.Count(len(changed), "session"))}, err
}

// Hide takes sessions off the session list and the timeline or, if off, puts them back. They stay stored.
func (s *Service) Hide(ctx context.Context, ids []string, off bool) (result.Batch, error) {
	changed, err := s.markEach(ctx, ids, chat.Mark{Kind: chat.HideMark, Off: off},
		func(session *chat.SessionSummary) bool { return session.Hidden })
	did := "Hid %s."
	if off {
		did = "Brought back %s."
	}
	return result.Batch{Changed: changed, Message: fmt.Sprintf(did, result.Count(len(changed), "session"))}, err
}

// markEach puts a mark on those of some sessions that it changes, all at once. isOn tells whether one has what the mark sets.
func (s *Service) markEach(ctx context.Context, ids []string, mark chat.Mark, isOn func(*chat.SessionSummary) bool) ([]string, error) {
	sessions, err := s.Sessions.FindAll(ctx, ids)
	if err != nil {
		return nil, err
	}
	var changed []string
	var marks []chat.Mark
	for _, session := range sessions {
		if isOn(session) == mark.Off {
			mark.Session = session.ID
			changed, marks = append(changed, session.ID), append(marks, mark)
		}
	}
	if len(marks) == 0 {
		return nil, nil
	}
	return changed, s.addMarks(ctx, marks...)
}

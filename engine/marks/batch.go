package marks

import (
	"context"
	"fmt"
	"slices"

	"cce/engine/chat"
	"cce/engine/result"
)

// TagSessions adds tags, parted by commas, to each of some sessions or, if off, removes them from those that have them.
func (s *Service) TagSessions(ctx context.Context, ids []string, list string, off bool) (result.Batch, error) {
	sessions, err := s.Sessions.FindAll(ctx, ids)
	if err != nil {
		return result.Batch{}, err
	}
	var removable []string
	for i := 0; i < len(sessions) && off; i++ {
		removable = append(removable, sessions[i].Tags...)
	}
	names, err := typedTags(list, removable)
	if err != nil {
		return result.Batch{}, err
	}
	var marks []chat.Mark
	for _, name := range names {
		marks = append(marks, onEach(sessions, chat.Mark{Kind: chat.TagMark, Name: name, Off: off})...)
	}
	batch, err := s.markAll(ctx, marks)
	word := map[bool]string{false: "to", true: "from"}[off]
	batch.Message = fmt.Sprintf("%s %s %s.", didTags(names, off), word, result.Count(len(batch.Changed), "session"))
	return batch, err
}

// Hide takes sessions off the session list and the timeline or, if off, puts them back. They stay stored.
func (s *Service) Hide(ctx context.Context, ids []string, off bool) (result.Batch, error) {
	sessions, err := s.Sessions.FindAll(ctx, ids)
	if err != nil {
		return result.Batch{}, err
	}
	batch, err := s.markAll(ctx, onEach(sessions, chat.Mark{Kind: chat.HideMark, Off: off}))
	did := "Hid %s."
	if off {
		did = "Brought back %s."
	}
	batch.Message = fmt.Sprintf(did, result.Count(len(batch.Changed), "session"))
	return batch, err
}

// onEach returns a tag or hide mark for each of the sessions that it changes.
func onEach(sessions []*chat.SessionSummary, mark chat.Mark) (marks []chat.Mark) {
	for _, session := range sessions {
		isOn := session.Hidden
		if mark.Kind == chat.TagMark {
			isOn = slices.Contains(session.Tags, mark.Name)
		}
		mark.Session = session.ID
		if isOn == mark.Off {
			marks = append(marks, mark)
		}
	}
	return marks
}

// markAll stores marks on sessions all at once. Its Undo stores their opposites.
func (s *Service) markAll(ctx context.Context, marks []chat.Mark) (batch result.Batch, err error) {
	if len(marks) == 0 {
		return batch, nil
	}
	opposites, listed := slices.Clone(marks), map[string]bool{}
	for i, mark := range marks {
		opposites[i].Off = !mark.Off
		if !listed[mark.Session] {
			batch.Changed, listed[mark.Session] = append(batch.Changed, mark.Session), true
		}
	}
	batch.Undo = func(ctx context.Context) error {
		gone, err := s.Sessions.Forgotten(ctx, batch.Changed)
		left := slices.DeleteFunc(slices.Clone(opposites), func(mark chat.Mark) bool { return slices.Contains(gone, mark.Session) })
		if err != nil || len(left) == 0 {
			return err
		}
		return s.addMarks(ctx, left...)
	}
	return batch, s.addMarks(ctx, marks...)
}

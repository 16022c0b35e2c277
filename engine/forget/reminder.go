package forget

import (
	"context"

	"cce/engine/result"
)

// scrubNote is there from an upgrade until the user has seen what Run finds.
const scrubNote = "scrub.json"

type reminder struct {
	// Sessions is 0 until they have been counted.
	Sessions int `json:"sessions"`
}

// Remind counts, once after an upgrade, the sessions that Run would list, and returns the reminder.
func (s *Scrubber) Remind(ctx context.Context) ([]result.Problem, error) {
	notes := s.Journal.Notes()
	if pending := s.Reminder(); pending != nil || !notes.Has(scrubNote) {
		return pending, nil
	}
	found, err := s.scrubbable(ctx, nil)
	switch {
	case err != nil:
	case len(found) == 0:
		err = notes.Remove(scrubNote)
	default:
		err = notes.WriteJSON(scrubNote, reminder{len(found)})
	}
	return s.Reminder(), s.Store.RetryLater(ctx, err)
}

// Reminder returns the reminder to scrub, if one is due.
func (s *Scrubber) Reminder() []result.Problem {
	var note reminder
	if s.Journal.Notes().ReadJSON(scrubNote, &note) != nil || note.Sessions == 0 {
		return nil
	}
	message := "Private text or an excluded folder's chats were stored before the upgrade, in " +
		result.Count(note.Sessions, "session") + ". Run cce scrub to see what, and to decide whether it goes."
	return []result.Problem{{Path: s.Journal.Path(), Message: message}}
}

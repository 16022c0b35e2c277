package store

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/reply"
)

// Forgotten returns the ids of the forgotten sessions, by archive folder.
func (s *Store) Forgotten(ctx context.Context) (map[string]string, error) {
	marks, err := s.Catalog.Marks.OfKind(ctx, chat.ForgetMark)
	ids := make(map[string]string, len(marks))
	for _, mark := range marks {
		ids[chat.FileName(mark.Session)] = mark.Session
	}
	return ids, err
}

// Refused returns the archive folders in which nothing is stored: those of the
// forgotten sessions, and those that their exports would get.
func (s *Store) Refused(ctx context.Context) (map[string]bool, error) {
	marks, err := s.Catalog.Marks.OfKind(ctx, chat.ForgetMark)
	folders := map[string]bool{}
	for _, mark := range marks {
		folders[chat.FileName(mark.Session)] = true
		if mark.To != "" {
			folders[chat.FileName(mark.To)] = true
		}
	}
	return folders, err
}

// MarksFile names the file of the marks that are made on this machine.
func (s *Store) MarksFile() string {
	return chat.FileName(strings.ToLower(cmp.Or(s.Home.Config.Machine, "local")))
}

// AddMarks gives marks their ids and times, and adds them to the journal and the catalog.
// A time that a mark already has is the earliest that it may get.
func (s *Store) AddMarks(ctx context.Context, marks []chat.Mark) error {
	return s.Journal.Locked(ctx, func() error {
		if err := s.ReloadMarks(ctx); err != nil {
			return err
		}
		// Marks apply in order of time, so a clock that went back must not hide one.
		latest, err := s.Catalog.Marks.LastTime(ctx)
		if err != nil {
			return err
		}
		for i := range marks {
			latest = max(s.Home.Now(), latest+1, marks[i].At)
			marks[i].ID, marks[i].At = journal.NewID(), latest
		}
		if err := s.Journal.Marks.Add(s.MarksFile(), marks...); err != nil {
			return err
		}
		if slices.ContainsFunc(marks, addsOrRemoves) {
			reply.NoteWrite(ctx)
		}
		// The journal may have redacted their text.
		if redactor, err := s.Journal.Redactor(); err != nil || redactor != nil {
			return cmp.Or(err, s.ReloadMarks(ctx))
		}
		revision, err := s.Journal.Marks.Revision()
		if err != nil {
			return err
		}
		return s.Update(ctx, func(tx *catalog.Tx) { tx.AddMarks(revision, marks) })
	})
}

// addsOrRemoves is false of a mark that only sets a value, which is safe to do again.
func addsOrRemoves(mark chat.Mark) bool {
	return mark.Off || slices.Contains([]chat.MarkKind{chat.ActionMark, chat.ForgetMark, chat.RetagMark}, mark.Kind)
}

func (s *Store) marksChanged(ctx context.Context) (revision string, changed bool, err error) {
	state, err := s.Catalog.State(ctx)
	if err == nil {
		revision, err = s.Journal.Marks.Revision()
	}
	return revision, err == nil && revision != state.Marks, err
}

// CatchUpMarks reads the marks files if they changed without the catalog.
func (s *Store) CatchUpMarks(ctx context.Context) error {
	if _, changed, err := s.marksChanged(ctx); !changed {
		return err
	}
	return s.Journal.Locked(ctx, func() error { return s.ReloadMarks(ctx) })
}

// ReloadMarks is CatchUpMarks for a caller that holds the journal's lock.
func (s *Store) ReloadMarks(ctx context.Context) error {
	revision, changed, err := s.marksChanged(ctx)
	if !changed {
		return err
	}
	marks, err := s.Journal.Marks.All()
	if err != nil {
		return err
	}
	return s.Update(ctx, func(tx *catalog.Tx) { tx.SetMarks(revision, marks) })
}

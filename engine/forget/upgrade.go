package forget

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"cce/engine/capture"
	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/store"
)

// Upgrade brings the journal of an earlier release to this one's format. It removes the stray
// copies of text that was already redacted, and leaves a reminder that more can be removed.
func (s *Scrubber) Upgrade(ctx context.Context) error {
	if !s.Journal.Upgrader.Needed() {
		return nil
	}
	return s.Journal.NewLock("knowledge").Do(ctx, func() error {
		return s.Store.Exclusively(ctx, func() error {
			return s.Journal.Upgrader.Run(func() error {
				for _, dir := range s.Journal.Upgrader.EarlierCatalogs() {
					if err := s.rescueFromEarlier(ctx, dir); err != nil {
						return err
					}
				}
				return s.removeStrayCopies(ctx)
			})
		})
	})
}

func (s *Scrubber) removeStrayCopies(ctx context.Context) error {
	folders, err := s.Journal.Archives.Folders()
	for _, folder := range folders {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		// Verify names an archive that cannot be read.
		if archive, unreadable := s.Journal.Archives.Get(folder); unreadable == nil {
			err = s.Archives.Revise(archive, capture.StrayCopies)
		}
	}
	if err != nil {
		return err
	}
	return s.Journal.Notes().WriteJSON(scrubNote, reminder{})
}

// rescueFromEarlier saves the marks and the sessions that only the earlier release's catalog still has.
func (s *Scrubber) rescueFromEarlier(ctx context.Context, dir string) (err error) {
	earlier, err := catalog.OpenEarlier(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, earlier.Close()) }()
	marks, sessions, unreadable := earlier.Contents(ctx)
	stored, err := s.Journal.Marks.All()
	if err != nil || unreadable != nil {
		return cmp.Or(err, ctx.Err()) // a cache may be damaged
	}
	known, forgotten := map[string]bool{}, map[string]bool{}
	for _, mark := range stored {
		known[mark.ID] = true
	}
	for _, mark := range slices.Concat(stored, marks) {
		forgotten[mark.Session] = forgotten[mark.Session] || mark.Kind == chat.ForgetMark
	}
	marks = slices.DeleteFunc(marks, func(mark chat.Mark) bool {
		return known[mark.ID] || (forgotten[mark.Session] && mark.Kind != chat.ForgetMark)
	})
	if len(marks) > 0 {
		err = s.Journal.Marks.Add("rescued", marks...)
	}
	for _, session := range sessions {
		for _, folder := range store.ArchivesOf(session) {
			if err != nil || forgotten[session.ID] || session.Damaged() {
				continue
			}
			broken, _ := s.Journal.Frames.Broken(folder) // verify names an archive that cannot be read
			gone := !s.Journal.Archives.Has(folder)
			if len(broken) == 0 && !gone {
				continue
			}
			if whole := session; earlier.AddTurns(ctx, &whole) == nil {
				err = s.Archives.WriteRescue(whole, folder)
			}
			if err == nil && gone {
				err = s.Journal.Upgrader.NoteLostArchive(folder)
			}
		}
	}
	return err
}

package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"cce/engine/capture"
	"cce/engine/catalog"
	"cce/engine/chat"
)

// upgrade brings the journal of an earlier release to this one's format. It removes the stray
// copies of text that was already redacted, and leaves a reminder to offer the removal of more.
func (e *Engine) upgrade(ctx context.Context) error {
	if !e.journal.NeedsUpgrade() {
		return nil
	}
	return e.journal.NewLock("knowledge").Do(ctx, func() error {
		return e.exclusively(ctx, func() error {
			return e.journal.Upgrade(func() error {
				for _, dir := range e.journal.EarlierCatalogs() {
					if err := e.rescueFromEarlier(ctx, dir); err != nil {
						return err
					}
				}
				return e.removeStrayCopies(ctx)
			})
		})
	})
}

func (e *Engine) removeStrayCopies(ctx context.Context) error {
	folders, err := e.journal.ArchiveFolders()
	for _, folder := range folders {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		// Verify names an archive that cannot be read.
		if archive, unreadable := e.journal.Archive(folder); unreadable == nil {
			err = e.revise(archive, capture.StrayCopies)
		}
	}
	if err != nil {
		return err
	}
	return e.journal.Notes().WriteJSON(scrubNote, scrubOffer{})
}

// rescueFromEarlier saves the marks and the sessions that only the earlier release's catalog still has.
func (e *Engine) rescueFromEarlier(ctx context.Context, dir string) (err error) {
	earlier, err := catalog.OpenEarlier(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, earlier.Close()) }()
	marks, sessions, unreadable := earlier.Contents(ctx)
	stored, err := e.journal.Marks()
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
		err = e.journal.AddMarks("rescued", marks...)
	}
	for _, session := range sessions {
		for _, folder := range archivesOf(session) {
			broken, _ := e.journal.Broken(folder) // verify names an archive that cannot be read
			gone := !e.journal.HasArchive(folder)
			if err != nil || forgotten[session.ID] || session.Damaged() || (len(broken) == 0 && !gone) {
				continue
			}
			if whole := session; earlier.AddTurns(ctx, &whole) == nil {
				err = e.writeRescue(whole, folder)
			}
			if err == nil && gone {
				err = e.journal.NoteLostArchive(folder)
			}
		}
	}
	return err
}

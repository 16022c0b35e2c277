package engine

import (
	"context"
	"errors"

	"cce/engine/capture"
	"cce/engine/journal"
)

// upgrade brings the journal of an earlier release to this one's format. It removes the stray
// copies of text that was already redacted, and leaves a reminder to offer the removal of more.
func (e *Engine) upgrade(ctx context.Context) error {
	if !e.journal.NeedsUpgrade() {
		return nil
	}
	return e.journal.NewLock("knowledge").Do(ctx, func() error {
		return e.exclusively(ctx, func() error { return e.journal.Upgrade(func() error { return e.removeStrayCopies(ctx) }) })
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
			err = e.revise(archive, func(generation journal.Generation) journal.Filter { return capture.Redaction(generation, true) })
		}
	}
	if err != nil {
		return err
	}
	return e.journal.Notes().WriteJSON(scrubNote, scrubOffer{})
}

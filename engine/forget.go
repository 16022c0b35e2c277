package engine

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/reply"
	"cce/engine/result"
)

// Forget removes a session's text for good from everything that CCE keeps, and
// sees that no sync or import stores it again. It cannot be undone, so it has to
// be confirmed.
func (e *Engine) Forget(ctx context.Context, id string, confirmed bool) (result.Forget, error) {
	session, err := e.session(ctx, id)
	// A file that cannot be parsed is archived too, though it makes no session.
	if session == nil && ctx.Err() == nil && e.catalog.Usable() && e.journal.HasArchive(chat.FileName(id)) {
		session, err = &chat.SessionSummary{ID: id}, nil
	}
	if err != nil {
		return result.Forget{}, err
	}
	if !confirmed {
		return result.Forget{}, reply.Errorf(reply.Unconfirmed, "Forgetting session %s (%s) cannot be undone. Confirm it with --yes.",
			session.ID, result.Count(session.TurnCount, "turn"))
	}
	forgot := result.Forget{SessionID: session.ID}
	for _, source := range session.Stored.Sources {
		forgot.Sources = append(forgot.Sources, source.Path)
	}
	ids := append([]string{session.ID}, session.Stored.Aliases...)
	var exportIDs []string
	if forgot.SharedWith, exportIDs, err = e.tracesOf(ctx, ids); err != nil {
		return forgot, err
	}
	if forgot.CitedBy, err = e.forget(ctx, ids, exportIDs...); err != nil {
		return forgot, err
	}
	chats, err := e.journal.ChatsMentioning(ids)
	for _, id := range chats {
		forgot.CitedBy = append(forgot.CitedBy, result.Citing{Kind: "chat", ID: id})
	}
	return forgot, err
}

// tracesOf returns the other sessions that have a transcript which the session with
// these ids names, and the ids that an export of it would get if it were imported.
func (e *Engine) tracesOf(ctx context.Context, ids []string) (others, exportIDs []string, err error) {
	overview, err := e.catalog.Overview(ctx)
	if err != nil {
		return nil, nil, err
	}
	parsed := readings{}
	visit := func(id string, see func(chat.Reading)) {
		archive, readErr := e.journal.Archive(chat.FileName(id))
		err = errors.Join(err, readErr)
		for _, generation := range archive.Generations {
			see(parsed.of(e, archive.Folder, generation).reading)
		}
	}
	var named []string
	for _, id := range ids {
		visit(id, func(reading chat.Reading) {
			if named = append(named, reading.Conversations...); len(reading.Turns) == 0 {
				return
			}
			// A fork begins as its original does, so their exports get one id.
			shared := slices.ContainsFunc(overview.Sessions, func(other *chat.SessionSummary) bool {
				return !slices.Contains(ids, other.ID) && other.Turns[0].ID == reading.Turns[0].ID
			})
			if id := chat.DerivedID(reading.Turns[0]); !shared && !e.journal.HasArchive(id) && !slices.Contains(exportIDs, id) {
				exportIDs = append(exportIDs, id)
			}
		})
	}
	for _, id := range named {
		visit(id, func(reading chat.Reading) {
			if reading.Format == chat.FormatTranscript && !slices.Contains(ids, id) && !slices.Contains(others, id) {
				others = append(others, id)
			}
		})
	}
	return others, exportIDs, err
}

// forget returns what the user made of the sessions, which stays.
func (e *Engine) forget(ctx context.Context, ids []string, exportIDs ...string) ([]result.Citing, error) {
	marks := make([]chat.Mark, len(ids))
	for i, id := range ids {
		marks[i] = chat.Mark{Kind: chat.ForgetMark, Session: id}
	}
	for _, id := range exportIDs {
		marks = append(marks, chat.Mark{Kind: chat.ForgetMark, Session: ids[0], To: id})
	}
	// The marks go first: from then on a crash only delays the rest.
	if err := e.storeMarks(ctx, marks); err != nil {
		return nil, err
	}
	return e.purge(context.WithoutCancel(ctx), ids)
}

// forgotten returns the ids of the forgotten sessions, by archive folder.
func (e *Engine) forgotten(ctx context.Context) (map[string]string, error) {
	marks, err := e.catalog.Marks(ctx, chat.ForgetMark)
	ids := make(map[string]string, len(marks))
	for _, mark := range marks {
		ids[chat.FileName(mark.Session)] = mark.Session
	}
	return ids, err
}

// refused returns the archive folders in which nothing is stored: those of the
// forgotten sessions, and those that their exports would get.
func (e *Engine) refused(ctx context.Context) (map[string]bool, error) {
	marks, err := e.catalog.Marks(ctx, chat.ForgetMark)
	folders := map[string]bool{}
	for _, mark := range marks {
		if folders[chat.FileName(mark.Session)] = true; mark.To != "" {
			folders[chat.FileName(mark.To)] = true
		}
	}
	return folders, err
}

// finishForgets purges the forgotten sessions that a crash left behind, and takes
// their folders out of the given revisions.
func (e *Engine) finishForgets(ctx context.Context, revisions ...map[string]int64) error {
	forgotten, err := e.forgotten(ctx)
	left := map[string]bool{}
	for folder, id := range forgotten {
		for _, byFolder := range revisions {
			if byFolder[folder] > 0 {
				left[id] = true
				delete(byFolder, folder)
			}
		}
	}
	if err != nil || len(left) == 0 {
		return err
	}
	_, err = e.purge(ctx, slices.Collect(maps.Keys(left)))
	return err
}

// purge removes every trace of some sessions. Their archives go last, as the
// sign that there is still something to do.
func (e *Engine) purge(ctx context.Context, ids []string) ([]result.Citing, error) {
	citing, err := e.extension.Forget(ctx, ids)
	if err != nil {
		return nil, err
	}
	defer e.recent.clear()
	folders := map[string]int64{}
	for _, id := range ids {
		folders[chat.FileName(id)] = 0
	}
	err = e.deriving.Do(ctx, func() error {
		return e.journal.Locked(ctx, func() error {
			err := errors.Join(e.purgeWindows(ids), e.journal.ClearScratch(0), e.journal.ClearOtherVersions(cacheVersion, 0),
				e.journal.RemoveMarks(func(mark chat.Mark) bool { return mark.Kind != chat.ForgetMark && slices.Contains(ids, mark.Session) }))
			for _, id := range ids {
				err = errors.Join(err, e.journal.RemoveChat(id))
			}
			if err == nil {
				err = e.reloadMarks(ctx)
			}
			if err == nil {
				err = e.update(ctx, func(tx *catalog.Tx) {
					tx.PutFamily(folders, nil)
					tx.NewEpoch() // bleve keeps deleted terms in its segments, so the index starts over
				})
			}
			if err == nil {
				err = e.catalog.Scrub(ctx)
			}
			for folder := range folders {
				if err == nil {
					err = e.journal.RemoveArchive(folder)
				}
			}
			return err
		})
	})
	for _, step := range []func(context.Context) error{e.catchUpWindows, e.settleWindows} {
		if err == nil {
			err = e.putOff(ctx, step(ctx))
		}
	}
	if err != nil {
		return citing, err
	}
	return citing, e.RefreshIndex(ctx)
}

func (e *Engine) purgeWindows(ids []string) error {
	windows, err := e.journal.WindowRevisions()
	for ref := range windows {
		for _, id := range ids {
			err = errors.Join(err, e.journal.RemoveExports(ref, id))
		}
		manifest, readErr := e.journal.Manifest(ref)
		if errors.Is(readErr, fs.ErrNotExist) || errors.Is(readErr, journal.ErrForeign) {
			continue
		}
		count := len(manifest.Exports)
		manifest.Exports = slices.DeleteFunc(manifest.Exports, func(export journal.Export) bool { return slices.Contains(ids, export.SessionID) })
		if _, unopened := errors.AsType[*fs.PathError](readErr); unopened {
			err = errors.Join(err, readErr)
		} else if readErr != nil {
			// A damaged manifest cannot be rewritten. Verify names it.
			err = errors.Join(err, e.journal.RemoveTagsOf(ref, ids))
		} else if len(manifest.Exports) < count {
			err = errors.Join(err, e.journal.RemoveTagsOf(ref, ids), e.journal.SaveManifest(manifest))
		}
	}
	return err
}

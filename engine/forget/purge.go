package forget

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/result"
	"cce/engine/store"
)

// purge removes every trace of some sessions. Their archives go last, as the sign that there is still something to do.
func (s *Service) purge(ctx context.Context, ids []string) ([]result.Citing, error) {
	citing, err := s.Knowledge.Forget(ctx, ids)
	if err != nil {
		return nil, err
	}
	folders := map[string]int64{}
	for _, id := range ids {
		folders[chat.FileName(id)] = 0
	}
	return citing, s.Store.Exclusively(ctx, func() error {
		if err := s.Journal.Cache.BeginPurge(nil); err != nil {
			return err
		}
		err := errors.Join(s.PurgeWindows(ids, nil), s.RemoveMarksOf(ctx, ids))
		for _, id := range ids {
			err = errors.Join(err, s.Journal.Chats.Remove(id))
		}
		if err == nil {
			err = s.Journal.Checksums.RemoveKept(ids)
		}
		if err == nil {
			err = s.Store.Update(ctx, func(tx *catalog.Tx) { tx.PutFamily(folders, nil) })
		}
		for folder := range folders {
			if err == nil {
				err = s.Journal.Archives.Remove(folder)
			}
		}
		return err
	})
}

// RemoveMarksOf removes all marks on some sessions but those that forget them. The caller keeps writers out.
func (s *Service) RemoveMarksOf(ctx context.Context, ids []string) error {
	onThem := func(mark chat.Mark) bool { return mark.Kind != chat.ForgetMark && slices.Contains(ids, mark.Session) }
	if err := s.Journal.Marks.Remove(onThem, ids...); err != nil {
		return err
	}
	return s.Store.ReloadMarks(ctx)
}

// PurgeWindows removes sessions from the windows' files, or only some of their turns. The next update writes the rest anew.
func (s *Service) PurgeWindows(ids, turnIDs []string) error {
	windows, err := s.Journal.Windows.Revisions()
	for ref := range windows {
		manifest, readErr := s.Journal.Windows.Manifest(ref)
		if _, unopened := errors.AsType[*fs.PathError](readErr); unopened && !errors.Is(readErr, fs.ErrNotExist) {
			err = errors.Join(err, readErr)
		}
		listed := false
		var exports []journal.Export
		for _, export := range manifest.Exports {
			if slices.Contains(ids, export.SessionID) {
				count := len(export.TurnIDs)
				export.TurnIDs = slices.DeleteFunc(export.TurnIDs, func(id string) bool {
					return turnIDs == nil || slices.Contains(turnIDs, id)
				})
				if listed = listed || turnIDs == nil || len(export.TurnIDs) < count; listed {
					export.Title, export.Tags, export.SHA256, export.MDSHA256 = "", nil, "", ""
				}
			}
			if len(export.TurnIDs) > 0 || !slices.Contains(ids, export.SessionID) {
				exports = append(exports, export)
			}
		}
		// A damaged manifest cannot be rewritten. Verify names it.
		damaged := readErr != nil && !errors.Is(readErr, journal.ErrForeign)
		if listed || damaged || turnIDs == nil {
			for _, id := range ids {
				err = errors.Join(err, s.Journal.Windows.RemoveExports(ref, id))
			}
		}
		if listed || (damaged && journal.HasManifest(windows[ref])) {
			err = errors.Join(err, s.Journal.Windows.RemoveTagsOf(ref, ids))
		}
		manifest.Exports = exports
		named := turnIDs == nil && manifest.Forget(func(id string) bool { return slices.Contains(ids, id) })
		if listed || named {
			err = errors.Join(err, s.Journal.Windows.SaveManifest(manifest))
		}
	}
	return err
}

// FinishPurges removes what has left the archive from all that was derived from it.
func (s *Service) FinishPurges(ctx context.Context) error {
	signs, folders, err := s.Journal.Cache.Purges()
	if err != nil || len(signs) == 0 {
		return err
	}
	defer s.Archives.Recent.Clear()
	// Whoever left a sign has done with the archive once the locks are free.
	err = s.Store.Exclusively(ctx, func() (err error) {
		for _, folder := range folders {
			err = errors.Join(err, s.Journal.Frames.RemoveCopies(folder))
		}
		return err
	})
	if err == nil {
		err = s.Pipeline.Rederive(ctx, folders)
	}
	if err == nil {
		err = s.Store.Exclusively(ctx, func() error {
			// Bleve keeps deleted terms in its segments, so the index starts over.
			return errors.Join(s.Journal.Cache.ClearScratch(0),
				s.Journal.Cache.ClearOtherVersions(store.CacheVersion, 0), s.Journal.Checksums.RefreshSpares(),
				s.Store.Update(ctx, (*catalog.Tx).NewEpoch), s.Catalog.Scrub(ctx))
		})
	}
	if err != nil {
		return err
	}
	if err := errors.Join(s.Store.CatchUpWindows(ctx), s.Updater.UpdateAll(ctx), s.Indexer.Refresh(ctx)); err != nil {
		return err
	}
	for _, step := range s.AfterPurge {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return s.Journal.Cache.EndPurges(signs)
}

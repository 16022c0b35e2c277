package forget

import (
	"context"
	"errors"
	"maps"
	"slices"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/result"
	"cce/engine/store"
)

// A purge keeps other writers out for one short step at a time. The marks that went before it keep them from storing
// the sessions again, and the catalog's note of their archives stays to the end, as the sign that there is more to do.
const (
	turnsAtOnce   = 150
	foldersAtOnce = 16
)

// purge removes every trace of some sessions. The caller calls FinishPurges afterwards.
func (s *Service) purge(ctx context.Context, ids []string) ([]result.Citing, error) {
	citing, err := s.Knowledge.Forget(ctx, ids)
	folders := slices.Sorted(maps.Keys(journal.FileNames(ids)))
	for again := true; again && err == nil; {
		// Once the catalog lacks them, no window exports them again.
		err = s.removeSessions(ctx, folders)
		if err == nil {
			err = errors.Join(s.purgeEachWindow(ctx, ids), s.removeNotes(ctx, ids))
		}
		for some := range slices.Chunk(folders, foldersAtOnce) {
			if err == nil {
				err = s.Store.Exclusively(ctx, func() error { return s.Journal.Archives.Remove(some...) })
			}
		}
		if err == nil {
			again, err = s.endPurge(ctx, folders)
		}
	}
	return citing, err
}

func (s *Service) removeSessions(ctx context.Context, folders []string) error {
	update := func(change func(*catalog.Tx)) error {
		return s.Store.Deriving.Do(ctx, func() error { return s.Store.Update(ctx, change) })
	}
	err := update(func(tx *catalog.Tx) { tx.DetachArchives(folders) })
	for more := true; more && err == nil; {
		err = update(func(tx *catalog.Tx) { more = tx.RemoveSessionsOf(folders, turnsAtOnce) })
	}
	return err
}

// removeNotes removes the sessions' marks, CCE's own files of them, and the damaged files that name them.
func (s *Service) removeNotes(ctx context.Context, ids []string) error {
	return s.Store.Exclusively(ctx, func() error {
		err := s.RemoveMarksOf(ctx, ids)
		for _, id := range ids {
			err = errors.Join(err, s.Journal.Chats.Remove(id))
		}
		if err != nil {
			return err
		}
		return s.Journal.Checksums.RemoveKept(ids)
	})
}

// endPurge hands over to FinishPurges, unless a sync that had read an archive before it went has merged it again.
func (s *Service) endPurge(ctx context.Context, folders []string) (again bool, err error) {
	err = s.Store.Exclusively(ctx, func() error {
		if err := s.Journal.Cache.BeginPurge(nil); err != nil {
			return err
		}
		return s.Store.Update(ctx, func(tx *catalog.Tx) {
			if again = tx.RemoveSessionsOf(folders, 1); !again {
				tx.RemoveArchives(folders)
			}
		})
	})
	return again, err
}

// RemoveMarksOf removes all marks on some sessions but those that forget them. The caller keeps writers out.
func (s *Service) RemoveMarksOf(ctx context.Context, ids []string) error {
	gone := setOf(ids)
	onThem := func(mark chat.Mark) bool { return mark.Kind != chat.ForgetMark && gone[mark.Session] }
	if err := s.Journal.Marks.Remove(onThem, ids...); err != nil {
		return err
	}
	return s.Store.ReloadMarks(ctx)
}

func setOf(ids []string) map[string]bool {
	set := make(map[string]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set
}

// FinishPurges removes what has left the archive from all that was derived from it.
func (s *Service) FinishPurges(ctx context.Context) error {
	signs, folders, err := s.Journal.Cache.Purges()
	if err != nil || len(signs) == 0 {
		return err
	}
	// Whoever left a sign has done with the archive once the locks are free.
	for _, folder := range folders {
		err = errors.Join(err, s.Store.Exclusively(ctx, func() error { return s.Journal.Frames.RemoveCopies(folder) }))
	}
	if err == nil {
		err = s.Pipeline.Rederive(ctx, folders)
	}
	if err == nil {
		err = s.Store.Exclusively(ctx, func() error { return s.Journal.Cache.ClearScratch(0) })
	}
	if err != nil {
		return err
	}
	// The catalog is scrubbed last, as the steps before it change it.
	err = errors.Join(s.Journal.Cache.ClearOtherVersions(store.CacheVersion, 0), s.Journal.Checksums.RefreshSpares(),
		s.Store.CatchUpWindows(ctx), s.Updater.UpdateAll(ctx), s.Indexer.Purge(ctx), s.Catalog.Scrub(ctx))
	if err != nil {
		return err
	}
	for _, step := range s.AfterPurge {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return s.Journal.Cache.EndPurges(signs)
}

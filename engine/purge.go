package engine

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/result"
)

// exclusively runs work with every other writer of archives, windows and marks kept out.
func (e *Engine) exclusively(ctx context.Context, work func() error) error {
	return e.deriving.Do(ctx, func() error { return e.journal.Locked(ctx, work) })
}

// purge removes every trace of some sessions. Their archives go last, as the sign that there is still something to do.
func (e *Engine) purge(ctx context.Context, ids []string) ([]result.Citing, error) {
	citing, err := e.extension.Forget(ctx, ids)
	if err != nil {
		return nil, err
	}
	folders := map[string]int64{}
	for _, id := range ids {
		folders[chat.FileName(id)] = 0
	}
	return citing, e.exclusively(ctx, func() error {
		if err := e.journal.BeginPurge(nil); err != nil {
			return err
		}
		err := errors.Join(e.purgeWindows(ids, nil), e.removeMarksOf(ctx, ids))
		for _, id := range ids {
			err = errors.Join(err, e.journal.RemoveChat(id))
		}
		if err == nil {
			err = e.journal.RemoveKept(ids)
		}
		if err == nil {
			err = e.update(ctx, func(tx *catalog.Tx) { tx.PutFamily(folders, nil) })
		}
		for folder := range folders {
			if err == nil {
				err = e.journal.RemoveArchive(folder)
			}
		}
		return err
	})
}

func (e *Engine) removeMarksOf(ctx context.Context, ids []string) error {
	err := e.journal.RemoveMarks(func(mark chat.Mark) bool { return mark.Kind != chat.ForgetMark && slices.Contains(ids, mark.Session) }, ids...)
	if err != nil {
		return err
	}
	return e.reloadMarks(ctx)
}

// purgeWindows takes sessions out of the windows' files, or only some of their turns. Settling writes the rest anew.
func (e *Engine) purgeWindows(ids, turnIDs []string) error {
	windows, err := e.journal.WindowRevisions()
	for ref := range windows {
		manifest, readErr := e.journal.Manifest(ref)
		if _, unopened := errors.AsType[*fs.PathError](readErr); unopened && !errors.Is(readErr, fs.ErrNotExist) {
			err = errors.Join(err, readErr)
		}
		listed := false
		var exports []journal.Export
		for _, export := range manifest.Exports {
			if slices.Contains(ids, export.SessionID) {
				count := len(export.TurnIDs)
				export.TurnIDs = slices.DeleteFunc(export.TurnIDs, func(id string) bool { return turnIDs == nil || slices.Contains(turnIDs, id) })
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
				err = errors.Join(err, e.journal.RemoveExports(ref, id))
			}
		}
		if listed || (damaged && journal.HasManifest(windows[ref])) {
			err = errors.Join(err, e.journal.RemoveTagsOf(ref, ids))
		}
		if manifest.Exports = exports; listed {
			err = errors.Join(err, e.journal.SaveManifest(manifest))
		}
	}
	return err
}

// revise replaces the generations of an archive that a filter changes. The caller keeps
// writers out, and calls finishPurges afterwards. A damaged generation stays as it is.
func (e *Engine) revise(archive journal.Archive, filterOf func(journal.Generation) journal.Filter) error {
	for _, generation := range archive.Generations {
		if !e.affects(archive.Folder, generation, filterOf) {
			continue
		}
		if err := e.journal.BeginPurge([]string{archive.Folder}); err != nil {
			return err
		}
		err := e.journal.Revise(archive.Folder, generation, filterOf(generation), e.Now())
		if _, broken := errors.AsType[*journal.BrokenError](err); err != nil && !broken {
			return err
		}
	}
	return nil
}

func (e *Engine) affects(folder string, generation journal.Generation, filterOf func(journal.Generation) journal.Filter) bool {
	changed, err := e.journal.Affects(folder, generation, filterOf(generation))
	return changed && err == nil // what cannot be read is named by verify, or as its session's warning
}

// finishPurges takes what has left the archive out of all that was derived from it.
func (e *Engine) finishPurges(ctx context.Context) error {
	signs, folders, err := e.journal.Purges()
	if err != nil || len(signs) == 0 {
		return err
	}
	defer e.recent.clear()
	// Whoever left a sign has done with the archive once the locks are free.
	err = e.exclusively(ctx, func() (err error) {
		for _, folder := range folders {
			err = errors.Join(err, e.journal.RemoveCopies(folder))
		}
		return err
	})
	if err == nil {
		err = e.rederive(ctx, folders)
	}
	if err == nil {
		err = e.exclusively(ctx, func() error {
			// Bleve keeps deleted terms in its segments, so the index starts over.
			return errors.Join(e.journal.ClearScratch(0), e.journal.ClearOtherVersions(cacheVersion, 0), e.journal.RefreshSpares(),
				e.update(ctx, (*catalog.Tx).NewEpoch), e.catalog.Scrub(ctx))
		})
	}
	if err != nil {
		return err
	}
	if err := errors.Join(e.catchUpWindows(ctx), e.settleWindows(ctx), e.RefreshIndex(ctx)); err != nil {
		return err
	}
	return e.journal.EndPurges(signs)
}

// rederive merges archives into the catalog again.
func (e *Engine) rederive(ctx context.Context, folders []string) error {
	var jobs []job
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(folders))) {
		jobs = append(jobs, func(context.Context) (intake, error) { return e.reread(folder) })
	}
	return e.ingest(ctx, taskRebuilding, jobs, &result.Sync{})
}

package engine

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/journal"
	"cce/engine/reply"
	"cce/engine/result"
)

// RepairOptions say what a repair may draw on, and give up.
type RepairOptions struct {
	// From is a backup of the journal, or another machine's.
	From string
	// AcceptLoss makes the journal count as sound without what cannot be recovered.
	AcceptLoss bool
}

// Repair recovers what is damaged from the spare copies, the archive's own bytes, another journal,
// the sources, the catalog and the windows' exports, in that order. Every damaged file that it replaces is kept.
func (e *Engine) Repair(ctx context.Context, options RepairOptions) (report result.Repair, err error) {
	r := &repair{engine: e, Repair: journal.Repair{Journal: e.journal}}
	if options.From != "" {
		if err := e.Confine("another journal"); err != nil {
			return report, err
		}
		dir, isJournal := journal.Find(e.absolute(options.From))
		if !isJournal {
			return report, reply.Errorf(reply.NotFound, "%s is not a journal, nor a folder with one in journals/.", e.absolute(options.From))
		}
		if r.Other, err = journal.OpenOther(dir); err != nil {
			return report, err
		}
		defer func() { err = errors.Join(err, r.Other.Close()) }()
	}
	steps := []func(context.Context) error{r.saveCatalog, r.mendFiles, r.readAgain, r.fromOther, r.fromSources, r.fromRescues, r.fromWindows, r.readAgain}
	if options.AcceptLoss {
		steps = append(steps, r.giveUp)
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return report, err
		}
	}
	for _, done := range r.Done {
		report.Repaired = append(report.Repaired, result.Problem(done))
	}
	left, err := e.Verify(ctx)
	report.Damage = left.Damage
	return report, err
}

type repair struct {
	journal.Repair
	engine *Engine
	// found is the damage at the start, and folders the archives that have any.
	found   []result.Problem
	folders []string
}

// saveCatalog goes first, as the catalog may have the last whole copy of a session.
func (r *repair) saveCatalog(ctx context.Context) error {
	e := r.engine
	before, err := e.Verify(ctx)
	folders, listErr := e.journal.ArchiveFolders()
	if err = errors.Join(err, listErr); err != nil {
		return err
	}
	r.found = before.Damage
	// A backup may yet have the frames that were given up.
	accepted, _ := e.journal.AcceptedLosses() // the check has named a list that cannot be read
	r.folders = slices.DeleteFunc(folders, func(folder string) bool {
		dir := journal.ArchivePath(folder)
		return !r.foundIn(e.journal.Path(dir)) && !slices.ContainsFunc(accepted, func(key string) bool { return strings.HasPrefix(key, dir+"/") })
	})
	if len(r.folders) == 0 {
		return nil
	}
	return e.deriving.Do(ctx, func() error {
		_, err := e.rescue(ctx)
		return err
	})
}

func (r *repair) foundIn(dir string) bool {
	return slices.ContainsFunc(r.found, func(damage result.Problem) bool {
		return strings.HasPrefix(damage.Path, dir+string(filepath.Separator))
	})
}

func (r *repair) mendFiles(ctx context.Context) error {
	e := r.engine
	return e.exclusively(ctx, func() error {
		if err := errors.Join(r.Files(), r.forgetAgain(ctx)); err != nil {
			return err
		}
		return r.eachBroken(func(folder string, generation journal.Generation) error {
			return r.Restore(folder, generation, e.Now())
		})
	})
}

// forgetAgain goes before the catalog sees what was restored, as a backup has what has been forgotten since.
func (r *repair) forgetAgain(ctx context.Context) error {
	marks, err := r.Journal.Marks()
	var ids []string
	for _, mark := range marks {
		if mark.Kind == chat.ForgetMark {
			ids = append(ids, mark.Session)
		}
	}
	if err != nil || len(ids) == 0 || len(r.Done) == 0 {
		return err
	}
	return errors.Join(r.engine.purgeWindows(ids, nil), r.engine.removeMarksOf(ctx, ids), r.Journal.RemoveKept(ids))
}

func (r *repair) eachBroken(visit func(folder string, generation journal.Generation) error) error {
	for _, folder := range r.folders {
		broken, err := r.Journal.Broken(folder)
		for _, generation := range broken {
			err = errors.Join(err, visit(folder, generation))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readAgain brings the catalog and the windows' files up to the journal as it now is.
func (r *repair) readAgain(ctx context.Context) error {
	e := r.engine
	if len(r.found)+len(r.folders) == 0 {
		return nil
	}
	if err := e.CatchUp(ctx); err != nil {
		return err
	}
	if err := e.rederive(ctx, r.folders); err != nil {
		return err
	}
	return e.deriving.Do(ctx, func() error {
		windows, err := e.catalog.Windows(ctx)
		if err == nil {
			err = e.update(ctx, func(tx *catalog.Tx) {
				for _, window := range windows {
					window.Stale = 1
					tx.PutWindow(window)
				}
			})
		}
		if err != nil {
			return err
		}
		return e.settleStale(ctx)
	})
}

// fromOther adds what the other journal has of the sessions and the knowledge that are damaged or missing.
func (r *repair) fromOther(ctx context.Context) error {
	e := r.engine
	if r.Other == nil {
		return nil
	}
	dangling, err := e.danglingReferences(ctx)
	if err != nil {
		return err
	}
	var wanted []string
	for _, reference := range dangling {
		wanted = append(wanted, chat.FileName(reference.session))
	}
	err = r.eachBroken(func(folder string, _ journal.Generation) error { wanted = append(wanted, folder); return nil })
	var jobs []job
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(append(wanted, r.emptyFolders()...)))) {
		jobs = append(jobs, func(context.Context) (intake, error) { return e.takeArchive(r.Other, folder) })
	}
	var report result.Sync
	if err == nil {
		err = e.ingest(ctx, taskReading, jobs, &report)
	}
	for _, session := range report.Sessions {
		r.Done = append(r.Done, journal.Damage{Path: e.journal.Path(journal.ArchivePath(chat.FileName(session.ID))), Message: "added what " + r.Other.Path() + " has of this session"})
	}
	if err == nil && r.foundIn(e.journal.Knowledge().Path("")) {
		err = e.putOff(ctx, e.extension.Import(ctx, r.Other, &report))
	}
	return err
}

func (r *repair) emptyFolders() []string {
	return slices.DeleteFunc(slices.Clone(r.folders), func(folder string) bool {
		archive, err := r.Journal.Archive(folder)
		return err == nil && len(archive.Generations) > 0
	})
}

// fromSources lets a sync store anew the files whose copies are damaged, which replaces those.
func (r *repair) fromSources(ctx context.Context) error {
	e := r.engine
	if len(r.folders) == 0 {
		return nil
	}
	var broken, imported []string
	err := r.eachBroken(func(folder string, generation journal.Generation) error {
		broken = append(broken, e.journal.Path(journal.ArchivePath(folder), generation.File))
		if _, err := discover.StampOf(generation.Path); err == nil && generation.Machine == "" && (generation.Imported || generation.Embedded) {
			imported = append(imported, generation.Path)
		}
		return nil
	})
	if err == nil && imported != nil {
		_, err = e.Import(ctx, imported, false)
	}
	if err == nil {
		_, err = e.Sync(ctx)
	}
	if err != nil {
		return err
	}
	return e.exclusively(ctx, func() error {
		// A sync keeps the old copy while a window is open.
		err := r.eachBroken(func(folder string, generation journal.Generation) error {
			archive, err := e.journal.Archive(folder)
			head, _ := archive.Head(generation.Path)
			if err == nil && head.File != generation.File && head.SameFile(generation) && storesAnew(head, generation) && e.journal.Inspect(folder, head).Fault == nil {
				return e.journal.Prune(folder, []journal.Generation{generation}, e.Now())
			}
			path := e.journal.Path(journal.ArchivePath(folder), generation.File)
			broken = slices.DeleteFunc(broken, func(other string) bool { return other == path })
			return err
		})
		for _, path := range broken {
			r.Done = append(r.Done, journal.Damage{Path: path, Message: "stored anew from its source"})
		}
		// A folder that was gone has frames again, by which to write its records.
		return errors.Join(err, r.Files())
	})
}

// fromRescues settles for what the catalog had of the sessions that are still damaged.
func (r *repair) fromRescues(ctx context.Context) error {
	e := r.engine
	for _, folder := range r.emptyFolders() {
		if shelf := e.journal.Beside(folder); shelf.Sound(rescuedJSON) {
			if _, err := e.Import(ctx, []string{shelf.Path(rescuedJSON)}, false); err != nil {
				return err
			}
		}
	}
	return e.exclusively(ctx, func() error {
		return errors.Join(r.Files(), r.acceptFrames(e.rescueCovers, "its turns are read from the cache's copy; only a backup has the source's own bytes and images"))
	})
}

func (r *repair) acceptFrames(wanted func(folder string, generation journal.Generation) bool, why string) error {
	return r.eachBroken(func(folder string, generation journal.Generation) error {
		if !wanted(folder, generation) {
			return nil
		}
		path := r.Journal.Path(journal.ArchivePath(folder), generation.File)
		return r.accept(r.engine.lossKey(path, r.Journal.Inspect(folder, generation).Fault.Error()), path, why)
	})
}

func (r *repair) accept(key, path, why string) error {
	accepted, err := r.Journal.AcceptedLosses()
	if err != nil || slices.Contains(accepted, key) {
		return err
	}
	r.Done = append(r.Done, journal.Damage{Path: path, Message: why})
	return r.Journal.AcceptLosses(append(accepted, key))
}

// giveUp makes the journal count as sound with what it has.
func (r *repair) giveUp(ctx context.Context) error {
	r.AcceptLoss = true
	e := r.engine
	err := e.exclusively(ctx, func() error {
		all := func(string, journal.Generation) bool { return true }
		return errors.Join(r.Files(), r.acceptFrames(all, "its damaged frames are given up; the others are still read"))
	})
	if err = cmp.Or(err, r.readAgain(ctx)); err != nil {
		return err
	}
	return e.exclusively(ctx, func() error {
		dangling, err := e.danglingReferences(ctx)
		for _, reference := range dangling {
			err = errors.Join(err, r.accept(reference.ref(), reference.Path, strings.TrimSuffix(reference.ref(), "/")+" is given up; what names it stays"))
		}
		return err
	})
}

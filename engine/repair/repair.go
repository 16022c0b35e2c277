// Package repair finds damage to the journal, and recovers from it.
package repair

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"cce/engine/activity"
	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/forget"
	"cce/engine/home"
	"cce/engine/indexer"
	"cce/engine/ingest"
	"cce/engine/journal"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/store"
	"cce/engine/window"
)

// Service checks the journal, mends it, and remakes its cache.
type Service struct {
	Home       *home.Home
	Activity   *activity.Tracker
	Journal    *journal.Journal
	Catalog    *catalog.Catalog
	Store      *store.Store
	Archives   *store.Archives
	Indexer    *indexer.Indexer
	Pipeline   *ingest.Pipeline
	Syncer     *ingest.Syncer
	Importer   *ingest.Importer
	Updater    *window.Updater
	Forget     *forget.Service
	Redactions *forget.Redactions
	Knowledge  interface {
		ingest.KnowledgeImporter
		Verify(context.Context) ([]result.Problem, error)
	}
	Remote interface {
		Recover(ctx context.Context, folders []string) ([]result.Problem, error)
	}
}

// Options say what a repair may draw on, and give up.
type Options struct {
	// From is a backup of the journal, or another machine's.
	From string
	// AcceptLoss makes the journal count as sound without what cannot be recovered.
	AcceptLoss bool
}

// Run recovers what is damaged from the spare copies, the archive's own bytes, another journal,
// the remote, the sources, the catalog and the windows' exports, in that order. Every damaged file that it replaces is kept.
func (s *Service) Run(ctx context.Context, options Options) (report result.Repair, err error) {
	r := &repairing{Service: s, mend: journal.Repair{Journal: s.Journal}}
	if options.From != "" {
		if err := s.Home.Confine("another journal"); err != nil {
			return report, err
		}
		dir, isJournal := journal.Find(s.Home.Absolute(options.From))
		if !isJournal {
			return report, reply.Errorf(reply.NotFound,
				"%s is not a journal, nor a folder with one in journals/.", s.Home.Absolute(options.From))
		}
		if r.mend.Other, err = journal.OpenOther(dir); err != nil {
			return report, err
		}
		defer func() { err = errors.Join(err, r.mend.Other.Close()) }()
	}
	steps := []func(context.Context) error{
		r.saveCatalog, r.mendFiles, r.readAgain, r.fromOther, r.fromRemote, r.fromSources, r.fromRescues, r.fromWindows,
		r.readAgain, s.Redactions.ApplyAgain,
	}
	if options.AcceptLoss {
		steps = append(steps, r.giveUp)
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return report, err
		}
	}
	report.Repaired = r.mend.Done
	left, err := s.Verify(ctx)
	report.Damage = left.Damage
	return report, err
}

// repairing is the state of one repair.
type repairing struct {
	*Service
	mend journal.Repair
	// found is the damage at the start, and folders the archives that have any.
	found   []result.Problem
	folders []string
}

// note records what was done to a file.
func (r *repairing) note(path, message string) {
	r.mend.Done = append(r.mend.Done, result.Problem{Path: path, Message: message})
}

// saveCatalog goes first, as the catalog may have the last whole copy of a session.
func (r *repairing) saveCatalog(ctx context.Context) error {
	before, err := r.Verify(ctx)
	folders, listErr := r.Journal.Archives.Folders()
	if err = errors.Join(err, listErr); err != nil {
		return err
	}
	r.found = before.Damage
	// A backup may yet have the frames that were given up.
	accepted, _ := r.Journal.AcceptedLosses() // the check has named a list that cannot be read
	r.folders = slices.DeleteFunc(folders, func(folder string) bool {
		dir := journal.ArchivePath(folder)
		return !r.foundIn(r.Journal.Path(dir)) && !slices.ContainsFunc(accepted, func(key string) bool {
			return strings.HasPrefix(key, dir+"/")
		})
	})
	if len(r.folders) == 0 {
		return nil
	}
	return r.Store.Deriving.Do(ctx, func() error {
		_, err := r.Archives.Rescue(ctx)
		return err
	})
}

func (r *repairing) foundIn(dir string) bool {
	return slices.ContainsFunc(r.found, func(damage result.Problem) bool {
		return strings.HasPrefix(damage.Path, dir+string(filepath.Separator))
	})
}

func (r *repairing) mendFiles(ctx context.Context) error {
	return r.Store.Exclusively(ctx, func() error {
		if err := errors.Join(r.mend.Files(), r.forgetAgain(ctx)); err != nil {
			return err
		}
		return r.eachBroken(func(folder string, generation journal.Generation) error {
			return r.mend.Restore(folder, generation, r.Home.Now())
		})
	})
}

// forgetAgain goes before the catalog sees what was restored, as a backup has what has been forgotten since.
func (r *repairing) forgetAgain(ctx context.Context) error {
	marks, err := r.Journal.Marks.All()
	var ids []string
	for _, mark := range marks {
		if mark.Kind == chat.ForgetMark {
			ids = append(ids, mark.Session)
		}
	}
	if err != nil || len(ids) == 0 || len(r.mend.Done) == 0 {
		return err
	}
	return errors.Join(r.Forget.PurgeWindows(ids, nil), r.Forget.RemoveMarksOf(ctx, ids), r.Journal.Checksums.RemoveKept(ids))
}

func (r *repairing) eachBroken(visit func(folder string, generation journal.Generation) error) error {
	for _, folder := range r.folders {
		broken, err := r.Journal.Frames.Broken(folder)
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
func (r *repairing) readAgain(ctx context.Context) error {
	if len(r.found)+len(r.folders) == 0 {
		return nil
	}
	if err := r.Store.CatchUp(ctx); err != nil {
		return err
	}
	if err := r.Pipeline.Rederive(ctx, r.folders); err != nil {
		return err
	}
	return r.Store.Deriving.Do(ctx, func() error {
		windows, err := r.Catalog.Windows.All(ctx)
		if err == nil {
			err = r.Store.Update(ctx, func(tx *catalog.Tx) {
				for _, window := range windows {
					window.Stale = 1
					tx.PutWindow(window)
				}
			})
		}
		if err != nil {
			return err
		}
		return r.Updater.UpdateStale(ctx)
	})
}

func (r *repairing) fromRemote(ctx context.Context) error {
	done, err := r.Remote.Recover(ctx, r.folders)
	r.mend.Done = append(r.mend.Done, done...)
	return err
}

// fromOther adds what the other journal has of the sessions and the knowledge that are damaged or missing.
func (r *repairing) fromOther(ctx context.Context) error {
	if r.mend.Other == nil {
		return nil
	}
	dangling, err := r.danglingReferences(ctx)
	if err != nil {
		return err
	}
	var wanted []string
	for _, reference := range dangling {
		wanted = append(wanted, chat.FileName(reference.session))
	}
	err = r.eachBroken(func(folder string, _ journal.Generation) error { wanted = append(wanted, folder); return nil })
	var jobs []ingest.Job
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(append(wanted, r.emptyFolders()...)))) {
		jobs = append(jobs, func(context.Context) (ingest.ReadResult, error) { return r.Importer.ReadArchive(r.mend.Other, folder) })
	}
	var report result.Sync
	if err == nil {
		err = r.Pipeline.Run(ctx, activity.TaskReading, jobs, &report)
	}
	for _, session := range report.Sessions {
		r.note(r.Journal.Path(journal.ArchivePath(chat.FileName(session.ID))), "added what "+r.mend.Other.Path()+" has of this session")
	}
	if err == nil && r.foundIn(r.Journal.Knowledge().Path("")) {
		err = r.Store.RetryLater(ctx, r.Knowledge.Import(ctx, r.mend.Other, &report))
	}
	return err
}

func (r *repairing) emptyFolders() []string {
	return slices.DeleteFunc(slices.Clone(r.folders), func(folder string) bool {
		archive, err := r.Journal.Archives.Get(folder)
		return err == nil && len(archive.Generations) > 0
	})
}

// fromSources lets a sync store anew the files whose copies are damaged, which replaces those.
func (r *repairing) fromSources(ctx context.Context) error {
	if len(r.folders) == 0 {
		return nil
	}
	var broken, imported []string
	err := r.eachBroken(func(folder string, generation journal.Generation) error {
		broken = append(broken, r.Journal.Path(journal.ArchivePath(folder), generation.File))
		file := discover.FileOf(generation.Path)
		_, err := discover.StampOf(file)
		if err == nil && generation.Machine == "" && (generation.Imported || generation.Embedded) && !slices.Contains(imported, file) {
			imported = append(imported, file)
		}
		return nil
	})
	if err == nil && imported != nil {
		_, err = r.Importer.Import(ctx, imported, false)
	}
	if err == nil {
		_, err = r.Syncer.Sync(ctx)
	}
	if err != nil {
		return err
	}
	return r.Store.Exclusively(ctx, func() error {
		// A sync keeps the old copy while a window is open.
		err := r.eachBroken(func(folder string, generation journal.Generation) error {
			archive, err := r.Journal.Archives.Get(folder)
			head, _ := archive.Head(generation.Path)
			if err == nil && head.File != generation.File && head.SameFile(generation) &&
				store.StoresAnew(head, generation) && r.Journal.Frames.Inspect(folder, head).Fault == nil {
				return r.Journal.Archives.Prune(folder, []journal.Generation{generation}, r.Home.Now())
			}
			path := r.Journal.Path(journal.ArchivePath(folder), generation.File)
			broken = slices.DeleteFunc(broken, func(other string) bool { return other == path })
			return err
		})
		for _, path := range broken {
			r.note(path, "stored anew from its source")
		}
		// A folder that was gone has frames again, by which to write its records.
		return errors.Join(err, r.mend.Files())
	})
}

// fromRescues falls back on what the catalog had of the sessions that are still damaged.
func (r *repairing) fromRescues(ctx context.Context) error {
	for _, folder := range r.emptyFolders() {
		if dir := r.Journal.Beside(folder); dir.Sound(store.RescuedJSON) {
			if _, err := r.Importer.Import(ctx, []string{dir.Path(store.RescuedJSON)}, false); err != nil {
				return err
			}
		}
	}
	return r.Store.Exclusively(ctx, func() error {
		const why = "its turns are read from the cache's copy; only a backup has the source's own bytes and images"
		return errors.Join(r.mend.Files(), r.acceptFrames(r.Archives.RescueCovers, why))
	})
}

func (r *repairing) acceptFrames(wanted func(folder string, generation journal.Generation) bool, why string) error {
	return r.eachBroken(func(folder string, generation journal.Generation) error {
		if !wanted(folder, generation) {
			return nil
		}
		path := r.Journal.Path(journal.ArchivePath(folder), generation.File)
		return r.accept(r.lossKey(path, r.Journal.Frames.Inspect(folder, generation).Fault.Error()), path, why)
	})
}

func (r *repairing) accept(key, path, why string) error {
	accepted, err := r.Journal.AcceptedLosses()
	if err != nil || slices.Contains(accepted, key) {
		return err
	}
	r.note(path, why)
	return r.Journal.AcceptLosses(append(accepted, key))
}

// giveUp makes the journal count as sound with what it has.
func (r *repairing) giveUp(ctx context.Context) error {
	r.mend.AcceptLoss = true
	err := r.Store.Exclusively(ctx, func() error {
		all := func(string, journal.Generation) bool { return true }
		return errors.Join(r.mend.Files(), r.acceptFrames(all, "its damaged frames are given up; the others are still read"))
	})
	if err = cmp.Or(err, r.readAgain(ctx)); err != nil {
		return err
	}
	return r.Store.Exclusively(ctx, func() error {
		dangling, err := r.danglingReferences(ctx)
		for _, reference := range dangling {
			err = errors.Join(err,
				r.accept(reference.ref(), reference.Path, strings.TrimSuffix(reference.ref(), "/")+" is given up; what names it stays"))
		}
		return err
	})
}

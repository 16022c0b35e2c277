package ingest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/journal"
	"cce/engine/logs"
	"cce/engine/merge"
	"cce/engine/result"
	"cce/engine/source"
	"cce/engine/store"
)

// derivation merges archives into the catalog. It runs under the derive lock.
type derivation struct {
	service  *Pipeline
	readings store.Readings
	// replays holds those of the large logs that were just stored whole.
	replays map[store.ReadingKey]source.Continuation
	// files holds the sources that were just read, by path.
	files map[string]catalog.File
	// imported lists the paths that were just imported.
	imported []string
	// copied marks the folders that have gained a generation from another journal.
	copied map[string]bool
	// rewritten marks the folders that have gained a generation.
	rewritten map[string]bool
	// grown means that a log has gained a frame, now or lately, so someone is at work in these sessions.
	grown  bool
	loaded map[string]*loadedArchive
}

type loadedArchive struct {
	journal.Archive
	inputs []merge.Input
	// heads holds the sources as the archive last saw them.
	heads []catalog.File
	// faults names the files whose newest copy is sound, yet cannot be read.
	faults []result.Problem
	// related lists the folders that it has to be merged with.
	related []string
	// provided and sought are the keys that it finds them by.
	provided, sought []string
}

func (d *derivation) run(ctx context.Context, folders []string, changed map[string]string, report *result.Sync) error {
	if err := d.loadRelated(ctx, folders); err != nil {
		return err
	}
	keptIDs, err := d.service.Catalog.Marks.OfKind(ctx, chat.TurnIDsMark)
	if err != nil {
		return err
	}
	type family struct {
		revisions map[string]int64
		sessions  []*catalog.Prepared
	}
	prepare := d.service.Catalog.Sessions.Prepare
	if d.grown {
		prepare = d.service.Catalog.Sessions.PrepareActive
	}
	var families []family
	titles := map[string]string{}
	for _, members := range d.families() {
		next := family{revisions: map[string]int64{}}
		inputs, given := inputsOf(members, next.revisions)
		err := d.withoutPanics(inputs, func(inputs []merge.Input) error {
			next.sessions = nil
			for _, session := range merge.Sessions(inputs, given) {
				session.AgentName = source.AgentName(session.Agent)
				session.KeepIDs(keptIDs)
				prepared, err := prepare(ctx, session)
				if err != nil {
					return err
				}
				next.sessions, titles[session.ID] = append(next.sessions, prepared), session.Title
			}
			return nil
		})
		if err != nil {
			return err
		}
		families = append(families, next)
	}
	d.reportFiles(report)
	err = d.service.Store.UpdateInSteps(ctx, 1+len(families), func(tx *catalog.Tx, step int) {
		if step == 0 {
			d.putFiles(tx)
			return
		}
		for _, id := range tx.PutFamily(families[step-1].revisions, families[step-1].sessions) {
			changed[id] = titles[id]
		}
	})
	if err == nil {
		d.rememberLinks()
	}
	return err
}

// loadRelated loads folders, and every folder that one of them is linked to.
func (d *derivation) loadRelated(ctx context.Context, folders []string) error {
	d.loaded = map[string]*loadedArchive{}
	for len(folders) > 0 {
		if err := d.readAhead(ctx, folders); err != nil {
			return err
		}
		var fresh []*loadedArchive
		for _, folder := range folders {
			if d.loaded[folder] == nil {
				archive, err := d.load(ctx, folder)
				if err != nil {
					return err
				}
				d.loaded[folder], fresh = archive, append(fresh, archive)
				if err := d.findLinks(ctx, archive); err != nil {
					return err
				}
			}
		}
		folders = nil
		err := d.service.Catalog.Update(ctx, func(tx *catalog.Tx) {
			for _, archive := range fresh {
				archive.related = tx.Link(archive.Folder, archive.provided, archive.sought)
				folders = append(folders, archive.related...)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// readAhead parses, on all cores, the generations of folders that no worker has:
// those of logs that grew, and of related sessions.
func (d *derivation) readAhead(ctx context.Context, folders []string) error {
	var parsing errgroup.Group
	parsing.SetLimit(min(runtime.GOMAXPROCS(0), maxWorkers))
	found := map[string]store.Readings{}
	for _, folder := range folders {
		if found[folder] != nil || d.loaded[folder] != nil || d.rewritten[folder] {
			continue
		}
		own := store.Readings{}
		found[folder] = own
		parsing.Go(func() error {
			archive, err := d.service.Journal.Archives.Get(folder)
			for _, generation := range slices.DeleteFunc(archive.Generations, store.ReadFromBase) {
				key := store.KeyOf(folder, generation)
				if _, known := d.readings[key]; !known && d.grown {
					own[key] = d.readRecent(ctx, folder, generation)
				} else if !known && !d.canGoOn(folder, generation) {
					own.Of(d.service.Archives, folder, generation)
				}
			}
			return err
		})
	}
	err := parsing.Wait()
	for _, own := range found {
		maps.Copy(d.readings, own)
	}
	return err
}

func (d *derivation) load(ctx context.Context, folder string) (*loadedArchive, error) {
	archive, err := d.service.Journal.Archives.Get(folder)
	if err == nil && d.rewritten[folder] {
		// Only what has been read counts as new, and no worker has read a copy.
		for _, generation := range archive.Generations {
			if d.copied[folder] && generation.Machine != "" {
				d.readings.Of(d.service.Archives, folder, generation)
			}
		}
		archive, err = d.service.Archives.Prune(ctx, archive, d.readings)
	}
	for _, generation := range archive.Generations {
		key := store.KeyOf(folder, generation)
		if _, known := d.readings[key]; !known && d.canGoOn(folder, generation) {
			d.readings[key], d.grown = d.readRecent(ctx, folder, generation), true
		}
	}
	if err == nil && (d.copied[folder] || len(d.files)+len(d.imported) > 0) {
		archive, err = d.service.Archives.Thin(ctx, archive, d.readings)
	}
	if err == nil {
		err = d.service.Archives.KeepReadings(archive, d.readings)
	}
	loaded := &loadedArchive{Archive: archive}
	for i, generation := range archive.Generations {
		read := d.readings.Of(d.service.Archives, folder, generation)
		if replay := d.replays[store.KeyOf(folder, generation)]; source.CanSave(replay) {
			d.noteUnsaved(ctx, d.service.Archives.Recent.SaveCheckpoint(folder, generation, replay))
		}
		newest := !slices.ContainsFunc(archive.Generations[i+1:], generation.SameFile)
		_, broken := errors.AsType[*journal.BrokenError](read.Err)
		if newest && generation.Machine == "" {
			loaded.heads = append(loaded.heads, headFile(folder, generation, read, broken))
		}
		if newest && read.Err != nil && !broken {
			loaded.faults = append(loaded.faults, result.Problem{Path: generation.Path, Message: read.Err.Error()})
		}
		if read.Err != nil && !newest && !broken {
			continue // a file that was caught half written
		}
		if broken {
			// The fault may pass, as when a restore is still copying, so the folder is read again when any of its files changes.
			loaded.Revision = d.service.Journal.Archives.DamagedRevision(folder)
			if err == nil {
				err = d.service.Store.RetryLater(ctx, d.service.Archives.SaveRescue(ctx, archive.Session, folder))
			}
			loaded.inputs = append(loaded.inputs, d.service.Archives.Salvage(archive, i, read.Err)...)
		} else {
			loaded.inputs = append(loaded.inputs, store.InputOf(archive, i, read))
		}
	}
	for _, damage := range archive.Damage {
		if len(loaded.inputs) > 0 {
			last := &loaded.inputs[len(loaded.inputs)-1]
			last.Warnings = append(slices.Clip(last.Warnings), fmt.Sprintf("%s is damaged: %s", damage.Path, damage.Message))
		}
	}
	if err == nil && len(d.files)+len(d.imported) > 0 {
		err = d.service.Store.RetryLater(ctx, d.service.Archives.NoteRepeats(archive))
	}
	return loaded, err
}

// canGoOn reports whether a log need not be replayed for a change to a file beside it, such as a title. A rebuild replays all.
func (d *derivation) canGoOn(folder string, generation journal.Generation) bool {
	return len(d.files) > 0 && !store.ReadFromBase(generation) && d.service.Archives.Recent.Has(folder, generation)
}

func (d *derivation) readRecent(ctx context.Context, folder string, generation journal.Generation) store.Parsed {
	read, unsaved := d.service.Archives.Recent.Parse(folder, generation)
	d.noteUnsaved(ctx, unsaved)
	return read
}

// noteUnsaved logs the failure to save a checkpoint, without which a log is only replayed again.
func (d *derivation) noteUnsaved(ctx context.Context, err error) {
	if err != nil {
		d.service.Store.Home.Log.Write(ctx, slog.LevelWarn, logs.Cache, "a checkpoint could not be saved", "error", err)
	}
}

// mayBeUnfinished reports whether only the source itself can tell that it is not empty or cut off.
func (a *loadedArchive) mayBeUnfinished(path string) bool {
	head, _ := a.Head(path)
	last := head.Last()
	return last.Recoded || last.To != last.Size || last.To == 0
}

func headFile(folder string, generation journal.Generation, read store.Parsed, broken bool) catalog.File {
	last := generation.Last()
	file := catalog.File{
		Path: generation.Path, Size: last.Size, ModTime: last.ModTime, Workspace: generation.Workspace.Key, Archive: folder,
	}
	if read.Err == nil {
		file.Warnings = strings.Join(read.Reading.Warnings, "\n")
	} else if !broken {
		file.Problem = read.Err.Error()
	}
	switch {
	case source.IsBundle(generation.Path):
		file.Archive, file.Status = "", catalog.Unsure
	case generation.Imported:
		file.Status = catalog.Unsure // should it lie under a root, a sync has yet to place it
	case broken:
		file.Status = catalog.Broken
	}
	return file
}

// families groups the loaded folders that are linked, directly or through others.
func (d *derivation) families() [][]*loadedArchive {
	neighbours := map[string][]string{}
	for folder, archive := range d.loaded {
		for _, other := range archive.related {
			neighbours[folder], neighbours[other] = append(neighbours[folder], other), append(neighbours[other], folder)
		}
	}
	var families [][]*loadedArchive
	placed := map[string]bool{}
	for _, first := range slices.Sorted(maps.Keys(d.loaded)) {
		var family []*loadedArchive
		for queue := []string{first}; len(queue) > 0; queue = queue[1:] {
			if folder := queue[0]; !placed[folder] {
				placed[folder], family, queue = true, append(family, d.loaded[folder]), append(queue, neighbours[folder]...)
			}
		}
		if family != nil {
			families = append(families, family)
		}
	}
	return families
}

// inputsOf returns what merge needs of a family, and adds its folders to revisions.
func inputsOf(family []*loadedArchive, revisions map[string]int64) (inputs []merge.Input, titles map[string]string) {
	titles = map[string]string{}
	for _, archive := range family {
		inputs, titles[archive.Session], revisions[archive.Folder] = append(inputs, archive.inputs...), archive.Title(), archive.Revision
	}
	return inputs, titles
}

// reportFiles gives each file that was just read its problem and warnings, which
// for a log that grew only the archive can tell.
func (d *derivation) reportFiles(report *result.Sync) {
	warnings := map[string][]string{}
	for _, archive := range d.loaded {
		for _, in := range archive.inputs {
			if !in.Unreadable {
				warnings[in.Path] = in.Warnings
			}
		}
		for _, fault := range archive.faults {
			if slices.Contains(d.imported, fault.Path) || d.copied[archive.Folder] {
				report.Errors = append(report.Errors, fault)
			}
		}
		for _, head := range archive.heads {
			if file, justRead := d.files[head.Path]; justRead && file.Archive == archive.Folder && file.Status == "" {
				file.Problem, file.Warnings, file.Status = head.Problem, head.Warnings, head.Status
				d.files[head.Path] = file
			}
		}
	}
	for _, path := range append(slices.Sorted(maps.Keys(d.files)), d.imported...) {
		if file := d.files[path]; file.Archive != "" && file.Problem != "" {
			report.Errors = append(report.Errors, result.Problem{Path: path, Message: file.Problem})
			continue
		}
		for _, warning := range warnings[path] {
			report.Warnings = append(report.Warnings, result.Problem{Path: path, Message: warning})
		}
	}
}

// putFiles records the sources just read, and those that the catalog lacks after
// a rebuild, so that the next sync does not read them again.
func (d *derivation) putFiles(tx *catalog.Tx) {
	for _, archive := range d.loaded {
		tx.PutFaults(archive.Folder, archive.faults)
		for _, head := range archive.heads {
			if _, justRead := d.files[head.Path]; justRead {
				continue
			}
			file, _, isDocument := discover.SplitDocument(head.Path)
			if isDocument && tx.HasFile(file) && !tx.HasFile(head.Path) {
				continue // its store no longer lists it
			}
			if _, err := discover.StampOf(file); err == nil {
				if head.Status == "" && (isDocument || (head.Problem == "" && archive.mayBeUnfinished(head.Path))) {
					head.Status = catalog.Unsure
				}
				tx.PutArchivedFile(head)
			}
		}
	}
	for _, file := range d.files {
		tx.PutFile(file)
	}
}

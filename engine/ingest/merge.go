package ingest

import (
	"context"
	"maps"
	"slices"

	"cce/engine/catalog"
	"cce/engine/chat"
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

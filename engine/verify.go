package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/result"
)

// Verify checks every hash in the journal, and that every manifest and mark
// names sessions and turns that are there.
func (e *Engine) Verify(ctx context.Context) (result.Verify, error) {
	if e.catalog.Check(ctx) != nil {
		if err := e.CatchUp(ctx); err != nil {
			return result.Verify{}, err
		}
	}
	var audit journal.Audit
	err := e.deriving.Do(ctx, func() (err error) {
		if audit, err = e.journal.Verify(); err != nil {
			return err
		}
		dangling, err := e.danglingReferences(ctx)
		unpurged, forgetErr := e.unpurged(ctx)
		audit.Damage = slices.Concat(audit.Damage, dangling, unpurged)
		return errors.Join(err, forgetErr)
	})
	report := result.Verify{Archives: audit.Archives, Frames: audit.Frames, Windows: audit.Windows, Marks: audit.Marks}
	if err == nil {
		report.Damage, err = e.extension.Verify(ctx)
	}
	for _, damage := range audit.Damage {
		report.Damage = append(report.Damage, result.Problem(damage))
	}
	slices.SortStableFunc(report.Damage, func(a, b result.Problem) int { return cmp.Compare(a.Path, b.Path) })
	return report, err
}

func (e *Engine) unpurged(ctx context.Context) (damage []journal.Damage, err error) {
	forgotten, err := e.forgotten(ctx)
	for folder, id := range forgotten {
		if e.journal.HasArchive(folder) {
			damage = append(damage, journal.Damage{Path: e.journal.Path(journal.ArchivePath(folder)),
				Message: fmt.Sprintf("session %s is forgotten but still stored; cce forget %[1]s --yes says why", id)})
		}
	}
	return damage, err
}

func (e *Engine) danglingReferences(ctx context.Context) (damage []journal.Damage, err error) {
	overview, err := e.catalog.Overview(ctx)
	if err != nil {
		return nil, err
	}
	finders := map[string]func(id, version string) *chat.TurnSummary{}
	for _, session := range overview.Sessions {
		find := session.TurnFinder()
		for _, id := range append([]string{session.ID}, session.Stored.Aliases...) {
			finders[id] = find
		}
	}
	check := func(path, what, session string, turns ...string) {
		find := finders[session]
		if find == nil {
			damage = append(damage, journal.Damage{Path: path, Message: fmt.Sprintf("%s names session %s, which the archive lacks", what, session)})
			return
		}
		for _, turn := range turns {
			if turn != "" && find(turn, "") == nil {
				damage = append(damage, journal.Damage{Path: path, Message: fmt.Sprintf("%s names turn %s, which session %s lacks", what, turn, session)})
			}
		}
	}
	for _, window := range overview.Windows {
		// The audit has named a manifest that cannot be read.
		manifest, _ := e.journal.Manifest(journal.RefOf(window.Window))
		for _, export := range manifest.Exports {
			check(e.journal.ManifestPath(journal.RefOf(window.Window)), "the manifest", export.SessionID, export.TurnIDs...)
		}
	}
	byMachine, _, err := e.journal.MarksByMachine()
	for machine, marks := range byMachine {
		for _, mark := range marks {
			if mark.Session != "" && mark.Kind != chat.ForgetMark {
				check(e.journal.Path("marks", machine+".jsonl"), "mark "+mark.ID, mark.Session, mark.Turn)
			}
		}
	}
	return damage, err
}

package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/result"
)

// danglingReference is a mark or manifest that names a session, or a turn of one, that the archive lacks.
type danglingReference struct {
	result.Problem
	session, turn string
}

func (d danglingReference) ref() string { return d.session + "/" + d.turn }

func (s *Service) danglingReferences(ctx context.Context) (dangling []danglingReference, err error) {
	// In the middle of a rebuild, turns that are only not read yet would seem gone.
	if state, err := s.Catalog.State(ctx); err != nil || !state.Complete {
		return nil, err
	}
	overview, overviewErr := s.Catalog.Overview(ctx)
	forgotten, err := s.Store.Forgotten(ctx)
	if err = errors.Join(err, overviewErr); err != nil {
		return nil, err
	}
	accepted, _ := s.Journal.AcceptedLosses() // the audit names a list that cannot be read
	finders := map[string]func(id, version string) *chat.TurnSummary{}
	for _, session := range overview.Sessions {
		find := session.TurnFinder()
		for _, id := range append([]string{session.ID}, session.Stored.Aliases...) {
			finders[id] = find
		}
	}
	check := func(path, what, session string, turns ...string) {
		add := func(turn, message string) {
			found := danglingReference{result.Problem{Path: path, Message: message}, session, turn}
			if !slices.Contains(accepted, found.ref()) {
				dangling = append(dangling, found)
			}
		}
		// One that is being forgotten loses its turns a few at a time.
		if forgotten[chat.FileName(session)] != "" {
			return
		}
		find := finders[session]
		if find == nil {
			add("", fmt.Sprintf("%s names session %s, which the archive lacks", what, session))
		}
		for _, turn := range turns {
			if find != nil && turn != "" && find(turn, "") == nil {
				add(turn, fmt.Sprintf("%s names turn %s, which session %s lacks", what, turn, session))
			}
		}
	}
	for _, window := range overview.Windows {
		// The audit has named a manifest that cannot be read.
		manifest, _ := s.Journal.Windows.Manifest(journal.RefOf(window.Window))
		for _, export := range manifest.Exports {
			check(s.Journal.Windows.ManifestPath(journal.RefOf(window.Window)), "the manifest", export.SessionID, export.TurnIDs...)
		}
	}
	byMachine, _, err := s.Journal.Marks.ByMachine()
	for machine, marks := range byMachine {
		for _, mark := range marks {
			if mark.Session != "" && mark.Kind != chat.ForgetMark {
				check(s.Journal.Path("marks", machine+".jsonl"), "mark "+mark.ID, mark.Session, mark.Turn)
			}
		}
	}
	return dangling, err
}

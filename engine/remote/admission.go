package remote

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sync"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/ingest"
	"cce/engine/journal"
	"cce/engine/remote/pack"
	"cce/engine/result"
	"cce/engine/store"
)

// admission says what may pass between this journal and the remote, either way. Sessions go by their hashes.
type admission struct {
	round *round
	// restricts means that something is excluded.
	restricts bool
	// state is the catalog's at the last refresh. It is zero once the round itself has changed an archive.
	state catalog.State
	// stored holds the archives.
	stored map[string]storedArchive
	// refused holds the sessions that are not stored here again, and forgotten those of them that no machine is to keep.
	refused, forgotten map[string]bool
	// withheld holds the turns that forgotten forks wrote to other sessions.
	withheld map[string]bool
	// names holds, once it has been asked for, the archives of each session by each of its ids.
	names map[string][]string

	// doubt names a file that keeps it from being known whether some cards are excluded.
	doubt result.Problem

	mu     sync.Mutex
	policy *ingest.Policy
}

type storedArchive struct {
	folder   string
	revision int64
}

// verdict says whether an archive of some revision is excluded.
type verdict struct {
	Revision int64 `json:"revision"`
	Excluded bool  `json:"excluded"`
}

func hashOfSession(id string) string { return hashOfFolder(chat.FileName(id)) }

func hashOfFolder(folder string) string { return pack.Hash("session", folder) }

func hashOfTurn(session, turn string) string { return pack.Hash("turn", chat.FileName(session), turn) }

// refresh looks at the journal again, if it has changed.
func (a *admission) refresh(ctx context.Context) error {
	state, err := a.round.Catalog.State(ctx)
	if err != nil || state == a.state {
		return err
	}
	forgets, err := a.round.Catalog.Marks.OfKind(ctx, chat.ForgetMark)
	if err != nil {
		return err
	}
	a.refused, a.forgotten, a.withheld, a.stored, a.names = map[string]bool{}, map[string]bool{}, map[string]bool{}, nil, nil
	forks := map[string]string{}
	for _, mark := range forgets {
		a.refused[hashOfSession(mark.Session)] = true
		if mark.To != "" {
			a.refused[hashOfSession(mark.To)] = true
		}
		if mark.To+mark.Transcript == "" && !mark.Local {
			a.forgotten[hashOfSession(mark.Session)] = true
		}
		for _, turn := range mark.Turns {
			forks[hashOfTurn(mark.Transcript, turn)] = hashOfSession(mark.Session)
		}
	}
	for turn, fork := range forks {
		a.withheld[turn] = a.forgotten[fork]
	}
	revisions, err := a.round.Journal.Archives.Revisions(nil)
	a.state, a.stored = state, make(map[string]storedArchive, len(revisions))
	for folder, revision := range revisions {
		a.stored[hashOfFolder(folder)] = storedArchive{folder, revision}
	}
	return err
}

// outdate makes the next refresh look, as not every change to an archive shows in the catalog.
func (a *admission) outdate() { a.state = catalog.State{} }

// rules returns the policy, which takes a scan to work out.
func (a *admission) rules(ctx context.Context) (ingest.Policy, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.policy == nil {
		policy, err := a.round.Rules.ImportPolicy(ctx)
		if err != nil {
			return policy, err
		}
		a.policy = &policy
	}
	return *a.policy, nil
}

// inDoubt names a file for which something was held back in this round, if there is one.
func (a *admission) inDoubt() result.Problem {
	if a.policy == nil {
		return a.doubt
	}
	return cmp.Or(a.doubt, a.policy.Exclusion.Doubt())
}

// excludesWorkspace reports whether any of some workspaces is excluded.
func (a *admission) excludesWorkspace(ctx context.Context, workspaces ...chat.Workspace) (bool, error) {
	if !a.restricts || len(workspaces) == 0 {
		return false, nil
	}
	policy, err := a.rules(ctx)
	return err == nil && slices.ContainsFunc(workspaces, func(w chat.Workspace) bool {
		return w.Key != chat.AllKey && policy.Exclusion.KeepsOut("", w)
	}), err
}

// excludesText reports whether a session is excluded for one of its files.
func (a *admission) excludesText(ctx context.Context, id string, origin journal.Origin,
	read func(func(io.Reader) error) error) (bool, error) {
	if !a.restricts {
		return false, nil
	}
	policy, err := a.rules(ctx)
	return err == nil && policy.KeepsOutStored(id, origin, read), err
}

// excludesStored reports whether a session that is already here is now excluded.
func (a *admission) excludesStored(ctx context.Context, session string) (bool, error) {
	stored, found := a.stored[session]
	known := a.round.notes.Excluded[session]
	if !a.restricts || !found || known.Revision == stored.revision {
		return known.Excluded, nil
	}
	archive, err := a.round.Journal.Archives.Get(stored.folder)
	excluded := false
	for _, generation := range archive.Generations {
		if err == nil && !excluded {
			excluded, err = a.excludesText(ctx, archive.Session, generation.Origin, func(use func(io.Reader) error) error {
				return a.round.Journal.Frames.Read(stored.folder, generation, use)
			})
		}
	}
	if err == nil {
		a.round.notes.Excluded[session] = verdict{stored.revision, excluded}
	}
	return excluded, err
}

// shares reports whether a session is here and not excluded, so that what was said of it may pass.
func (a *admission) shares(ctx context.Context, session string) (bool, error) {
	archives, err := a.archivesOf(ctx, session)
	for _, archive := range archives {
		if excluded, err := a.excludesStored(ctx, archive); excluded || err != nil {
			return false, err
		}
	}
	return len(archives) > 0 && !a.refused[session], err
}

// archivesOf also finds a session whose id is not that of an archive.
func (a *admission) archivesOf(ctx context.Context, session string) ([]string, error) {
	if _, found := a.stored[session]; found || a.refused[session] {
		return []string{session}, nil
	}
	if a.names == nil {
		overview, err := a.round.Catalog.Overview(ctx)
		if err != nil {
			return nil, err
		}
		a.names = map[string][]string{}
		for _, summary := range overview.Sessions {
			for _, id := range append([]string{summary.ID}, summary.Stored.Aliases...) {
				for _, folder := range store.ArchivesOf(summary.Stored) {
					a.names[hashOfSession(id)] = append(a.names[hashOfSession(id)], hashOfFolder(folder))
				}
			}
		}
	}
	return a.names[session], nil
}

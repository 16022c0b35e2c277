package repo

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/gitrepo"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/source"
)

// Commits lists the commits that a session or else a window led to, and its edits that were never committed.
func (s *Service) Commits(ctx context.Context, session, window string) (result.Commits, error) {
	switch {
	case (session == "") == (window == ""):
		return result.Commits{}, reply.Errorf(reply.BadRequest, "Name either a session or a window.")
	case session != "":
		return s.ofSession(ctx, session)
	}
	return s.ofWindow(ctx, window)
}

func (s *Service) ofSession(ctx context.Context, id string) (result.Commits, error) {
	session, err := s.Sessions.Find(ctx, id)
	if err != nil {
		return result.Commits{}, err
	}
	part := query.SessionTurns{Session: session}
	for i := range session.Turns {
		part.Turns = append(part.Turns, &session.Turns[i])
	}
	return s.commitsOf(ctx, session.Title, []query.SessionTurns{part})
}

func (s *Service) ofWindow(ctx context.Context, id string) (result.Commits, error) {
	window, err := s.Windows.Find(ctx, id)
	if err != nil {
		return result.Commits{}, err
	}
	snapshot, err := s.Snapshots.Current(ctx)
	if err != nil {
		return result.Commits{}, err
	}
	return s.commitsOf(ctx, window.Title(), snapshot.InWindow[window.ID])
}

// work is some turns that edited files or made commits.
type work struct {
	places map[int64]catalog.Place
	bodies map[int64]chat.Turn
}

func (s *Service) commitsOf(ctx context.Context, title string, parts []query.SessionTurns) (result.Commits, error) {
	answer, w := result.Commits{Title: title}, work{map[int64]catalog.Place{}, map[int64]chat.Turn{}}
	if s.Home.Config.Confined {
		answer.Notes = []string{"The demo reads no repository."}
		return answer, nil
	}
	for _, part := range parts {
		for _, turn := range part.Turns {
			if !turn.IsCopy() {
				w.places[turn.Row] = catalog.Place{Session: part.Session, Turn: turn}
			}
		}
	}
	folders := map[string]bool{}
	err := s.Catalog.Sessions.EachTurn(ctx, slices.Collect(maps.Keys(w.places)), func(row int64, body chat.Turn) {
		workspace := w.places[row].Session.Workspace
		for part := range body.AllParts() {
			if len(part.Edits()) > 0 || part.RunsCommit() {
				w.bodies[row] = body
				full := query.FullPath(workspace, cmp.Or(part.Path, "file"))
				if file, local := source.LocalPath(s.Scanner, workspace.Remote, full); local {
					folders[filepath.Dir(file)] = true
				}
			}
		}
	})
	if err != nil || len(w.bodies) == 0 {
		return answer, err
	}
	tops, err := s.checkoutsOf(ctx, folders, parts)
	if len(tops) == 0 {
		answer.Notes = []string{"Its files are not in a git repository on this machine."}
	}
	for _, top := range tops {
		if err == nil {
			err = s.addCommits(ctx, top, w, &answer)
		}
	}
	slices.SortStableFunc(answer.Commits, func(a, b result.Commit) int { return cmp.Compare(b.Time, a.Time) })
	return answer, err
}

// checkoutsOf returns a working tree for each repository that some folders are in. A session whose own is out of reach has its project's.
func (s *Service) checkoutsOf(ctx context.Context, folders map[string]bool, parts []query.SessionTurns) (tops []string, err error) {
	var known []chat.Repository
	add := func(place gitrepo.Place) {
		if identity := place.Identity(s.Home.Config.Machine); place.Dir != "" && !slices.ContainsFunc(known, identity.Same) {
			known, tops = append(known, identity), append(tops, place.Top)
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		add(gitrepo.At(resolved(folder)))
	}
	for _, part := range parts {
		if own := s.Identities.placeOf(part.Session.Workspace); own.Dir != "" {
			add(own)
			continue
		}
		project, err := s.Projects.Of(ctx, part.Session.ID)
		if err != nil {
			return nil, err
		}
		all, err := s.Catalog.Sessions.Workspaces(ctx)
		if err != nil {
			return nil, err
		}
		for _, other := range all {
			if project.Has(other.Key) || other.Name == part.Session.Stored.Workspace.Name {
				add(s.Identities.placeOf(other.Workspace))
			}
		}
	}
	return tops, nil
}

// maxChanges is how many files of commits are read for one repository, the oldest first.
const maxChanges = 1000

// addCommits adds what one repository has of some work.
func (s *Service) addCommits(ctx context.Context, top string, w work, answer *result.Commits) error {
	c, err := s.open(ctx, top)
	defer c.close()
	if err != nil {
		return err
	}
	l, err := s.newLocator(ctx, c.top)
	if err != nil {
		return err
	}
	var own []*turn
	var since chat.Time
	locate := l.remembering(ctx)
	for row, body := range w.bodies {
		t := newTurn(w.places[row], body, nil, func(used string) location { return locate(w.places[row].Session, used) })
		t.edits = slices.DeleteFunc(t.edits, func(e *edit) bool { return e.trust != trusted })
		own, since = append(own, t), chat.Earliest(since, t.began)
	}
	slices.SortFunc(own, compareTurns)
	var commits []gitrepo.Commit
	if err = c.noGit; err == nil {
		commits, err = c.git.Since(ctx, since)
	}
	if err != nil {
		answer.Notes = append(answer.Notes, fmt.Sprintf("The commits of %s cannot be read: %v.", top, err))
		return ctx.Err()
	}
	complete, err := keepChangesOf(c, own, commits)
	if err != nil {
		return err
	}
	committed, compared := map[editID]bool{}, map[*edit]*edit{}
	found, err := s.explain(ctx, c, commits, func(ev *evidence, commit gitrepo.Commit, f fileChange) {
		for _, t := range own {
			for i, e := range t.edits {
				// The evidence's copy knows what was there before it.
				if twin := ev.turns[t.Turn.Row]; twin != nil && len(twin.edits) == len(t.edits) {
					compared[e], e = twin.edits[i], twin.edits[i]
				}
				id := editID{t.Turn.Row, pathKey(e.path)}
				related := len(f.before.Lines) == 0 ||
					slices.ContainsFunc(ev.names[pathKey(f.paths[0])], func(p string) bool { return pathKey(p) == id.path })
				if related && !committed[id] && t.began <= deadline(commit) && e.madeIn(f) {
					committed[id] = true
				}
			}
			isFile := func(at location) bool { return pathKey(at.path) == pathKey(f.paths[len(f.paths)-1]) }
			if (len(f.after.Lines) == 0 || len(f.paths) > 1) && t.began <= deadline(commit) && slices.ContainsFunc(t.deleted, isFile) {
				committed[editID{t.Turn.Row, pathKey(f.paths[len(f.paths)-1])}] = true
			}
		}
	})
	if err != nil {
		return err
	}
	for i, commit := range commits {
		maps.DeleteFunc(found[i].shares, func(row int64, _ *result.Reason) bool { return w.places[row].Turn == nil })
		if len(found[i].shares) > 0 {
			answer.Commits = append(answer.Commits, found[i].result(c, commit))
		}
	}
	if !complete {
		c.note(fmt.Sprintf("Only the first %s to its files in %s were read.", result.Count(maxChanges, "change"), top))
	}
	// A note means that some commits are unknown, and any of them may have an edit.
	if answer.Notes = append(answer.Notes, c.notes...); len(c.notes) > 0 {
		return nil
	}
	edits, err := uncommitted(c, own, committed, compared)
	answer.Uncommitted = append(answer.Uncommitted, edits...)
	return err
}

// keepChangesOf leaves commits with only their changes to the files that some turns edited. It reports whether that is all of those.
func keepChangesOf(c *checkout, turns []*turn, commits []gitrepo.Commit) (complete bool, err error) {
	edited := map[string]bool{}
	// A file that is gone may have been renamed before it was ever committed, so any new file may be it.
	lost := false
	for _, t := range turns {
		for _, e := range t.edits {
			edited[pathKey(e.path)] = true
			lost = lost || c.lacks(e.path)
		}
		for _, at := range t.deleted {
			edited[pathKey(at.path)] = true
		}
	}
	changes, guesses := 0, 0
	deletesEdited := func(change gitrepo.Change) bool { return isDeletion(change) && edited[pathKey(change.Path)] }
	for i := range slices.Backward(commits) {
		if slices.ContainsFunc(commits[i].Changes, deletesEdited) {
			if commits[i].Changes, err = c.withRenames(commits[i].Changes); err != nil {
				return false, err
			}
		}
		commits[i].Changes = slices.DeleteFunc(commits[i].Changes, func(change gitrepo.Change) bool {
			if edited[pathKey(change.OldPath)] || edited[pathKey(change.Path)] {
				edited[pathKey(change.Path)], changes = true, changes+1
				return changes > maxChanges
			}
			if !lost || change.OldBlob != "" {
				return true
			}
			guesses++
			return guesses > maxChanges/4
		})
	}
	return changes <= maxChanges, nil
}

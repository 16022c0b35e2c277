package knowledge

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"sync"

	"cce/engine/activity"
	"cce/engine/discover"
	"cce/engine/disk"
	"cce/engine/home"
	"cce/engine/journal"
	"cce/engine/reply"
	"cce/engine/result"
)

// publisher writes the briefings, and what goes to repositories.
type publisher struct {
	home     *home.Home
	activity *activity.Tracker
	projects projectFinder
	lock     *journal.Lock
	dir      journal.Dir
	files    *cardFiles
	cards    *Cards
	// tracked is the last revision that the history was compared with. The lock guards it.
	tracked string

	mu        sync.Mutex
	published publication
}

const briefingsFile document[result.Briefings] = result.BriefingsFile

// publication is what came of handing the knowledge on.
type publication struct {
	// problems lists what could not be done in each project's repository, by key, and under no key what is wrong with cards.
	problems map[string][]result.Problem
	watched  []string
	// revision changes with anything that a page shows.
	revision string
}

// write makes a change under the lock, then brings what Copilot is given up to date.
func (s *publisher) write(ctx context.Context, change func() error) error {
	defer s.activity.Touch()
	return s.lock.Do(ctx, func() error {
		// A file that cannot be read keeps no change from being made to the others.
		t, untracked := s.track(ctx)
		if err := change(); err != nil {
			return err
		}
		reply.NoteWrite(ctx)
		if untracked == nil {
			untracked = t.followChange(ctx)
		}
		// The next sync publishes what a full disk kept back, and warns while it cannot.
		if err := cmp.Or(s.publish(ctx), untracked); err != nil && !disk.IsFull(err) {
			return fmt.Errorf("the change is saved, but could not be handed on: %w", err)
		}
		return nil
	})
}

// refresh publishes, and brings the history up to date with what a hand or a repository has changed. The caller holds the lock.
func (s *publisher) refresh(ctx context.Context) error {
	if err := s.publish(ctx); err != nil || s.tracked == s.last().revision {
		return err
	}
	t, err := s.track(ctx)
	if err == nil {
		err = t.settle(ctx)
	}
	if err == nil {
		s.tracked = s.last().revision
	}
	return err
}

// publish brings up to date what Copilot is given: the cards and the managed block
// in the repositories that have opted in, and the hook's briefings. The caller holds the lock.
func (s *publisher) publish(ctx context.Context) error {
	list, err := s.projects.List(ctx)
	if err != nil {
		return err
	}
	k, err := s.gather()
	if err != nil {
		return err
	}
	next := publication{problems: map[string][]result.Problem{}}
	briefings := result.Briefings{ByFolder: map[string]string{}}
	// A project that is not saved has knowledge only if a hand wrote its name in a card.
	projects := slices.DeleteFunc(slices.Clone(list.Projects), func(project result.Project) bool {
		return !project.Saved && !slices.ContainsFunc(k.cards.all, func(c card) bool { return belongs(project, c.Project) })
	})
	for _, project := range projects {
		if next.problems[project.Key], err = s.writeRepository(project, &k, &next); err != nil {
			return err
		}
	}
	next.problems[""] = slices.Concat(k.cards.problems, orphans(k.cards, list.Projects))
	for _, project := range projects {
		text := k.briefing(project).text()
		for _, w := range project.Workspaces {
			briefings.ByFolder[w.Folder()] = text
		}
	}
	briefings.Elsewhere = k.briefing(elsewhere).text()
	s.remember(next, k)
	if _, err := briefingsFile.load(s.dir); err != nil && s.dir.Remove(result.BriefingsFile) != nil {
		return err
	}
	return briefingsFile.change(s.dir, func(stored *result.Briefings) error { *stored = briefings; return nil })
}

// orphans names the cards whose project is none that is known, as after a slip of the hand.
func orphans(set cardSet, projects []result.Project) (problems []result.Problem) {
	known := map[string]bool{"": true}
	for _, c := range set.all {
		if known[c.Project] || slices.ContainsFunc(projects, func(p result.Project) bool { return belongs(p, c.Project) }) {
			known[c.Project] = true
		} else {
			problems = append(problems,
				result.Problem{Path: c.Path, Message: "there is no project “" + c.Project + "”, so no chat is given this card"})
		}
	}
	return problems
}

// writeRepository does what a project has opted in to. Its error is the journal's; the repository's are problems.
func (s *publisher) writeRepository(project result.Project, k *known, next *publication) (problems []result.Problem, err error) {
	own, folders := k.contexts[project.Key], s.cards.foldersHere(project)
	problems = lapsed(k.contexts, project)
	if !own.SyncCards && !own.Instructions {
		return problems, nil
	}
	if len(folders) == 0 {
		return append(problems,
			result.Problem{Path: project.Path, Message: "the folder is not on this machine, so nothing is written to it"}), nil
	}
	var unsynced, unwritten []result.Problem
	beforeSync := *k
	if own.SyncCards {
		next.watched = append(next.watched, filepath.Join(folders[0], repositoryCards))
		if unsynced, err = s.syncCards(project, folders[0], k.cards); err == nil {
			k.cards, err = s.files.load()
		}
	}
	if own.Instructions && err == nil {
		unwritten, err = s.keepBlock(folders[0], beforeSync.block(project), k.block(project))
	}
	return slices.Concat(problems, unsynced, unwritten), err
}

// lapsed names the repositories that had opted in before they were merged into a project.
// That permission does not pass on, as it would share the other project's cards too.
func lapsed(contexts map[string]result.Context, project result.Project) (problems []result.Problem) {
	for _, w := range project.Workspaces {
		if before := contexts[w.Key]; w.Key != project.Key && (before.Instructions || before.SyncCards) {
			problems = append(problems, result.Problem{Path: w.Path, Message: "since its merge into “" + project.Name +
				"”, its block and cards are no longer kept up; split it off again, or save that project's context to accept this"})
		}
	}
	return problems
}

// remember keeps a publication, and tells the open pages if another process or a hand has changed anything.
func (s *publisher) remember(next publication, k known) {
	var versions []string
	for _, c := range k.cards.all {
		versions = append(versions, c.Version)
		if c.Pinned {
			next.watched = append(next.watched, c.Path)
		}
	}
	for _, name := range []string{string(learningsFile), string(queueFile), string(contextsFile)} {
		stamp, _ := discover.StampOf(s.dir.Path(name)) // a missing file has the zero stamp
		versions = append(versions, stamp.Modified().String())
	}
	next.revision = digest(versions...)
	s.mu.Lock()
	same := next.revision == s.published.revision && reflect.DeepEqual(next.problems, s.published.problems)
	s.published = next
	s.mu.Unlock()
	if !same {
		s.activity.Touch()
	}
}

// last returns the outcome of the last publish.
func (s *publisher) last() publication {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.published
}

package knowledge

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/knowledge/history"
	"cce/engine/result"
)

const historyFile document[history.Log] = "history.json"

// tracker is the history and the files that it is about, for as long as the lock is held.
type tracker struct {
	dir      journal.Dir
	files    *cardFiles
	projects projectFinder
	log      history.Log
	held     holdings
	state    history.State
}

// track reads the history, and records what has changed since it was saved. The caller holds the lock.
func (s *publisher) track(ctx context.Context) (t *tracker, err error) {
	t = &tracker{dir: s.dir, files: s.files, projects: s.projects}
	if t.log, err = historyFile.load(s.dir); err != nil {
		return nil, err
	}
	return t, t.record(ctx)
}

func (t *tracker) record(ctx context.Context) error {
	set, err := t.files.load()
	if err == nil {
		t.held, err = readHoldings(t.dir, set)
	}
	if err != nil {
		return err
	}
	list, err := t.projects.List(ctx)
	if err == nil {
		t.state, err = t.held.entries(t.log, placesIn(list.Projects))
	}
	if err == nil {
		t.log.Record(t.state, resolve)
	}
	return err
}

// placesIn returns a function that gives the workspace that a card's or a learning's project stands for.
func placesIn(projects []result.Project) func(of string) chat.Workspace {
	known := map[string]chat.Workspace{"": {}}
	for _, project := range projects {
		for _, w := range project.Workspaces {
			known[w.Key] = w
		}
	}
	return func(of string) chat.Workspace {
		if _, asked := known[of]; !asked {
			known[of] = chat.Workspace{Key: of, Name: of}
			if at := slices.IndexFunc(projects, func(p result.Project) bool { return belongs(p, of) }); at >= 0 {
				known[of] = projects[at].Workspace
			} else if filepath.IsAbs(of) {
				known[of] = chat.Workspace{Name: filepath.Base(of), Path: of}
			}
		}
		return known[of]
	}
}

// followChange records a change that was made through CCE. Only what such a change removes counts as deleted.
func (t *tracker) followChange(ctx context.Context) error {
	before, held := t.state, t.held
	if err := t.record(ctx); err != nil {
		return err
	}
	for name, entry := range before {
		if _, there := t.state[name]; !there && (entry.File == "" || !t.dir.Has(entry.File)) {
			t.log.Delete(name, entry.Place)
		}
	}
	err := t.settle(ctx)
	noteChange(ctx, held, t.held)
	return err
}

// settle makes the files what the heads say, and saves the history.
func (t *tracker) settle(ctx context.Context) error {
	if err := t.redactHeads(ctx); err != nil {
		return err
	}
	due := t.log.Due(t.state, resolve)
	// The texts are saved first, so that the next call finishes what a crash interrupts.
	if err := t.save(due); err != nil || len(due) == 0 {
		return err
	}
	byKind := map[string]map[string]string{}
	for name, text := range due {
		kind, id, _ := strings.Cut(name, "/")
		if byKind[kind] == nil {
			byKind[kind] = map[string]string{}
		}
		byKind[kind][id] = text
	}
	if err := errors.Join(t.writeCards(byKind[cardEntry]), writeDocuments(t.dir, byKind)); err != nil {
		return err
	}
	for name, text := range due {
		if text == "" {
			t.log.Removed(name)
		}
	}
	if err := t.record(ctx); err != nil {
		return err
	}
	return t.save(nil)
}

func (t *tracker) save(due map[string]string) error {
	return historyFile.change(t.dir, func(stored *history.Log) error { *stored = t.log.Trimmed(t.state, due); return nil })
}

// writeCards stores cards' files, by id. An empty text removes one.
func (t *tracker) writeCards(due map[string]string) error {
	for id, text := range due {
		ours, there := t.held.cards.exactly(id)
		c, err := cardIn(text)
		switch {
		case text == "":
			err = t.dir.Remove(ours.name)
		case err != nil:
		case there:
			err = t.files.write(ours.name, c.file)
		case !t.unreadable(t.log.Shown[cardEntry+"/"+id].File):
			err = t.files.write(t.files.freeName(c), c.file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// unreadable is true of a file that may be half-way through an edit by hand. Its card waits until it is mended or removed.
func (t *tracker) unreadable(name string) bool {
	return slices.ContainsFunc(t.held.cards.problems, func(p result.Problem) bool { return p.Path == t.dir.Path(name) })
}

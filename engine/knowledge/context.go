package knowledge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"cce/engine/home"
	"cce/engine/input"
	"cce/engine/journal"
	"cce/engine/reply"
	"cce/engine/result"
)

// Contexts keeps each project's goals, conventions and opt-ins.
type Contexts struct {
	home      *home.Home
	projects  projectFinder
	dir       journal.Dir
	cards     *Cards
	publisher *publisher
}

// contextsFile holds each project's context, by key.
const contextsFile document[map[string]result.Context] = "contexts.json"

// contextOf includes the texts of the projects that were merged into this one.
func contextOf(contexts map[string]result.Context, project result.Project) result.Context {
	own := contexts[project.Key]
	for _, w := range project.Workspaces {
		if w.Key != project.Key {
			other := contexts[w.Key]
			own.Goals, own.Stack = joinTexts(own.Goals, other.Goals), joinTexts(own.Stack, other.Stack)
			own.Conventions = joinTexts(own.Conventions, other.Conventions)
		}
	}
	return own
}

// joinTexts puts b after a, unless a already has those lines.
func joinTexts(a, b string) string {
	if a == "" || b == "" || strings.Contains("\n"+a+"\n", "\n"+b+"\n") {
		return cmp.Or(a, b)
	}
	return a + "\n\n" + b
}

// Get returns a project's context, and what a new chat in it is told.
func (s *Contexts) Get(ctx context.Context, projectText string) (shown result.ProjectContext, err error) {
	if shown.Project, err = s.oneProject(ctx, projectText); err != nil {
		return shown, err
	}
	known, err := s.publisher.gather()
	if err != nil {
		return shown, err
	}
	told := known.briefing(shown.Project)
	shown.Context = contextOf(known.contexts, shown.Project)
	shown.Briefing = told.text()
	shown.Budget = known.budget
	shown.LeftOut = told.leftOut
	shown.Version = versionOf(shown.Context)
	shown.Errors = s.publisher.last().problems[shown.Project.Key]
	return shown, nil
}

func versionOf(c result.Context) string { return digest(fmt.Sprintf("%#v", c)) }

func (s *Contexts) oneProject(ctx context.Context, text string) (result.Project, error) {
	project, err := s.projects.named(ctx, text)
	if err == nil && (project.Key == "" || project.Unassigned()) {
		err = reply.Errorf(reply.BadRequest, "Name a project, by its name or its folder.")
	}
	return project, err
}

// ContextChange holds the fields of a context to set. A nil one stays as it is.
type ContextChange struct {
	Goals        *string `json:"goals" form:"goals"`
	Conventions  *string `json:"conventions" form:"conventions"`
	Stack        *string `json:"stack" form:"stack"`
	Instructions *bool   `json:"instructions" form:"instructions"`
	SyncCards    *bool   `json:"sync_cards" form:"sync_cards"`
	// Version, if given, is that of the context as it was read.
	Version string `json:"version" form:"version"`
}

func (c ContextChange) applyTo(own *result.Context) error {
	if c.Version != "" && c.Version != versionOf(*own) {
		return reply.Errorf(reply.StaleEdit,
			"The context was changed after you opened it, so nothing was saved. Copy your text, and load it again.")
	}
	var problems [3]error
	own.Goals, problems[0] = input.Text("text of the goals", *cmp.Or(c.Goals, &own.Goals), maxText)
	own.Conventions, problems[1] = input.Text("text of the conventions", *cmp.Or(c.Conventions, &own.Conventions), maxText)
	own.Stack, problems[2] = input.Text("text of the stack", *cmp.Or(c.Stack, &own.Stack), maxText)
	own.Instructions, own.SyncCards = *cmp.Or(c.Instructions, &own.Instructions), *cmp.Or(c.SyncCards, &own.SyncCards)
	return errors.Join(problems[:]...)
}

// Set changes a project's context. Turning the managed block off takes this journal's lines out of it.
func (s *Contexts) Set(ctx context.Context, projectText string, change ContextChange) (result.ProjectContext, error) {
	project, err := s.oneProject(ctx, projectText)
	if err != nil {
		return result.ProjectContext{}, err
	}
	var problems []result.Problem
	err = s.publisher.write(ctx, func() error {
		return contextsFile.change(s.dir, func(contexts *map[string]result.Context) error {
			before := contextOf(*contexts, project)
			after := before
			err := change.applyTo(&after)
			if err == nil && (after.Instructions || after.SyncCards) {
				err = s.home.Confine(project.Path)
			}
			if folders := s.cards.foldersHere(project); err == nil && len(folders) > 0 {
				problems, err = s.reconsider(folders[0], before, after)
			}
			if err != nil {
				return err
			}
			storeContext(contexts, project, before, after)
			return s.projects.marks.SaveProject(ctx, project)
		})
	})
	if err != nil {
		return result.ProjectContext{}, err
	}
	shown, err := s.Get(ctx, project.Key)
	shown.Errors, shown.Changed = append(problems, shown.Errors...), true
	return shown, err
}

// reconsider undoes what a project has opted out of, and has its block written afresh.
func (s *Contexts) reconsider(folder string, before, after result.Context) (problems []result.Problem, err error) {
	if before.Instructions && !after.Instructions {
		problems, err = s.publisher.leaveBlock(folder)
	}
	if err == nil && !after.SyncCards {
		err = agreementsFile.change(s.dir, func(all *map[string]map[string]agreement) error { delete(*all, folder); return nil })
	}
	return problems, errors.Join(err, blocksFile.change(s.dir, func(written *map[string]string) error {
		if last, known := (*written)[folder]; known {
			(*written)[folder] = outdated + strings.TrimPrefix(last, outdated)
		}
		return nil
	}))
}

// storeContext moves only the texts that changed to the project's own entry. The
// others stay with the workspace that brought them, and leave with it if it is split off.
func storeContext(contexts *map[string]result.Context, project result.Project, before, after result.Context) {
	for _, w := range project.Workspaces {
		entry, kept := (*contexts)[w.Key], result.Context{}
		if w.Key == project.Key {
			kept = after
		}
		if after.Goals == before.Goals {
			kept.Goals = entry.Goals
		}
		if after.Conventions == before.Conventions {
			kept.Conventions = entry.Conventions
		}
		if after.Stack == before.Stack {
			kept.Stack = entry.Stack
		}
		put(contexts, w.Key, kept)
		if kept == (result.Context{}) {
			delete(*contexts, w.Key)
		}
	}
}

package knowledge

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"cce/engine"
	"cce/engine/reply"
	"cce/engine/result"
)

// contextsFile holds each project's context, by key.
const contextsFile document[map[string]result.Context] = "contexts.json"

// contextOf takes in the texts of the projects that were merged into this one.
func contextOf(contexts map[string]result.Context, project result.Project) result.Context {
	own := contexts[project.Key]
	join := func(a, b string) string { return strings.TrimSpace(a + "\n\n" + b) }
	for _, w := range project.Workspaces {
		if other := contexts[w.Key]; w.Key != project.Key {
			own.Goals, own.Conventions, own.Stack = join(own.Goals, other.Goals), join(own.Conventions, other.Conventions), join(own.Stack, other.Stack)
		}
	}
	return own
}

// Context returns a project's context, and what a new chat in it is told.
func (b *Base) Context(ctx context.Context, projectText string) (shown result.ProjectContext, err error) {
	if shown.Project, err = b.oneProject(ctx, projectText); err != nil {
		return shown, err
	}
	known, err := b.gather()
	if err != nil {
		return shown, err
	}
	told := known.briefing(shown.Project)
	shown.Context, shown.Briefing, shown.Budget, shown.LeftOut = contextOf(known.contexts, shown.Project), told.text(), known.budget, told.leftOut
	b.mu.Lock()
	defer b.mu.Unlock()
	shown.Errors = b.published.problems[shown.Project.Key]
	return shown, nil
}

func (b *Base) oneProject(ctx context.Context, text string) (result.Project, error) {
	project, err := b.project(ctx, text)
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
}

func (c ContextChange) applyTo(own *result.Context) error {
	var problems [3]error
	own.Goals, problems[0] = engine.Typed("text of the goals", *cmp.Or(c.Goals, &own.Goals), maxText)
	own.Conventions, problems[1] = engine.Typed("text of the conventions", *cmp.Or(c.Conventions, &own.Conventions), maxText)
	own.Stack, problems[2] = engine.Typed("text of the stack", *cmp.Or(c.Stack, &own.Stack), maxText)
	own.Instructions, own.SyncCards = *cmp.Or(c.Instructions, &own.Instructions), *cmp.Or(c.SyncCards, &own.SyncCards)
	return errors.Join(problems[:]...)
}

// SetContext changes a project's context. Turning the managed block off takes it out of its file.
func (b *Base) SetContext(ctx context.Context, projectText string, change ContextChange) (result.ProjectContext, error) {
	project, err := b.oneProject(ctx, projectText)
	if err != nil {
		return result.ProjectContext{}, err
	}
	err = b.write(ctx, func() error {
		return contextsFile.change(b.shelf, func(contexts *map[string]result.Context) error {
			own := contextOf(*contexts, project)
			hadBlock := own.Instructions
			err := change.applyTo(&own)
			if err == nil && (own.Instructions || own.SyncCards) {
				err = b.engine.Confine(project.Path)
			}
			if folders := b.foldersHere(project); err == nil && hadBlock && !own.Instructions && len(folders) > 0 {
				err = writeBlock(folders[0], "")
			}
			if err != nil {
				return err
			}
			for _, w := range project.Workspaces {
				delete(*contexts, w.Key)
			}
			put(contexts, project.Key, own)
			return b.engine.SaveProject(ctx, project)
		})
	})
	if err != nil {
		return result.ProjectContext{}, err
	}
	shown, err := b.Context(ctx, project.Key)
	shown.Changed = true
	return shown, err
}

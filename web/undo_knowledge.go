package web

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/labstack/echo/v4"

	"cce/engine/knowledge"
	"cce/engine/marks"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
)

// undoing offers to undo what a write does to cards, proposals and learnings.
func undoing(base *knowledge.Base, write operation) operation {
	return func(c echo.Context) (reply.Outcome, error) {
		ctx, undo := base.Undoable(c.Request().Context())
		c.SetRequest(c.Request().WithContext(ctx))
		outcome, err := write(c)
		if undo.Possible() {
			offerUndo(ctx, undo.Run)
		}
		return outcome, err
	}
}

// undoableProjects makes the changes to projects, and offers to undo each.
type undoableProjects struct {
	projects *query.Projects
	sessions *query.Sessions
	marker   *marks.Service
	contexts *knowledge.Contexts
}

// shapes lists the projects without what a new chat changes.
func (u undoableProjects) shapes(ctx context.Context) (map[string]result.Project, error) {
	list, err := u.projects.List(ctx)
	shapes := map[string]result.Project{}
	for _, project := range list.Projects {
		project.Sessions, project.Active = 0, 0
		shapes[project.Key] = project
	}
	return shapes, err
}

func (u undoableProjects) change(ctx context.Context, p projectParams) (result.ProjectChange, error) {
	write := func() (result.ProjectChange, error) {
		return u.marker.ChangeProject(ctx, p.Project, marks.ProjectChange{Name: p.Name, Merge: p.Merge, Split: p.Split})
	}
	return undoable(ctx, u.shapes, write, func(ctx context.Context, before map[string]result.Project) error {
		now, err := u.shapes(ctx)
		if err != nil {
			return err
		}
		return u.marker.RestoreProjects(ctx, slices.DeleteFunc(slices.Collect(maps.Values(before)), func(was result.Project) bool {
			return reflect.DeepEqual(was, now[was.Key])
		}))
	})
}

func (u undoableProjects) bind(ctx context.Context, p bindParams) (result.Mark, error) {
	read := func(ctx context.Context) (bindParams, error) {
		session, err := u.sessions.Find(ctx, p.Session)
		if err != nil {
			return bindParams{}, err
		}
		return bindParams{session.ID, session.BoundTo, session.Dismissed}, nil
	}
	return undoable(ctx, read,
		func() (result.Mark, error) { return u.marker.Bind(ctx, p.Session, p.Project, p.Dismiss) },
		func(ctx context.Context, was bindParams) error {
			return errorOf(u.marker.Bind(ctx, was.Session, was.Project, was.Dismiss))
		})
}

func (u undoableProjects) setContext(ctx context.Context, p contextParams) (result.ProjectContext, error) {
	read := func(ctx context.Context) (result.Context, error) {
		shown, err := u.contexts.Get(ctx, p.Project)
		return shown.Context, err
	}
	return undoable(ctx, read,
		func() (result.ProjectContext, error) { return u.contexts.Set(ctx, p.Project, p.ContextChange) },
		func(ctx context.Context, was result.Context) error {
			return errorOf(u.contexts.Set(ctx, p.Project, knowledge.ContextChange{
				Goals: &was.Goals, Conventions: &was.Conventions, Stack: &was.Stack,
				Instructions: &was.Instructions, SyncCards: &was.SyncCards,
			}))
		})
}

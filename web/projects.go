package web

import (
	"cmp"
	"context"
	"slices"

	"github.com/a-h/templ"

	"cce/engine/knowledge"
	"cce/engine/marks"
	"cce/engine/query"
	"cce/engine/result"
	"cce/views/form"
	tabs "cce/views/knowledge"
)

type (
	projectParams struct {
		Project string `form:"project" json:"project"`
		Name    string `form:"name" json:"name"`
		Merge   string `form:"merge" json:"merge"`
		Split   string `form:"split" json:"split"`
	}
	bindParams struct {
		Session string `form:"session" json:"session"`
		Project string `form:"project" json:"project"`
		Dismiss bool   `form:"dismiss" json:"dismiss"`
	}
	contextParams struct {
		Project string `form:"project" json:"project"`
		knowledge.ContextChange
	}
)

const placedShown = 30

func projectRoutes(r *router, projects *query.Projects, sessions *query.Sessions, marker *marks.Service, contexts *knowledge.Contexts) {
	tab(r, "/sessions", func(ctx context.Context, f tabs.TabFrame, _ struct{}) (_ templ.Component, err error) {
		if f.Projects, err = projects.SuggestMerges(ctx); err != nil {
			return nil, err
		}
		latest, err := projects.Placed(ctx, f.Project, query.Page{Limit: placedShown})
		return tabs.Placement(f, latest), err
	})
	r.read("/projects", plain(projects.SuggestMerges))
	name := func(ctx context.Context, t target) (form.Fields, error) {
		project, err := projects.Find(ctx, t.Project)
		return form.One("name", project.Name), err
	}
	r.edit("/projects", name, bound(func(ctx context.Context, p projectParams) (result.ProjectChange, error) {
		return marker.ChangeProject(ctx, p.Project, marks.ProjectChange{Name: p.Name, Merge: p.Merge, Split: p.Split})
	}))
	boundTo := func(ctx context.Context, t target) (form.Fields, error) {
		key, err := sessions.BoundTo(ctx, t.Session)
		return form.One("project", key), err
	}
	r.edit("/bind", boundTo, bound(func(ctx context.Context, p bindParams) (result.Mark, error) {
		return marker.Bind(ctx, p.Session, p.Project, p.Dismiss)
	}))

	// The tab shows the project that was active last, unless one is chosen.
	tab(r, "/context", func(ctx context.Context, f tabs.TabFrame, _ struct{}) (templ.Component, error) {
		if len(f.Projects.Projects) == 0 {
			return tabs.Context(f, result.ProjectContext{}), nil
		}
		latest := slices.MaxFunc(f.Projects.Projects, func(a, b result.Project) int { return cmp.Compare(a.Active, b.Active) })
		shown, err := contexts.Get(ctx, cmp.Or(f.Project, latest.Key))
		f.Project = shown.Project.Key
		return tabs.Context(f, shown), err
	})
	r.read("/context", ofProject(contexts.Get))
	current := func(ctx context.Context, t target) (form.Fields, error) {
		shown, err := contexts.Get(ctx, t.Project)
		return form.OfContext(shown), err
	}
	r.edit("/context", current, bound(func(ctx context.Context, p contextParams) (result.ProjectContext, error) {
		return contexts.Set(ctx, p.Project, p.ContextChange)
	}))
}

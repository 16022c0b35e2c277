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
	"cce/views/ui"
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
	show := func(ctx context.Context, f tabs.TabFrame, _ struct{}) (templ.Component, error) {
		latest, err := projects.Placed(ctx, f.Project, query.Page{Limit: placedShown})
		if err != nil {
			return nil, err
		}
		// The sessions that are in no project have a stand-in, which has no page.
		chosen, unknown := projects.Find(ctx, f.Project)
		if f.Project == "" || (unknown == nil && chosen.Unassigned()) {
			f.Projects, err = projects.SuggestMerges(ctx)
			return tabs.Projects(f, latest), err
		}
		shown, err := contexts.Get(ctx, f.Project)
		f.Project = shown.Project.Key
		return tabs.Project(f, shown, latest), err
	}
	tab(r, "/projects", show)
	tab(r, "/sessions", show)
	// This address shows the project that was active last, unless one is chosen.
	tab(r, "/context", func(ctx context.Context, f tabs.TabFrame, none struct{}) (templ.Component, error) {
		if f.Project == "" && len(f.Projects.Projects) > 0 {
			f.Project = slices.MaxFunc(f.Projects.Projects, func(a, b result.Project) int { return cmp.Compare(a.Active, b.Active) }).Key
		}
		return show(ctx, f, none)
	})

	writes := undoableProjects{projects, sessions, marker, contexts}
	r.read("/projects", plain(projects.SuggestMerges))
	name := func(ctx context.Context, t target) (form.Fields, error) {
		project, err := projects.Find(ctx, t.Project)
		return form.One("name", project.Name), err
	}
	// What is left of a project has another key if its first folder is split off.
	r.edit("/projects", name, opening(writes.change, func(p projectParams, changed result.ProjectChange) string {
		return ui.When(p.Split != "", tabs.ProjectLink(changed.Project.Key))
	}))
	boundTo := func(ctx context.Context, t target) (form.Fields, error) {
		key, err := sessions.BoundTo(ctx, t.Session)
		return form.One("project", key), err
	}
	r.edit("/bind", boundTo, bound(writes.bind))

	r.read("/context", ofProject(contexts.Get))
	current := func(ctx context.Context, t target) (form.Fields, error) {
		shown, err := contexts.Get(ctx, t.Project)
		return form.OfContext(shown), err
	}
	r.edit("/context", current, bound(writes.setContext))
}

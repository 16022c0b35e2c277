package web

import (
	"context"

	"github.com/a-h/templ"

	"cce/engine/knowledge"
	"cce/engine/result"
	"cce/views/form"
	tabs "cce/views/knowledge"
)

type (
	learningParams struct {
		ID   string  `param:"id" json:"-"`
		Text *string `form:"text" json:"text"`
	}
	observationsParams struct {
		Paging
		Project string `query:"project"`
		Type    string `query:"type"`
	}
)

// learningRoutes serves learnings, and the observations and tasks that they come from.
func learningRoutes(r *router, base *knowledge.Base) {
	learnings, tasks := base.Learnings, base.Tasks
	for _, path := range []string{"/learnings", "/workbench"} {
		tab(r, path, func(ctx context.Context, f tabs.TabFrame, _ struct{}) (templ.Component, error) {
			list, err := learnings.List(ctx, f.Project)
			return tabs.Learnings(f, list), err
		})
	}
	r.read("/learnings", ofProject(learnings.List))
	r.write("/learnings", undoing(base, bound(func(ctx context.Context, p knowledge.Lesson) (result.Learned, error) {
		return learnings.Learn(ctx, p, result.Confirmed)
	})))
	current := fieldsOf(learnings.Get, func(l result.Learning) form.Fields { return form.One("text", l.Text) })
	r.edit("/learnings/:id/confirm", current, undoing(base, bound(func(ctx context.Context, p learningParams) (result.Learned, error) {
		return learnings.Confirm(ctx, p.ID, p.Text)
	})))
	r.edit("/learnings/:id/discard", current, undoing(base, ofID(learnings.Discard)))
	r.write("/learnings/unmute", undoing(base, bound(func(ctx context.Context, p knowledge.Lesson) (result.Done, error) {
		return learnings.Unmute(ctx, p.Kind)
	})))

	r.read("/observations", bound(func(ctx context.Context, p observationsParams) (result.Observations, error) {
		return learnings.Observations(ctx, p.Project, p.Type, p.page())
	}))
	r.read("/tasks", plain(tasks.List))
	r.write("/tasks", bound(tasks.Start))
	r.write("/tasks/:id/retry", ofID(tasks.Retry))
	r.write("/tasks/:id/cancel", ofID(func(_ context.Context, id string) (result.TaskChange, error) { return tasks.Cancel(id) }))
}

package web

import (
	"context"

	"github.com/a-h/templ"

	"cce/engine/knowledge"
	"cce/engine/query"
	"cce/engine/result"
	tabs "cce/views/knowledge"
)

type clearParams struct {
	Project string   `form:"project" json:"project"`
	IDs     []string `form:"ids" json:"ids"`
}

func queueRoutes(r *router, base *knowledge.Base) {
	queue := base.Queue
	for _, path := range []string{"/suggestions", "/queue", "/intelligence"} {
		tab(r, path, func(ctx context.Context, f tabs.TabFrame, _ struct{}) (templ.Component, error) {
			shown, err := suggestions(ctx, base, f)
			return tabs.Suggestions(shown), err
		})
	}
	tab(r, "/queue/:id", func(ctx context.Context, f tabs.TabFrame, p idParam) (templ.Component, error) {
		proposal, err := queue.Proposal(ctx, p.ID)
		return tabs.EditProposal(f, proposal), err
	})
	r.read("/queue", ofProject(queue.Show))
	r.write("/queue/:id/approve", undoing(base, bound(func(ctx context.Context, p cardParams) (result.CardDetail, error) {
		return queue.Approve(ctx, p.ID, p.CardChange, p.Into)
	})))
	r.write("/queue/:id/reject", undoing(base, ofID(queue.Reject)))
	r.write("/queue/clear", undoing(base, bound(func(ctx context.Context, p clearParams) (result.Done, error) {
		return queue.Clear(ctx, p.Project, p.IDs...)
	})))
}

func suggestions(ctx context.Context, base *knowledge.Base, f tabs.TabFrame) (shown tabs.SuggestionsPage, err error) {
	shown.TabFrame = f
	if shown.Queue, err = base.Queue.Show(ctx, f.Project); err != nil {
		return shown, err
	}
	if shown.Learnings, err = base.Learnings.List(ctx, f.Project); err != nil {
		return shown, err
	}
	if shown.Tasks, err = base.Tasks.List(ctx); err != nil {
		return shown, err
	}
	observed, err := base.Learnings.Observations(ctx, f.Project, "", query.Page{Limit: 1})
	shown.Types = observed.Counts
	return shown, err
}

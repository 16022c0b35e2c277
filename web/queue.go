package web

import (
	"context"

	"github.com/a-h/templ"

	"cce/engine/knowledge"
	"cce/engine/result"
	tabs "cce/views/knowledge"
)

type clearParams struct {
	Project string   `form:"project" json:"project"`
	IDs     []string `form:"ids" json:"ids"`
}

func queueRoutes(r *router, queue *knowledge.Queue) {
	tab(r, "/queue", func(ctx context.Context, f tabs.TabFrame, _ struct{}) (templ.Component, error) {
		list, err := queue.List(ctx, f.Project)
		return tabs.Queue(f, list), err
	})
	tab(r, "/queue/:id", func(ctx context.Context, f tabs.TabFrame, p idParam) (templ.Component, error) {
		proposal, err := queue.Proposal(ctx, p.ID)
		return tabs.EditProposal(f, proposal), err
	})
	r.read("/queue", ofProject(queue.List))
	r.write("/queue/:id/approve", bound(func(ctx context.Context, p cardParams) (result.CardDetail, error) {
		return queue.Approve(ctx, p.ID, p.CardChange, p.Into)
	}))
	r.write("/queue/:id/reject", ofID(queue.Reject))
	r.write("/queue/clear", bound(func(ctx context.Context, p clearParams) (result.Done, error) {
		return queue.Clear(ctx, p.Project, p.IDs...)
	}))
}

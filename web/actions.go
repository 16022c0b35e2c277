package web

import (
	"context"

	"github.com/a-h/templ"

	"cce/engine/marks"
	"cce/engine/query"
	"cce/engine/result"
	"cce/views"
	"cce/views/form"
	"cce/views/ui"
)

type (
	actionsParams struct {
		All bool `query:"all"`
	}
	actionParams struct {
		ID       string  `param:"id" json:"-"`
		Session  string  `form:"session" json:"session"`
		Turn     string  `form:"turn" json:"turn"`
		Title    *string `form:"title" json:"title"`
		Details  *string `form:"details" json:"details"`
		Priority *string `form:"priority" json:"priority"`
		Status   *string `form:"status" json:"status"`
		Tags     *string `form:"tags" json:"tags"`
	}
)

func (p actionParams) change() marks.ActionChange {
	return marks.ActionChange{Title: p.Title, Details: p.Details, Priority: p.Priority, Status: p.Status, Tags: p.Tags}
}

func actionRoutes(r *router, marker *marks.Service) {
	page(r, "/actions", func(ctx context.Context, frame ui.Frame, _ struct{}) (templ.Component, error) {
		list, err := marker.Actions(ctx, true)
		return views.Actions(frame, list), err
	})
	r.read("/actions", bound(func(ctx context.Context, p actionsParams) (result.Actions, error) { return marker.Actions(ctx, p.All) }))
	r.write("/actions", bound(func(ctx context.Context, p actionParams) (result.Action, error) {
		change := p.change()
		change.NewID = writeIDIn(ctx)
		added, err := marker.AddAction(ctx, query.Ref{Session: p.Session, Turn: p.Turn}, change)
		offerUndo(ctx, func(ctx context.Context) error { return errorOf(marker.DeleteAction(ctx, added.Action.ID)) })
		return added, err
	}))
	current := fieldsOf(marker.Action, form.OfAction)
	r.edit("/actions/:id", current, bound(func(ctx context.Context, p actionParams) (result.Action, error) {
		return changingAction(ctx, marker, p.ID, func() (result.Action, error) { return marker.ChangeAction(ctx, p.ID, p.change()) })
	}))
	r.edit("/actions/:id/delete", current, ofID(func(ctx context.Context, id string) (result.Action, error) {
		return changingAction(ctx, marker, id, func() (result.Action, error) { return marker.DeleteAction(ctx, id) })
	}))
}

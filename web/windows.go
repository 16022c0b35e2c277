package web

import (
	"context"
	"net/http"
	"slices"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"cce/engine/query"
	"cce/engine/result"
	"cce/engine/window"
	"cce/views"
	"cce/views/form"
	"cce/views/ui"
)

type windowParams struct {
	ID        string  `param:"id" json:"-"`
	Name      *string `form:"name" json:"name"`
	Note      *string `form:"note" json:"note"`
	Workspace string  `form:"workspace" json:"workspace"`
	From      string  `form:"from" json:"from"`
	To        string  `form:"to" json:"to"`
}

func (p windowParams) name() string {
	if p.Name == nil {
		return ""
	}
	return *p.Name
}

func windowRoutes(r *router, windows *window.Service, timeline *query.Timeline) {
	page(r, "/windows/:id", func(ctx context.Context, frame ui.Frame, p idParam) (templ.Component, error) {
		log, err := windows.WorkLog(ctx, p.ID)
		return views.Window(frame, log), err
	})
	r.get("/windows/:id/markdown", func(c echo.Context) error {
		log, err := windows.WorkLog(c.Request().Context(), c.Param("id"))
		if err != nil {
			return err
		}
		return c.String(http.StatusOK, log.Clipboard)
	})
	r.read("/windows", plain(windows.List))
	r.read("/windows/:id", ofID(windows.WorkLog))

	// A start edits nothing unless the new window would close one.
	wouldClose := func(ctx context.Context, t target) (form.Fields, error) {
		totals, err := timeline.Totals(ctx)
		if !slices.ContainsFunc(totals.Open, func(w result.Window) bool { return w.Workspace.Key == t.Workspace }) {
			return nil, err
		}
		return form.OfOpenWindows(totals.Open), err
	}
	r.edit("/windows", wouldClose, bound(func(ctx context.Context, p windowParams) (result.WindowChange, error) {
		return windows.Start(ctx, p.name(), p.Workspace)
	}))
	r.write("/windows/past", bound(func(ctx context.Context, p windowParams) (result.WindowChange, error) {
		return windows.Add(ctx, window.PastWindow{Name: p.name(), Workspace: p.Workspace, From: p.From, To: p.To})
	}))
	r.write("/windows/close", ofID(windows.Close))
	r.write("/windows/:id/close", ofID(windows.Close))
	current := fieldsOf(windows.Get, form.OfWindow)
	r.edit("/windows/:id", current, bound(func(ctx context.Context, p windowParams) (result.WindowChange, error) {
		return windows.Edit(ctx, p.ID, p.Name, p.Note)
	}))
	r.edit("/windows/:id/delete", current, ofID(windows.Delete))
}

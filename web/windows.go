package web

import (
	"context"
	"net/http"
	"slices"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/window"
	"cce/views"
	"cce/views/form"
	"cce/views/ui"
)

type (
	windowParams struct {
		ID        string  `param:"id" json:"-"`
		Name      *string `form:"name" json:"name"`
		Note      *string `form:"note" json:"note"`
		Workspace string  `form:"workspace" json:"workspace"`
		Stretch   string  `form:"stretch" json:"stretch"`
		From      string  `form:"from" json:"from"`
		To        string  `form:"to" json:"to"`
		// Shown is set by a page's form, which has the span only to the minute.
		Shown string `form:"was.from" json:"-"`
	}
	windowSessionParams struct {
		ID      string `param:"id" json:"-"`
		Session string `form:"session" json:"session"`
	}
	stretchesParams struct {
		Paging
		query.Scope
	}
)

// changingWindow makes an operation of a change to a window, which offers to take it back.
func changingWindow[P any](change func(context.Context, P) (result.WindowChange, error)) operation {
	return bound(func(ctx context.Context, params P) (result.WindowChange, error) {
		changed, err := change(ctx, params)
		offerUndo(ctx, changed.Undo)
		return changed, err
	})
}

func windowRoutes(r *router, windows *window.Service, timeline *query.Timeline) {
	page(r, "/windows/:id", func(ctx context.Context, frame ui.Frame, p idParam) (templ.Component, error) {
		log, err := windows.WorkLog(ctx, p.ID)
		if err != nil {
			return nil, err
		}
		leftOut, err := windows.LeftOut(ctx, log.Window.Window)
		return views.Window(frame, log, leftOut), err
	})
	r.get("/windows/:id/markdown", func(c echo.Context) error {
		log, err := windows.WorkLog(c.Request().Context(), c.Param("id"))
		if err != nil {
			return err
		}
		return c.String(http.StatusOK, log.Clipboard)
	})
	r.get("/windows/:id/manifest.json", func(c echo.Context) error {
		log, err := windows.WorkLog(c.Request().Context(), c.Param("id"))
		if err != nil {
			return err
		}
		if log.Manifest == "" {
			return reply.Errorf(reply.NotFound, "“%s” gets its manifest when it is closed.", log.Window.Title())
		}
		return c.Blob(http.StatusOK, echo.MIMEApplicationJSON, []byte(log.Manifest))
	})
	r.read("/windows", plain(windows.List))
	r.read("/windows/:id", ofID(windows.WorkLog))
	r.read("/stretches", bound(func(ctx context.Context, p stretchesParams) (result.Stretches, error) {
		return timeline.Stretches(ctx, p.Scope, p.page())
	}))
	windowWrites(r, windows, timeline)
}

func windowWrites(r *router, windows *window.Service, timeline *query.Timeline) {
	// A start edits nothing unless the new window would close one.
	wouldClose := func(ctx context.Context, t target) (form.Fields, error) {
		totals, err := timeline.Totals(ctx)
		if !slices.ContainsFunc(totals.Open, func(w result.Window) bool { return slices.Contains(w.Keys(), t.Workspace) }) {
			return nil, err
		}
		return form.OfOpenWindows(totals.Open), err
	}
	r.edit("/windows", wouldClose, changingWindow(func(ctx context.Context, p windowParams) (result.WindowChange, error) {
		return windows.Start(ctx, p.name(), p.Workspace)
	}))
	r.write("/windows/past", changingWindow(func(ctx context.Context, p windowParams) (result.WindowChange, error) {
		return windows.Add(ctx, window.PastWindow{Name: p.name(), Workspace: p.Workspace, From: p.From, To: p.To, Stretch: p.Stretch})
	}))
	closing := changingWindow(func(ctx context.Context, p idParam) (result.WindowChange, error) { return windows.Close(ctx, p.ID) })
	r.write("/windows/close", closing)
	r.write("/windows/:id/close", closing)
	current := fieldsOf(windows.Get, form.OfWindow)
	r.edit("/windows/:id", current, changingWindow(func(ctx context.Context, p windowParams) (result.WindowChange, error) {
		stored, err := windows.Get(ctx, p.ID)
		if err != nil {
			return result.WindowChange{}, err
		}
		from, to := p.typed(p.From, form.Minute(stored.Started)), p.typed(p.To, form.Minute(stored.Closed))
		return windows.Edit(ctx, stored.ID, window.Changes{Name: p.Name, Note: p.Note, From: from, To: to})
	}))
	for verb, putBack := range map[string]bool{"leave-out": false, "put-back": true} {
		r.write("/windows/:id/"+verb, changingWindow(func(ctx context.Context, p windowSessionParams) (result.WindowChange, error) {
			return windows.LeaveOut(ctx, p.ID, p.Session, putBack)
		}))
	}
	r.edit("/windows/:id/delete", current, changingWindow(func(ctx context.Context, p idParam) (result.WindowChange, error) {
		return windows.Delete(ctx, p.ID)
	}))
}

func (p windowParams) name() string {
	if p.Name == nil {
		return ""
	}
	return *p.Name
}

// typed returns nil for an end of the span that is empty, or as a page showed it. That end keeps its seconds.
func (p windowParams) typed(sent, stored string) *string {
	if sent == "" || (p.Shown != "" && sent == stored) {
		return nil
	}
	return &sent
}

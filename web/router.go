package web

import (
	"context"
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	tabs "cce/views/knowledge"
	"cce/views/ui"
)

// router adds the routes of pages, of reads and of writes.
type router struct {
	*echo.Echo
	*responder
	recent recentWrites
}

// get serves a page, or a part of one. If that meets a damaged cache, it is shown from a rebuilt one.
func (r *router) get(path string, handle echo.HandlerFunc) {
	r.Match([]string{http.MethodGet, http.MethodHead}, path, r.retrying(handle))
}

func (r *router) retrying(page echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		return r.store.Retry(c.Request().Context(), func() error { return page(c) })
	}
}

// read serves a GET of the API.
func (r *router) read(path string, call operation) { r.GET(apiPrefix+path, r.answerJSON(call)) }

// write serves a POST, of the API and of the pages' forms alike.
func (r *router) write(path string, call operation) {
	call = r.recent.once(r.frames.notices.noting(call))
	r.POST(apiPrefix+path, r.answerJSON(call), refuseQuery)
	r.POST(path, r.answerForm(call))
}

// form serves a POST that only the pages' forms make.
func (r *router) form(path string, call operation) {
	r.POST(path, r.answerForm(r.recent.once(r.frames.notices.noting(call))))
}

// edit serves a write that could undo a change which its sender has not seen.
func (r *router) edit(path string, current stored, call operation) {
	r.write(path, unlessStale(call, current))
}

// page serves what build makes of a frame and the request's parameters.
func page[P any](r *router, path string, build func(context.Context, ui.Frame, P) (templ.Component, error)) {
	r.get(path, func(c echo.Context) error { return renderFramed(c, r.frames, build) })
}

// tab is page for one of the tabs under /knowledge.
func tab[P any](r *router, path string, build func(context.Context, tabs.TabFrame, P) (templ.Component, error)) {
	page(r, "/knowledge"+path, func(ctx context.Context, frame ui.Frame, params P) (templ.Component, error) {
		projects, err := r.projects.List(ctx)
		if err != nil {
			return nil, err
		}
		return build(ctx, tabs.TabFrame{Frame: frame, Projects: projects}, params)
	})
}

package web

import (
	"context"
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"cce/engine/forget"
	"cce/engine/query"
	"cce/engine/result"
	"cce/views"
	"cce/views/ui"
)

type (
	sessionsParams struct {
		Paging
		query.Scope
		Archived bool   `query:"archived"`
		Hidden   bool   `query:"hidden"`
		Sort     string `query:"sort"`
		Order    string `query:"order"`
	}
	scrubParams struct {
		Sessions []string `json:"sessions" form:"sessions"`
		Yes      bool     `json:"yes" form:"yes"`
	}
)

func sessionRoutes(r *router, sessions *query.Sessions, forgetter *forget.Service, scrubber *forget.Scrubber) {
	list := func(ctx context.Context, p sessionsParams) (result.Sessions, error) {
		order := result.Order{By: p.Sort, Direction: p.Order}
		return sessions.List(ctx, query.SessionFilter{Scope: p.Scope, ArchiveOnly: p.Archived, Hidden: &p.Hidden, Order: order}, p.page())
	}
	page(r, "/sessions", func(ctx context.Context, frame ui.Frame, p sessionsParams) (templ.Component, error) {
		listed, err := list(ctx, p)
		return views.Sessions(views.SessionsPage{Frame: frame, List: listed, Archived: p.Archived, Hidden: p.Hidden}), err
	})
	r.read("/sessions", bound(list))
	r.read("/sessions/:id", ofID(sessions.Show))
	r.write("/scrub", bound(func(ctx context.Context, p scrubParams) (result.Scrub, error) {
		return scrubber.Run(ctx, p.Sessions, p.Yes)
	}))
	r.write("/forget", bound(func(ctx context.Context, p markParams) (result.Forget, error) {
		return forgetter.Session(ctx, p.Session, p.Yes)
	}))
	// A page asks which of the sessions that it has drafts about have been forgotten.
	r.GET("/forgotten", r.retrying(func(c echo.Context) error {
		ids, err := sessions.Forgotten(c.Request().Context(), c.QueryParams()["session"])
		if err != nil {
			return err
		}
		return c.JSON(http.StatusOK, append([]string{}, ids...))
	}))
}

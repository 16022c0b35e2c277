package web

import (
	"context"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"cce/engine/query"
	"cce/engine/result"
	"cce/engine/search"
	"cce/views"
	"cce/views/ui"
)

const (
	sessionsOnPage = 12
	hitsOfSession  = 3
	// hitsOfOneSession is for a search that is narrowed to a session.
	hitsOfOneSession = 200
	hitsInPalette    = 8
)

func (s *server) search(c echo.Context) error {
	return page(s, c, func(ctx context.Context, frame ui.Frame, p searchParams) (_ templ.Component, err error) {
		frame.Query = p.Query
		options := p.options()
		options.Limit, options.PerSession = sessionsOnPage, hitsOfSession
		query := s.engine.Search.Query(p.Query)
		if query.InSession() {
			options.PerSession = hitsOfOneSession
		}
		shown := views.SearchPage{Frame: frame, Newest: options.Newest, Offset: options.Offset, Pending: !p.Scan && query.Scans()}
		if strings.TrimSpace(p.Query) != "" && !shown.Pending {
			began := time.Now()
			shown.Found, err = s.engine.Search.Find(ctx, p.Query, options)
			shown.Took = time.Since(began)
		}
		if next := options.Offset + sessionsOnPage; next < shown.Found.Sessions {
			shown.Next = next
		}
		if targets(c, "results") {
			return views.SearchResults(shown), err
		}
		return views.Search(shown), err
	})
}

func (s *server) palette(c echo.Context) (err error) {
	typed := c.QueryParam("q")
	var found result.Search
	if strings.TrimSpace(typed) != "" && !s.engine.Search.Query(typed).Scans() {
		if found, err = s.engine.Search.Find(c.Request().Context(), typed, search.Options{Page: query.Page{Limit: hitsInPalette}}); err != nil {
			return err
		}
	}
	return render(c, views.Palette(typed, found))
}

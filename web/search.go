package web

import (
	"context"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"cce/engine/indexer"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/search"
	"cce/views"
	"cce/views/ui"
)

type searchParams struct {
	Paging
	Query      string `query:"q"`
	Sort       string `query:"sort"`
	PerSession uint16 `query:"per_session"`
	Closest    bool   `query:"closest"`
	// Scan starts a page's regular expression search.
	Scan bool `query:"scan"`
}

func (p searchParams) options() search.Options {
	return search.Options{Page: p.page(), Newest: p.Sort == "newest", PerSession: int(p.PerSession), Closest: p.Closest}
}

const (
	sessionsOnPage = 12
	hitsOfSession  = 3
	// hitsOfOneSession is for a search that is narrowed to a session.
	hitsOfOneSession = 200
	hitsInPalette    = 8
)

func searchRoutes(r *router, finder *search.Service, index *indexer.Indexer) {
	r.get("/search", func(c echo.Context) error { return searchPage(c, r.frames, finder) })
	r.get("/palette", func(c echo.Context) error { return palette(c, finder) })
	r.read("/search", bound(func(ctx context.Context, p searchParams) (result.Search, error) {
		return finder.Find(ctx, p.Query, p.options())
	}))
	// This is how another process has the index, which this one holds, brought up to date.
	r.write("/index", plain(func(ctx context.Context) (result.Done, error) {
		return result.Done{Code: reply.Rebuilt, Message: "The search index is up to date."}, index.Purge(ctx)
	}))
}

func searchPage(c echo.Context, frames *framer, finder *search.Service) error {
	return renderFramed(c, frames, func(ctx context.Context, frame ui.Frame, p searchParams) (_ templ.Component, err error) {
		frame.Query = p.Query
		options := p.options()
		options.Limit, options.PerSession = sessionsOnPage, hitsOfSession
		query := finder.Query(p.Query)
		if query.InSession() {
			options.PerSession = hitsOfOneSession
		}
		shown := views.SearchPage{Frame: frame, Newest: options.Newest, Offset: options.Offset, Pending: !p.Scan && query.Scans()}
		if strings.TrimSpace(p.Query) != "" && !shown.Pending {
			began := time.Now()
			shown.Found, err = findAtOnce(ctx, finder, p.Query, options)
			shown.Took = time.Since(began)
		}
		// Bad settings are the frame's to report.
		shown.ByMeaning, _ = finder.Meaning.Status(ctx)
		if next := options.Offset + sessionsOnPage; next < shown.Found.Sessions {
			shown.Next = next
		}
		if targets(c, "results") {
			return views.SearchResults(shown), err
		}
		return views.Search(shown), err
	})
}

func palette(c echo.Context, finder *search.Service) (err error) {
	typed := c.QueryParam("q")
	var found result.Search
	if strings.TrimSpace(typed) != "" && !finder.Query(typed).Scans() {
		found, err = findAtOnce(c.Request().Context(), finder, typed, search.Options{Page: query.Page{Limit: hitsInPalette}, NoFacets: true})
		if err != nil {
			return err
		}
	}
	return render(c, views.Palette(typed, found))
}

// findAtOnce searches what is indexed so far, where the API waits for the rest.
func findAtOnce(ctx context.Context, finder *search.Service, text string, options search.Options) (result.Search, error) {
	ctx, partial := indexer.InAHurry(ctx)
	found, err := finder.Find(ctx, text, options)
	if partial() {
		found.Notes = append(found.Notes, "Chats are still being indexed, so some turns may be missing. Search again in a moment.")
	}
	return found, err
}

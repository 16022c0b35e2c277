package web

import (
	"context"

	"github.com/labstack/echo/v4"

	"cce/engine/meaning"
	"cce/engine/query"
	"cce/engine/result"
	"cce/engine/search"
	"cce/views"
	"cce/views/reader"
)

type meaningParams struct {
	Folder string `form:"folder" json:"folder"`
}

type relatedParams struct {
	Session string `param:"id"`
	Turn    string `param:"turn"`
}

func meaningRoutes(r *router, service *meaning.Service, finder *search.Service) {
	r.read("/meaning", plain(service.Status))
	r.write("/meaning/on", bound(func(ctx context.Context, p meaningParams) (result.Meaning, error) { return service.On(ctx, p.Folder) }))
	r.write("/meaning/start", plain(service.Start))
	r.write("/meaning/off", plain(service.Off))
	// The search page follows the progress with this.
	r.get("/meaning/progress", func(c echo.Context) error {
		status, err := service.Status(c.Request().Context())
		if err != nil {
			return err
		}
		return render(c, views.MeaningProgress(status, localAddress(c.QueryParam("page"))))
	})

	const relatedPath = "/sessions/:id/turns/:turn/related"
	related := func(ctx context.Context, p relatedParams) (result.Related, error) {
		return finder.Related(ctx, query.Ref{Session: p.Session, Turn: p.Turn})
	}
	r.read(relatedPath, bound(related))
	r.get(relatedPath, func(c echo.Context) error {
		ctx := c.Request().Context()
		found, err := related(ctx, relatedParams{c.Param("id"), c.Param("turn")})
		// The turn can be read without them, and the search page says what is wrong.
		r.home.LogFailure(ctx, err)
		return render(c, reader.Related(r.frames.bare(), found))
	})
}

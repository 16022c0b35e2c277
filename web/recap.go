package web

import (
	"context"
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"cce/engine/recap"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/views"
	"cce/views/ui"
)

func recapRoutes(r *router, recaps *recap.Service) {
	r.read("/recap", bound(recaps.Write))
	r.POST(apiPrefix+"/recap/polish", r.answerJSON(bound(recaps.Polish)), refuseQuery)
	r.get("/recap/markdown", func(c echo.Context) error {
		request, err := bind[recap.Request](c)
		if err != nil {
			return err
		}
		written, err := recaps.Write(c.Request().Context(), request)
		if err != nil {
			return err
		}
		return c.String(http.StatusOK, written.Markdown)
	})
	page(r, "/recap", func(ctx context.Context, frame ui.Frame, request recap.Request) (templ.Component, error) {
		written, err := recaps.Write(ctx, request)
		shown := recapPage(frame, request, written)
		// A time that was mistyped is mended in the form.
		if reply.CodeOf(err) == reply.BadRequest {
			shown.Problem, err = err.Error(), nil
		}
		return views.Recap(shown), err
	})
	r.POST("/recap", func(c echo.Context) error {
		return renderFramed(c, r.frames, func(ctx context.Context, frame ui.Frame, request recap.Request) (templ.Component, error) {
			polished, err := recaps.Polish(ctx, request)
			return views.Recap(recapPage(frame, request, polished)), err
		})
	})
}

func recapPage(frame ui.Frame, request recap.Request, written result.Recap) views.RecapPage {
	frame.Project, frame.Agent, frame.Branch, frame.Machine = request.Project, request.Agent, request.Branch, request.Machine
	return views.RecapPage{
		Frame: frame, Recap: written, Since: request.Since, Until: request.Until, Window: request.Window, Session: request.Session,
	}
}

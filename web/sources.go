package web

import (
	"context"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"cce/engine/query"
	"cce/engine/remote"
	"cce/engine/reply"
	"cce/engine/setup"
	"cce/engine/status"
	"cce/views"
	"cce/views/ui"
)

const keptShown = 10

func sourceRoutes(r *router, state *status.Service, remotes *remote.Service, sessions *query.Sessions, doctor *setup.Doctor) {
	r.read("/status", plain(state.Get))
	page(r, "/sources", func(ctx context.Context, frame ui.Frame, _ struct{}) (templ.Component, error) {
		current, err := state.Get(ctx)
		// Bad settings must not hide the checks, which give the remedy.
		if reply.CodeOf(err) == reply.BadSettings {
			frame.Failure = err.Error()
		} else if err != nil {
			return nil, err
		}
		machines, err := remoteStatus(ctx, remotes)
		if err != nil {
			return nil, err
		}
		kept, err := sessions.List(ctx, query.SessionFilter{ArchiveOnly: true}, query.Page{Limit: keptShown})
		return views.Sources(frame, current, machines, kept), err
	})

	r.write("/doctor", plain(doctor.Run))
	// The page fetches the checks once it is on screen.
	r.get("/sources/checks", func(c echo.Context) error {
		return renderFramed(c, r.frames, func(ctx context.Context, frame ui.Frame, _ struct{}) (templ.Component, error) {
			health, err := doctor.Run(ctx)
			if targets(c, "checks") {
				return views.CheckList(health), err
			}
			return views.Checks(frame, health), err
		})
	})
}

package web

import (
	"context"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"cce/engine/query"
	"cce/engine/reply"
	"cce/views"
	"cce/views/ui"
)

const keptShown = 10

func (s *server) sources(c echo.Context) error {
	return page(s, c, func(ctx context.Context, frame ui.Frame, _ struct{}) (templ.Component, error) {
		status, err := s.engine.Status.Get(ctx)
		// Bad settings must not hide the checks, which give the remedy.
		if reply.CodeOf(err) == reply.BadSettings {
			frame.Failure = err.Error()
		} else if err != nil {
			return nil, err
		}
		kept, err := s.engine.Sessions.List(ctx, query.SessionFilter{ArchiveOnly: true}, query.Page{Limit: keptShown})
		return views.Sources(frame, status, kept), err
	})
}

// checks is a part of the Sources page, which fetches it once it is on screen.
func (s *server) checks(c echo.Context) error {
	return page(s, c, func(ctx context.Context, frame ui.Frame, _ struct{}) (templ.Component, error) {
		health, err := s.engine.Doctor.Run(ctx)
		if targets(c, "checks") {
			return views.CheckList(health), err
		}
		return views.Checks(frame, health), err
	})
}

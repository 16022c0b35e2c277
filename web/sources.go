package web

import (
	"context"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"cce/engine"
	"cce/engine/reply"
	"cce/views"
)

const keptShown = 10

func (s *server) sources(c echo.Context) error {
	return page(s, c, func(ctx context.Context, frame views.Frame, _ struct{}) (templ.Component, error) {
		status, err := s.engine.Status(ctx)
		if err != nil {
			return nil, err
		}
		kept, err := s.engine.Sessions(ctx, engine.SessionFilter{ArchiveOnly: true}, engine.Page{Limit: keptShown})
		return views.Sources(frame, status, kept), err
	})
}

func (s *server) settings(c echo.Context) error {
	return page(s, c, func(_ context.Context, frame views.Frame, _ struct{}) (templ.Component, error) {
		settings, err := s.engine.Settings()
		problem := ""
		if reply.CodeOf(err) == reply.BadSettings {
			problem, err = err.Error(), nil
		}
		return views.Settings(frame, settings, s.engine.SettingsPath(), problem), err
	})
}

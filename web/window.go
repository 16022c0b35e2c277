package web

import (
	"context"
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"cce/views"
	"cce/views/ui"
)

func (s *server) window(c echo.Context) error {
	return page(s, c, func(ctx context.Context, frame ui.Frame, p idParam) (templ.Component, error) {
		log, err := s.engine.Windows.WorkLog(ctx, p.ID)
		return views.Window(frame, log), err
	})
}

func (s *server) windowMarkdown(c echo.Context) error {
	log, err := s.engine.Windows.WorkLog(c.Request().Context(), c.Param("id"))
	if err != nil {
		return err
	}
	return c.String(http.StatusOK, log.Clipboard)
}

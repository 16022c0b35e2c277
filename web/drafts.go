package web

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

// forgotten tells a page which of the sessions that it has drafts about have been forgotten.
func (s *server) forgotten(c echo.Context) error {
	ids, err := s.engine.Sessions.Forgotten(c.Request().Context(), c.QueryParams()["session"])
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, append([]string{}, ids...))
}

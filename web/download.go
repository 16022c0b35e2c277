package web

import (
	"mime"

	"github.com/labstack/echo/v4"
)

// download sends an export as a file, never as a page of this site.
func (s *server) download(c echo.Context) error {
	p, err := bind[exportParams](c)
	if err != nil {
		return err
	}
	document, err := s.engine.Exporter.Export(c.Request().Context(), p.request())
	if err != nil {
		return err
	}
	header := c.Response().Header()
	header.Set(echo.HeaderContentType, document.MediaType)
	header.Set(echo.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": document.Name}))
	if err = document.Write(c.Response()); err != nil {
		header.Del(echo.HeaderContentType)
		header.Del(echo.HeaderContentDisposition)
	}
	return err
}

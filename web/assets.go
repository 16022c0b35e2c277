package web

import (
	"bytes"
	"io/fs"
	"net/http"
	"path"
	"time"

	"github.com/labstack/echo/v4"

	"cce/static"
)

// mediaTypes is not left to the system, since Windows can be set to call scripts plain text.
var mediaTypes = map[string]string{
	".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8",
	".svg": "image/svg+xml", ".woff2": "font/woff2", "": "text/plain; charset=utf-8",
}

func asset(c echo.Context) error {
	name := c.Param("*")
	content, err := fs.ReadFile(static.Files, name)
	if name == "app.css" {
		content, err = static.Styles(), nil
	}
	if err != nil {
		return c.String(http.StatusNotFound, "There is no such asset.")
	}
	c.Response().Header().Set(echo.HeaderCacheControl, "max-age=31536000, immutable")
	c.Response().Header().Set(echo.HeaderContentType, mediaTypes[path.Ext(name)])
	http.ServeContent(c.Response(), c.Request(), name, time.Time{}, bytes.NewReader(content))
	return nil
}

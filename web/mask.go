package web

import (
	"io"
	"net/http"

	"github.com/labstack/echo/v4"

	"cce/engine/secrets"
)

const maskPath = "/mask"

// mask answers with the text that it is sent, fit for the clipboard.
func mask(c echo.Context) error {
	text, err := io.ReadAll(c.Request().Body)
	if err != nil {
		return err
	}
	return c.String(http.StatusOK, secrets.Mask(string(text)))
}

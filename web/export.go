package web

import (
	"cmp"
	"context"
	"mime"

	"github.com/labstack/echo/v4"

	"cce/engine/exporter"
	"cce/engine/result"
)

type exportParams struct {
	Sessions    []string `query:"session"`
	Window      string   `query:"window"`
	Search      string   `query:"search"`
	Format      string   `query:"format"`
	KeepSecrets bool     `query:"keep_secrets"`
}

func (p exportParams) request() exporter.Request {
	request := exporter.Request{Sessions: p.Sessions, Window: p.Window, Search: p.Search, Format: cmp.Or(p.Format, "md")}
	if len(p.Sessions) == 1 {
		request.Session, request.Sessions = p.Sessions[0], nil
	}
	request.KeepSecrets = p.KeepSecrets
	return request
}

func exportRoutes(r *router, exports *exporter.Service) {
	r.get("/export", func(c echo.Context) error {
		p, err := bind[exportParams](c)
		if err != nil {
			return err
		}
		return download(c, exports, p)
	})
	r.read("/export", bound(func(ctx context.Context, p exportParams) (result.Export, error) {
		document, err := exports.Export(ctx, p.request())
		if err != nil {
			return result.Export{}, err
		}
		return document.Inline()
	}))
}

// download sends an export as a file, never as a page of this site.
func download(c echo.Context, exports *exporter.Service, p exportParams) error {
	document, err := exports.Export(c.Request().Context(), p.request())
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

package web

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"cce/engine/home"
	"cce/engine/ingest"
	"cce/engine/remote"
	"cce/engine/reply"
	"cce/engine/result"
)

type importParams struct {
	Paths         []string `form:"paths" json:"paths"`
	AcceptForgets bool     `form:"accept_forgets" json:"accept_forgets"`
}

func importRoutes(r *router, place *home.Home, importer *ingest.Importer, remotes *remote.Service) {
	r.write("/sync", plain(remotes.Sync))
	r.write("/agents/seen", plain(func(ctx context.Context) (result.Done, error) {
		_, err := remotes.Syncer.NewAgents().Tell(ctx)
		return result.Done{Code: reply.Retrieved, Message: "Sources lists the agents."}, err
	}))
	importPaths := bound(func(ctx context.Context, p importParams) (result.Sync, error) {
		if err := place.Confine(strings.Join(p.Paths, ", ")); err != nil {
			return result.Sync{}, err
		}
		return importer.Import(ctx, p.Paths, p.AcceptForgets)
	})
	r.write("/import", func(c echo.Context) (reply.Outcome, error) {
		if isUpload(c) {
			return importUploads(c.Request(), importer)
		}
		return importPaths(c)
	})
}

func isUpload(c echo.Context) bool {
	return strings.HasPrefix(c.Request().Header.Get(echo.HeaderContentType), echo.MIMEMultipartForm)
}

func importUploads(request *http.Request, importer *ingest.Importer) (_ reply.Outcome, err error) {
	// All of it is kept in memory: a temporary file would hold private text outside the journal.
	if err := request.ParseMultipartForm(maxUpload); err != nil {
		return nil, reply.Errorf(reply.BadRequest, "The upload cannot be read: %w.", err)
	}
	var uploads []ingest.Upload
	for _, header := range request.MultipartForm.File["files"] {
		file, openErr := header.Open()
		if openErr != nil {
			return nil, openErr
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		uploads = append(uploads, ingest.Upload{Name: header.Filename, Content: file, Size: header.Size})
	}
	return importer.ImportUploads(request.Context(), uploads)
}

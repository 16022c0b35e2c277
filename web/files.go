package web

import (
	"context"

	"github.com/a-h/templ"

	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/views"
	"cce/views/ui"
)

type filesParams struct {
	Paging
	Contains string `query:"contains"`
	Project  string `query:"project"`
	Path     string `query:"path"`
	Line     string `query:"line"`
}

func fileRoutes(r *router, files *query.Files) {
	list := func(ctx context.Context, p filesParams) (result.Files, error) {
		return files.List(ctx, p.Contains, p.Project, p.page())
	}
	why := func(ctx context.Context, p filesParams) (result.Why, error) {
		place := p.Path
		if p.Line != "" {
			place += ":" + p.Line
		}
		return files.WhyIn(ctx, place, p.Project)
	}
	r.read("/files", bound(list))
	r.read("/why", bound(why))
	page(r, "/files", func(ctx context.Context, frame ui.Frame, p filesParams) (templ.Component, error) {
		if p.Path == "" {
			listed, err := list(ctx, p)
			return views.Files(frame, listed, p.Contains, int(p.Offset)), err
		}
		found, err := why(ctx, p)
		if err == nil || reply.CodeOf(err).Type() == reply.Fault {
			return views.File(frame, found, ""), err
		}
		// The line cannot be looked up, but the file's history still can.
		whole, wholeErr := files.WhyIn(ctx, p.Path, p.Project)
		return views.File(frame, whole, err.Error()), wholeErr
	})
}

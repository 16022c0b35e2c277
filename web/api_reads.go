package web

import (
	"cmp"
	"context"

	"cce/engine"
	"cce/engine/result"
)

// The parameters of reads. Pages take the same ones.
type (
	idParam struct {
		ID string `param:"id" json:"-"`
	}
	// Paging is exported because Echo binds only exported embedded structs.
	Paging struct {
		Offset uint32  `query:"offset"`
		Limit  *uint32 `query:"limit"`
	}
	sessionsParams struct {
		Paging
		Project  string `query:"project"`
		Archived bool   `query:"archived"`
	}
	searchParams struct {
		Paging
		Query      string `query:"q"`
		Sort       string `query:"sort"`
		PerSession uint16 `query:"per_session"`
		// Scan starts a page's regular expression search.
		Scan bool `query:"scan"`
	}
	momentsParams struct {
		Paging
		Tags []string `query:"tag"`
	}
	actionsParams struct {
		All bool `query:"all"`
	}
	filesParams struct {
		Paging
		Contains string `query:"contains"`
		Project  string `query:"project"`
		Path     string `query:"path"`
		Line     string `query:"line"`
	}
	usageParams struct {
		Project string  `query:"project"`
		Days    *uint16 `query:"days"`
		Measure string  `query:"measure"`
	}
	exportParams struct {
		Session     string `query:"session"`
		Window      string `query:"window"`
		Search      string `query:"search"`
		Format      string `query:"format"`
		KeepSecrets bool   `query:"keep_secrets"`
	}
)

const defaultLimit uint32 = 50

func (p Paging) page() engine.Page {
	return engine.Page{Offset: int(p.Offset), Limit: int(*cmp.Or(p.Limit, new(defaultLimit)))}
}

func (p sessionsParams) filter() engine.SessionFilter {
	return engine.SessionFilter{Project: p.Project, ArchiveOnly: p.Archived}
}

func (p searchParams) options() engine.SearchOptions {
	return engine.SearchOptions{Page: p.page(), Newest: p.Sort == "newest", PerSession: int(p.PerSession)}
}

func (s *server) why(ctx context.Context, p filesParams) (result.Why, error) {
	place := p.Path
	if p.Line != "" {
		place += ":" + p.Line
	}
	return s.engine.WhyIn(ctx, place, p.Project)
}

func (p exportParams) request() engine.ExportRequest {
	return engine.ExportRequest{Session: p.Session, Window: p.Window, Search: p.Search, Format: cmp.Or(p.Format, "md"), KeepSecrets: p.KeepSecrets}
}

// reads are the API's GET routes.
func (s *server) reads() map[string]operation {
	e := s.engine
	return map[string]operation{
		"/status":    plain(e.Status),
		"/windows":   plain(e.Windows),
		"/bookmarks": plain(e.Bookmarks),
		"/sessions": bound(func(ctx context.Context, p sessionsParams) (result.Sessions, error) {
			return e.Sessions(ctx, p.filter(), p.page())
		}),
		"/sessions/:id": ofID(e.Show),
		"/windows/:id":  ofID(e.WorkLog),
		"/search": bound(func(ctx context.Context, p searchParams) (result.Search, error) {
			return e.Search(ctx, p.Query, p.options())
		}),
		"/moments": bound(func(ctx context.Context, p momentsParams) (result.Moments, error) {
			p.Limit = cmp.Or(p.Limit, new(uint32))
			return e.Moments(ctx, p.Tags, p.page())
		}),
		"/actions": bound(func(ctx context.Context, p actionsParams) (result.Actions, error) { return e.Actions(ctx, p.All) }),
		"/files": bound(func(ctx context.Context, p filesParams) (result.Files, error) {
			return e.Files(ctx, p.Contains, p.Project, p.page())
		}),
		"/why": bound(s.why),
		"/usage": bound(func(ctx context.Context, p usageParams) (result.Usage, error) {
			return e.Usage(ctx, p.Project, int(*cmp.Or(p.Days, new(uint16))))
		}),
		"/export": bound(func(ctx context.Context, p exportParams) (result.Export, error) {
			document, err := e.Export(ctx, p.request())
			if err != nil {
				return result.Export{}, err
			}
			return document.Inline()
		}),
	}
}

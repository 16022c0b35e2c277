package web

import (
	"cmp"
	"context"

	"cce/engine/exporter"
	"cce/engine/query"
	"cce/engine/result"
	"cce/engine/search"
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

func (p Paging) page() query.Page {
	return query.Page{Offset: int(p.Offset), Limit: int(*cmp.Or(p.Limit, new(defaultLimit)))}
}

func (p sessionsParams) filter() query.SessionFilter {
	return query.SessionFilter{Project: p.Project, ArchiveOnly: p.Archived}
}

func (p searchParams) options() search.Options {
	return search.Options{Page: p.page(), Newest: p.Sort == "newest", PerSession: int(p.PerSession)}
}

func (s *server) why(ctx context.Context, p filesParams) (result.Why, error) {
	place := p.Path
	if p.Line != "" {
		place += ":" + p.Line
	}
	return s.engine.Files.WhyIn(ctx, place, p.Project)
}

func (p exportParams) request() exporter.Request {
	return exporter.Request{Session: p.Session, Window: p.Window, Search: p.Search, Format: cmp.Or(p.Format, "md"), KeepSecrets: p.KeepSecrets}
}

// reads are the API's GET routes.
func (s *server) reads() map[string]operation {
	e := s.engine
	return map[string]operation{
		"/status":    plain(e.Status.Get),
		"/windows":   plain(e.Windows.List),
		"/bookmarks": plain(e.Timeline.Bookmarks),
		"/sessions": bound(func(ctx context.Context, p sessionsParams) (result.Sessions, error) {
			return e.Sessions.List(ctx, p.filter(), p.page())
		}),
		"/sessions/:id": ofID(e.Sessions.Show),
		"/windows/:id":  ofID(e.Windows.WorkLog),
		"/search": bound(func(ctx context.Context, p searchParams) (result.Search, error) {
			return e.Search.Find(ctx, p.Query, p.options())
		}),
		"/moments": bound(func(ctx context.Context, p momentsParams) (result.Moments, error) {
			p.Limit = cmp.Or(p.Limit, new(uint32))
			return e.Timeline.Moments(ctx, p.Tags, p.page())
		}),
		"/actions": bound(func(ctx context.Context, p actionsParams) (result.Actions, error) { return e.Marks.Actions(ctx, p.All) }),
		"/files": bound(func(ctx context.Context, p filesParams) (result.Files, error) {
			return e.Files.List(ctx, p.Contains, p.Project, p.page())
		}),
		"/why": bound(s.why),
		"/usage": bound(func(ctx context.Context, p usageParams) (result.Usage, error) {
			return e.Timeline.Usage(ctx, p.Project, int(*cmp.Or(p.Days, new(uint16))))
		}),
		"/export": bound(func(ctx context.Context, p exportParams) (result.Export, error) {
			document, err := e.Exporter.Export(ctx, p.request())
			if err != nil {
				return result.Export{}, err
			}
			return document.Inline()
		}),
	}
}

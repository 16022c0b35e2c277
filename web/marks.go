package web

import (
	"cmp"
	"context"
	"slices"

	"github.com/a-h/templ"

	"cce/engine/chat"
	"cce/engine/marks"
	"cce/engine/query"
	"cce/engine/result"
	"cce/views"
	"cce/views/form"
	"cce/views/ui"
)

type (
	momentsParams struct {
		Paging
		query.Scope
		Tags []string `query:"tag"`
	}
	markParams struct {
		Session string  `form:"session" json:"session"`
		Turn    string  `form:"turn" json:"turn"`
		Name    string  `form:"name" json:"name"`
		Title   string  `form:"title" json:"title"`
		Note    *string `form:"note" json:"note"`
		Remove  bool    `form:"remove" json:"remove"`
		Yes     bool    `form:"yes" json:"yes"`
	}
	retagParams struct {
		From string `form:"from" json:"from"`
		To   string `form:"to" json:"to"`
	}
)

func (p markParams) ref() query.Ref { return query.Ref{Session: p.Session, Turn: p.Turn} }

// markRoutes serves tags, with their moments, and bookmarks and titles.
func markRoutes(r *router, marker *marks.Service, sessions *query.Sessions, timeline *query.Timeline) {
	page(r, "/moments", func(ctx context.Context, frame ui.Frame, p momentsParams) (templ.Component, error) {
		chosen := slices.DeleteFunc(p.Tags, func(tag string) bool { return tag == "" })
		list, err := timeline.Moments(ctx, chosen, p.Scope, p.page())
		return views.Moments(views.MomentsPage{Frame: frame, Moments: list, Chosen: chosen, Offset: int(p.Offset)}), err
	})
	r.read("/moments", bound(func(ctx context.Context, p momentsParams) (result.Moments, error) {
		p.Limit = cmp.Or(p.Limit, new(uint32))
		return timeline.Moments(ctx, p.Tags, p.Scope, p.page())
	}))
	writes := undoableMarks{marker, sessions}
	r.write("/tag", bound(writes.tag))
	// Renaming a tag edits nothing unless it would merge two.
	wouldMerge := func(ctx context.Context, t target) (form.Fields, error) {
		totals, err := timeline.Totals(ctx)
		if !slices.ContainsFunc(totals.Tags, func(tag result.Tally) bool { return tag.Value == chat.TagName(t.To) }) {
			return nil, err
		}
		return form.OfTags(totals.Tags), err
	}
	r.edit("/retag", wouldMerge, bound(func(ctx context.Context, p retagParams) (result.TagRename, error) {
		renamed, err := marker.RenameTag(ctx, p.From, p.To)
		offerUndo(ctx, func(ctx context.Context) error { return marker.UndoRenameTag(ctx, renamed.ID) })
		return renamed, err
	}))

	page(r, "/bookmarks", func(ctx context.Context, frame ui.Frame, scope query.Scope) (templ.Component, error) {
		list, err := timeline.Bookmarks(ctx, scope)
		return views.Bookmarks(frame, list), err
	})
	r.read("/bookmarks", bound(timeline.Bookmarks))
	note := func(ctx context.Context, t target) (form.Fields, error) {
		marked, err := sessions.MarksOn(ctx, query.Ref{Session: t.Session, Turn: t.Turn})
		return form.One("note", marked.Note), err
	}
	r.edit("/bookmark", note, bound(writes.bookmark))

	title := func(ctx context.Context, t target) (form.Fields, error) {
		marked, err := sessions.MarksOn(ctx, query.Ref{Session: t.Session})
		return form.One("title", marked.Title), err
	}
	r.edit("/rename", title, bound(writes.rename))
}

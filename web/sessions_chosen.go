package web

import (
	"context"
	"slices"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"cce/engine/exporter"
	"cce/engine/forget"
	"cce/engine/marks"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/views"
	"cce/views/ui"
)

// chosenParams name sessions by their ids or, with All, as those that the session list shows under a filter.
type chosenParams struct {
	Sessions []string `form:"sessions" json:"sessions"`
	All      bool     `form:"all" json:"all"`
	Project  string   `form:"project" json:"project"`
	Agent    string   `form:"agent" json:"agent"`
	Branch   string   `form:"branch" json:"branch"`
	Machine  string   `form:"machine" json:"machine"`
	Archived bool     `form:"archived" json:"archived"`
	Hidden   bool     `form:"hidden" json:"hidden"`
	// Total, if given, is how many sessions All stood for when they were chosen.
	Total int `form:"total" json:"total"`

	Name   string `form:"name" json:"name"`
	Remove bool   `form:"remove" json:"remove"`
	Yes    bool   `form:"yes" json:"yes"`
	Format string `form:"format" json:"-"`
}

// chosenHandlers do one thing to several sessions.
type chosenHandlers struct {
	sessions  *query.Sessions
	marker    *marks.Service
	forgetter *forget.Service
	exports   *exporter.Service
}

func chosenRoutes(r *router, h chosenHandlers) {
	r.write("/sessions/tag", bound(func(ctx context.Context, p chosenParams) (result.Batch, error) {
		return h.mark(ctx, p, func(ctx context.Context, ids []string, off bool) (result.Batch, error) {
			return h.marker.TagSessions(ctx, ids, p.Name, off)
		})
	}))
	r.write("/sessions/hide", bound(func(ctx context.Context, p chosenParams) (result.Batch, error) {
		return h.mark(ctx, p, h.marker.Hide)
	}))
	r.write("/sessions/forget", bound(func(ctx context.Context, p chosenParams) (result.Forgets, error) {
		if p.All && p.Yes {
			return result.Forgets{}, reply.Errorf(reply.BadRequest, "Forgetting is for good, so name the sessions in place of all.")
		}
		ids, err := h.ids(ctx, p)
		if err != nil {
			return result.Forgets{}, err
		}
		return h.forgetter.Several(ctx, ids, p.Yes)
	}))
	// These two change nothing. They are posted since an address has no room for many ids.
	r.POST("/sessions/forget/ask", r.retrying(func(c echo.Context) error {
		return renderFramed(c, r.frames, func(ctx context.Context, frame ui.Frame, p chosenParams) (templ.Component, error) {
			ids, err := h.ids(ctx, p)
			if err != nil {
				return nil, err
			}
			sessions, err := h.sessions.FindAll(ctx, ids)
			return views.AskToForget(frame, sessions, localAddress(cameFrom(c))), err
		})
	}))
	r.POST("/sessions/export", r.retrying(h.export))
}

// ids passes over a session that has been forgotten since it was chosen.
func (h chosenHandlers) ids(ctx context.Context, p chosenParams) (ids []string, err error) {
	if !p.All {
		gone, err := h.sessions.Forgotten(ctx, p.Sessions)
		return slices.DeleteFunc(slices.Clone(p.Sessions), func(id string) bool { return slices.Contains(gone, id) }), err
	}
	scope := query.Scope{Project: p.Project, Agent: p.Agent, Branch: p.Branch, Machine: p.Machine}
	list, err := h.sessions.List(ctx, query.SessionFilter{Scope: scope, ArchiveOnly: p.Archived, Hidden: &p.Hidden}, query.Page{})
	if err == nil && p.Total != 0 && p.Total != len(list.Sessions) {
		return nil, reply.Errorf(reply.StaleEdit, "The list has changed since you selected all, so nothing was done. Select them again.")
	}
	for _, session := range list.Sessions {
		ids = append(ids, session.ID)
	}
	return ids, err
}

// mark sets or removes a mark, and offers to take back what this changed.
func (h chosenHandlers) mark(
	ctx context.Context, p chosenParams, set func(ctx context.Context, ids []string, off bool) (result.Batch, error),
) (result.Batch, error) {
	ids, err := h.ids(ctx, p)
	if err != nil {
		return result.Batch{}, err
	}
	done, err := set(ctx, ids, p.Remove)
	if done.Undo != nil {
		offerUndo(ctx, done.Undo)
	}
	return done, err
}

func (h chosenHandlers) export(c echo.Context) error {
	p, err := bind[chosenParams](c)
	if err != nil {
		return err
	}
	ids, err := h.ids(c.Request().Context(), p)
	if err != nil {
		return err
	}
	return download(c, h.exports, exportParams{Sessions: ids, Format: p.Format})
}

package web

import (
	"context"
	"net/http"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"cce/engine/query"
	"cce/engine/reply"
	"cce/views"
	"cce/views/ui"
)

type timelineParams struct {
	Tag    string `query:"tag"`
	Day    string `query:"day"`
	Before string `query:"before"`
	Year   string `query:"year"`
}

func (p timelineParams) check() error {
	for _, date := range [][2]string{{p.Day, time.DateOnly}, {p.Before, time.DateOnly}, {p.Year, "2006"}} {
		if _, err := time.Parse(date[1], date[0]); date[0] != "" && err != nil {
			return reply.Errorf(reply.BadRequest, "%q is not a date of the form %s.", date[0], date[1])
		}
	}
	return nil
}

func (s *server) timeline(c echo.Context) error {
	return page(s, c, func(ctx context.Context, frame ui.Frame, p timelineParams) (templ.Component, error) {
		if err := p.check(); err != nil {
			return nil, err
		}
		timeline, err := s.engine.Timeline.List(ctx, query.TimelineFilter{Project: frame.Project, Tag: p.Tag, Day: p.Day, Before: p.Before})
		if err != nil {
			return nil, err
		}
		actions, err := s.engine.Marks.Actions(ctx, false)
		if err != nil {
			return nil, err
		}
		bookmarks, err := s.engine.Timeline.Bookmarks(ctx)
		shown := views.TimelinePage{Frame: frame, Timeline: timeline, Tag: p.Tag, Day: p.Day, Year: p.Year, Actions: actions.Actions, Bookmarks: bookmarks.Bookmarks}
		if err == nil && frame.Totals.Sessions == 0 && frame.Failure == "" {
			shown.Status, err = s.engine.Status.Get(ctx)
		}
		return views.Timeline(shown), err
	})
}

func (s *server) demo(c echo.Context) error {
	address, err := s.config.StartDemo()
	if err != nil {
		return err
	}
	if !isHTMX(c) {
		return c.Redirect(http.StatusSeeOther, address)
	}
	c.Response().Header().Set("HX-Redirect", address)
	return c.NoContent(http.StatusNoContent)
}

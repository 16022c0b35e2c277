package web

import (
	"cmp"
	"context"
	"slices"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"cce/engine/reply"
	"cce/views"
	"cce/views/ui"
)

func (s *server) sessions(c echo.Context) error {
	return page(s, c, func(ctx context.Context, frame ui.Frame, p sessionsParams) (templ.Component, error) {
		list, err := s.engine.Sessions.List(ctx, p.filter(), p.page())
		return views.Sessions(frame, list, p.Archived), err
	})
}

func (s *server) moments(c echo.Context) error {
	return page(s, c, func(ctx context.Context, frame ui.Frame, p momentsParams) (templ.Component, error) {
		chosen := slices.DeleteFunc(p.Tags, func(tag string) bool { return tag == "" })
		list, err := s.engine.Timeline.Moments(ctx, chosen, p.page())
		return views.Moments(views.MomentsPage{Frame: frame, Moments: list, Chosen: chosen, Offset: int(p.Offset)}), err
	})
}

func (s *server) bookmarks(c echo.Context) error {
	return page(s, c, func(ctx context.Context, frame ui.Frame, _ struct{}) (templ.Component, error) {
		list, err := s.engine.Timeline.Bookmarks(ctx)
		return views.Bookmarks(frame, list), err
	})
}

func (s *server) actions(c echo.Context) error {
	return page(s, c, func(ctx context.Context, frame ui.Frame, _ struct{}) (templ.Component, error) {
		list, err := s.engine.Marks.Actions(ctx, true)
		return views.Actions(frame, list), err
	})
}

func (s *server) files(c echo.Context) error {
	return page(s, c, func(ctx context.Context, frame ui.Frame, p filesParams) (templ.Component, error) {
		if p.Path == "" {
			list, err := s.engine.Files.List(ctx, p.Contains, p.Project, p.page())
			return views.Files(frame, list, p.Contains, int(p.Offset)), err
		}
		why, err := s.why(ctx, p)
		if err == nil || reply.CodeOf(err).Type() == reply.Fault {
			return views.File(frame, why, ""), err
		}
		// The line cannot be looked up, but the file's history still can.
		whole, wholeErr := s.why(ctx, filesParams{Path: p.Path, Project: p.Project})
		return views.File(frame, whole, err.Error()), wholeErr
	})
}

const usualDays uint16 = 90

func (s *server) usage(c echo.Context) error {
	return page(s, c, func(ctx context.Context, frame ui.Frame, p usageParams) (templ.Component, error) {
		days := int(*cmp.Or(p.Days, new(usualDays)))
		usage, err := s.engine.Timeline.Usage(ctx, p.Project, days)
		if err == nil && p.Days == nil && usage.Total.Turns == 0 {
			days = 0
			usage, err = s.engine.Timeline.Usage(ctx, p.Project, days)
		}
		return views.Usage(views.UsagePage{Frame: frame, Usage: usage, Measure: p.Measure, Period: days}), err
	})
}

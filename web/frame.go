package web

import (
	"context"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"cce/engine/activity"
	"cce/engine/home"
	"cce/engine/meaning"
	"cce/engine/query"
	"cce/engine/repair"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/store"
	"cce/engine/window"
	"cce/views/ui"
)

// framer gathers what surrounds the pages.
type framer struct {
	home     *home.Home
	activity *activity.Tracker
	store    *store.Store
	repair   *repair.Service
	timeline *query.Timeline
	windows  *window.Service
	meaning  *meaning.Service
	notices  notices
}

// bare is what a fragment needs of the frame.
func (f *framer) bare() ui.Frame {
	_, noModel := f.home.Model()
	return ui.Frame{Now: f.home.Now(), Demo: f.home.Config.Confined, HasModel: noModel == nil, Meaning: f.meaning.IsOn()}
}

// full gathers what surrounds every page. The revision is read first, so that a
// change during the rest makes the page fetch itself again.
func (f *framer) full(c echo.Context) (frame ui.Frame, err error) {
	ctx := c.Request().Context()
	frame = f.bare()
	frame.Project, frame.Agent, frame.Branch = c.QueryParam("project"), c.QueryParam("agent"), c.QueryParam("branch")
	frame.Machine = c.QueryParam("machine")
	frame.Task, frame.Failure = f.progress()
	frame.Notice = f.notices.receive(c)
	if frame.Revision, err = f.store.Revision(ctx); err != nil {
		return frame, err
	}
	if frame.Totals, err = f.timeline.Totals(ctx); err != nil {
		return frame, err
	}
	// Bad settings must not lock the user out of the page that mends them.
	frame.Workspaces, err = f.windows.Workspaces(ctx)
	if reply.CodeOf(err) == reply.BadSettings {
		frame.Failure, err = err.Error(), nil
	}
	return frame, err
}

// renderFramed renders what build makes of a frame and the request's parameters.
func renderFramed[P any](c echo.Context, frames *framer, build func(context.Context, ui.Frame, P) (templ.Component, error)) error {
	params, err := bind[P](c)
	if err != nil {
		return err
	}
	frame, err := frames.full(c)
	if err != nil {
		return err
	}
	component, err := build(c.Request().Context(), frame, params)
	if err != nil {
		return err
	}
	return render(c, component)
}

// progress returns the running task, and what every page has to warn of.
func (f *framer) progress() (task result.Progress, failure string) {
	task, failure = f.activity.Progress()
	if failure == "" && f.repair.Damaged() {
		failure = "Part of the journal is damaged. Sources says which, and offers a repair."
	}
	return task, failure
}

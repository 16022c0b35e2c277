package main

import (
	"context"
	"strconv"

	"cce/engine"
	"cce/engine/chat"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/window"
)

type windowCommand struct {
	Start     windowStartCommand     `cmd:"" help:"Start a window. One that is open in the same project is closed."`
	Close     windowCloseCommand     `cmd:"" help:"Close a window and write its manifest."`
	List      windowListCommand      `cmd:"" default:"1" help:"List windows, the newest first."`
	Show      windowShowCommand      `cmd:"" help:"Print a window's work log."`
	Stretches windowStretchesCommand `cmd:"" help:"List the stretches of work that are in no window."`
	Add       windowAddCommand       `cmd:"" help:"Make a window afterwards, of a stretch or over a past span."`
	Rename    windowRenameCommand    `cmd:"" help:"Rename a window."`
	Note      windowNoteCommand      `cmd:"" help:"Annotate a window."`
	Span      windowSpanCommand      `cmd:"" help:"Move a window's start or end. An end closes an open one."`
	LeaveOut  windowLeaveOutCommand  `cmd:"" help:"Take a session out of a window."`
	PutBack   windowPutBackCommand   `cmd:"" help:"Put back a session that was left out."`
	Delete    windowDeleteCommand    `cmd:"" help:"Delete a window. Its chats stay."`
}

func (windowCommand) Help() string {
	return `Examples:

    cce window start 'Fix double refunds'
    cce window close
    cce window show last
    cce window add --stretch last
    cce window add 'This morning' --from 4h --to 1h
    cce window span last --from 09:30
    cce window leave-out last 5d2e`
}

// scope are the flags that choose a window's workspace.
type scope struct {
	Workspace string `xor:"scope" help:"The project, by a folder, name or key." placeholder:"PATH"`
	All       bool   `xor:"scope" help:"Take in every project."`
}

func (s scope) choice() string {
	if s.All {
		return chat.AllKey
	}
	return s.Workspace
}

func showWindowChange(p *printer, change result.WindowChange) {
	p.summary(change)
	p.line("Window:   %s", change.Window.ID)
	if change.ManifestPath != "" {
		p.line("Manifest: %s", change.ManifestPath)
	}
	for _, problem := range change.Errors {
		p.line("error: %s", problem.Message)
	}
}

type windowStartCommand struct {
	Name  string `arg:"" optional:""`
	Scope scope  `embed:""`
}

func (c windowStartCommand) Run(ctx context.Context, a *app) error {
	return call(ctx, a, func(e *engine.Engine) (result.WindowChange, error) {
		return e.Windows.Start(ctx, c.Name, c.Scope.choice())
	}, showWindowChange)
}

type windowCloseCommand struct {
	ID string `arg:"" optional:"" help:"Needed only if several are open."`
}

func (c windowCloseCommand) Run(ctx context.Context, a *app) error {
	return call(ctx, a, func(e *engine.Engine) (result.WindowChange, error) { return e.Windows.Close(ctx, c.ID) }, showWindowChange)
}

type windowListCommand struct{}

func (windowListCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.Windows, error) {
		return e.Windows.List(ctx)
	}, func(p *printer, list result.Windows) {
		table(p, "WINDOW\tSTARTED\tCLOSED\tTURNS\tPROJECT\tNAME", list.Windows, func(w result.Window) []string {
			closed := when(w.Closed)
			if w.Open() {
				closed = "open"
			}
			return []string{w.ID, when(w.Started), closed, strconv.Itoa(w.TurnCount), w.Workspace.Name, w.Name}
		})
		p.summary(list)
	})
}

type windowShowCommand struct {
	ID string `arg:"" optional:"" default:"last"`
}

func (c windowShowCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.WorkLog, error) { return e.Windows.WorkLog(ctx, c.ID) },
		func(p *printer, log result.WorkLog) { p.text(log.Markdown) })
}

type windowStretchesCommand struct {
	Paging paging      `embed:""`
	Scope  query.Scope `embed:""`
}

func (c windowStretchesCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.Stretches, error) {
		return e.Timeline.Stretches(ctx, c.Scope, c.Paging.page())
	}, func(p *printer, list result.Stretches) {
		table(p, "STRETCH\tSTARTED\tENDED\tTURNS\tPROJECT\tNAME", list.Stretches, func(s result.Stretch) []string {
			return []string{s.ID, when(s.Started), when(s.Ended), strconv.Itoa(s.TurnCount), s.Workspace.Name, s.Name}
		})
		p.summary(list)
	})
}

type windowAddCommand struct {
	Name    string `arg:"" optional:""`
	From    string `required:"" xor:"what" help:"When it started: 2026-01-31T14:30, 14:30, yesterday or 2h." placeholder:"TIME"`
	To      string `help:"Its last minute or day (default now)." placeholder:"TIME"`
	Stretch string `required:"" xor:"what" help:"A stretch of work, by its id or last, in place of a span." placeholder:"ID"`
	Scope   scope  `embed:""`
}

func (windowAddCommand) Help() string {
	return `Give either --from or --stretch. Examples:

    cce window add 'This morning' --from 4h --to 1h
    cce window add --stretch last`
}

func (c windowAddCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.WindowChange, error) {
		return e.Windows.Add(ctx, window.PastWindow{Name: c.Name, Workspace: c.Scope.choice(), From: c.From, To: c.To, Stretch: c.Stretch})
	}, showWindowChange)
}

type windowSpanCommand struct {
	ID   string  `arg:""`
	From *string `help:"When it started: 2026-01-31T14:30, 14:30, yesterday or 2h." placeholder:"TIME"`
	To   *string `help:"Its last minute or day." placeholder:"TIME"`
}

func (c windowSpanCommand) Run(ctx context.Context, a *app) error {
	if c.From == nil && c.To == nil {
		return reply.Errorf(reply.BadRequest, "Give --from, --to or both.")
	}
	return editWindow(ctx, a, c.ID, window.Changes{From: c.From, To: c.To})
}

func editWindow(ctx context.Context, a *app, id string, changes window.Changes) error {
	return call(ctx, a, func(e *engine.Engine) (result.WindowChange, error) { return e.Windows.Edit(ctx, id, changes) }, nil)
}

type windowLeaveOutCommand struct {
	ID      string `arg:""`
	Session string `arg:""`
}

func (c windowLeaveOutCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.WindowChange, error) {
		return e.Windows.LeaveOut(ctx, c.ID, c.Session, false)
	}, nil)
}

type windowPutBackCommand windowLeaveOutCommand

func (c windowPutBackCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.WindowChange, error) {
		return e.Windows.LeaveOut(ctx, c.ID, c.Session, true)
	}, nil)
}

type windowRenameCommand struct {
	ID   string `arg:""`
	Name string `arg:""`
}

func (c windowRenameCommand) Run(ctx context.Context, a *app) error {
	return editWindow(ctx, a, c.ID, window.Changes{Name: &c.Name})
}

type windowNoteCommand struct {
	ID   string `arg:""`
	Note string `arg:""`
}

func (c windowNoteCommand) Run(ctx context.Context, a *app) error {
	return editWindow(ctx, a, c.ID, window.Changes{Note: &c.Note})
}

type windowDeleteCommand struct {
	ID string `arg:""`
}

func (c windowDeleteCommand) Run(ctx context.Context, a *app) error {
	return call(ctx, a, func(e *engine.Engine) (result.WindowChange, error) { return e.Windows.Delete(ctx, c.ID) }, nil)
}

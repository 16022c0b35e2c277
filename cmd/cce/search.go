package main

import (
	"context"
	"strings"

	"cce/engine"
	"cce/engine/result"
)

type searchCommand struct {
	Query  []string `arg:"" help:"What to find."`
	Paging paging   `embed:""`
	Newest bool     `help:"Sort by time, not by best match."`
}

func (searchCommand) Help() string {
	return `Examples:

    cce search idempotency key
    cce search '"token refresh" -mobile project:billing after:30d'
    cce search tag:decision window:last
    cce search '/panic: .*nil map/'

Filters: tag: project: window: session: file: model: in: is: after: before:`
}

func (c searchCommand) Run(ctx context.Context, a *app) error {
	return call(ctx, a, func(e *engine.Engine) (result.Search, error) {
		return e.Search(ctx, strings.Join(c.Query, " "), engine.SearchOptions{Page: c.Paging.page(), Newest: c.Newest})
	}, func(p *printer, found result.Search) {
		for _, hit := range found.Hits {
			p.line("%s · %s · %s", strings.Join(strings.Fields(hit.Title), " "), hit.Workspace.Name, when(hit.Time))
			if hit.Superseded {
				hit.Field += ", replaced turn"
			}
			p.text("  " + refOf(hit.TurnRef) + " (" + hit.Field + ")\n  ")
			p.spans(hit.Spans)
			p.text("\n\n")
		}
		for _, window := range found.Windows {
			p.line("Window %s: %s\n", window.ID, window.Title())
		}
		p.summary(found)
	})
}

package main

import (
	"context"

	"cce/engine"
	"cce/engine/result"
)

type syncCommand struct{}

func (syncCommand) Run(ctx context.Context, a *app) error {
	return call(ctx, a, func(e *engine.Engine) (result.Sync, error) { return e.Sync(ctx) }, showSync)
}

func showSync(p *printer, report result.Sync) {
	p.summary(report)
	p.problems("error", report.Errors)
	p.problems("warning", report.Warnings)
	p.problems("note", report.Unreadable)
	for _, id := range report.PendingForgets {
		p.line("note: that journal has forgotten session %s. To forget it here too, import again with --accept-forgets.", id)
	}
	if report.Files == 0 && !report.Import {
		p.line("No chat files were found. cce status lists where CCE looked; --root adds a place.")
	}
}

package main

import (
	"context"

	"cce/engine"
	"cce/engine/result"
)

type scrubCommand struct {
	Sessions []string `arg:"" optional:"" name:"session" help:"Take only these."`
	Yes      bool     `help:"Redact the private text, and forget the excluded sessions. This cannot be undone."`
}

func (c scrubCommand) Run(ctx context.Context, a *app) error {
	return call(ctx, a, func(e *engine.Engine) (result.Scrub, error) { return e.Scrub(ctx, c.Sessions, c.Yes) }, func(p *printer, report result.Scrub) {
		for _, session := range report.Sessions {
			reason := "private text"
			if session.Excluded {
				reason = "excluded"
			}
			p.line("%-12s  %s  %s", reason, session.ID, session.Title)
		}
		p.summary(report)
	})
}

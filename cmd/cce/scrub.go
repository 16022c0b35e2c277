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
	return call(ctx, a, func(e *engine.Engine) (result.Scrub, error) {
		return e.Scrubber.Run(ctx, c.Sessions, c.Yes)
	}, func(p *printer, report result.Scrub) {
		for _, session := range report.Sessions {
			p.line("%s  %s", session.ID, session.Title)
			for _, goes := range session.Goes {
				p.line("    - %s", goes)
			}
		}
		p.summary(report)
	})
}

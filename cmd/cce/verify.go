package main

import (
	"context"

	"cce/engine"
	"cce/engine/result"
)

type verifyCommand struct {
	Remote bool `help:"Also read every object of the remote."`
}

func (c verifyCommand) Run(ctx context.Context, a *app) error {
	return call(ctx, a, func(e *engine.Engine) (result.Verify, error) {
		if c.Remote {
			return e.Remote.Verify(ctx)
		}
		return e.Repair.Verify(ctx)
	}, func(p *printer, report result.Verify) {
		p.problems("damaged", report.Damage)
		if report.Remote != nil {
			p.problems("remote", report.Remote.Damage)
		}
		p.summary(report)
	})
}

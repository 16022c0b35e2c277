package main

import (
	"context"

	"cce/engine"
	"cce/engine/result"
)

type verifyCommand struct{}

func (verifyCommand) Run(ctx context.Context, a *app) error {
	return call(ctx, a, func(e *engine.Engine) (result.Verify, error) {
		return e.Repair.Verify(ctx)
	}, func(p *printer, report result.Verify) {
		p.problems("damaged", report.Damage)
		p.summary(report)
	})
}

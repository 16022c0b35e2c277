package main

import (
	"context"

	"cce/engine"
	"cce/engine/repair"
	"cce/engine/result"
)

type repairCommand struct {
	From       string `placeholder:"FOLDER" help:"A backup of the journal, or another machine's, to recover from."`
	AcceptLoss bool   `help:"Count the journal as sound without what cannot be recovered."`
}

func (c repairCommand) Run(ctx context.Context, a *app) error {
	return call(ctx, a, func(e *engine.Engine) (result.Repair, error) {
		return e.Repair.Run(ctx, repair.Options(c))
	}, func(p *printer, report result.Repair) {
		p.problems("repaired", report.Repaired)
		p.problems("damaged", report.Damage)
		if len(report.Damage) == 0 {
			p.summary(report)
		}
	})
}

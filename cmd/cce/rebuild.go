package main

import (
	"context"

	"cce/engine"
	"cce/engine/result"
)

type rebuildCommand struct{}

func (rebuildCommand) Run(ctx context.Context, a *app) error {
	return call(ctx, a, func(e *engine.Engine) (result.Rebuild, error) {
		return e.Repair.Rebuild(ctx)
	}, func(p *printer, rebuilt result.Rebuild) {
		p.summary(rebuilt)
		p.problems("warning", rebuilt.Warnings)
	})
}

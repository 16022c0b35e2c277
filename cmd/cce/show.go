package main

import (
	"context"

	"cce/engine"
	"cce/engine/export"
	"cce/engine/result"
)

type showCommand struct {
	Session string `arg:""`
}

func (c showCommand) Run(ctx context.Context, a *app) error {
	return call(ctx, a, func(e *engine.Engine) (result.Session, error) { return e.Show(ctx, c.Session) },
		func(p *printer, shown result.Session) { p.text(export.Markdown(shown.Session)) })
}

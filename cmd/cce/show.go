package main

import (
	"context"
	"time"

	"cce/engine"
	"cce/engine/export"
	"cce/engine/result"
)

type showCommand struct {
	Ref string `arg:"" help:"SESSION, or SESSION/TURN for one turn."`
}

func (c showCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.Session, error) { return e.Sessions.ShowRef(ctx, c.Ref) },
		func(p *printer, shown result.Session) { p.text(export.Markdown(shown.Session, time.Local)) })
}

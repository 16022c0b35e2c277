package main

import (
	"context"

	"cce/engine"
	"cce/engine/result"
)

type whyCommand struct {
	Place string `arg:"" name:"file[:line]" help:"A file, or one of its lines as it now stands."`
}

func (whyCommand) Help() string {
	return `Examples:

    cce why internal/retry.go
    cce why internal/retry.go:52`
}

func (c whyCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.Why, error) {
		return e.Files.Why(ctx, c.Place)
	}, func(p *printer, why result.Why) {
		p.summary(why)
		table(p, "TURN\tWHEN\tPROMPT", why.Hits, func(turn result.TurnRef) []string {
			return []string{refOf(turn), when(turn.Time), turn.Headline}
		})
	})
}

package main

import (
	"context"

	"cce/engine"
	"cce/engine/recap"
	"cce/engine/result"
)

type recapCommand struct {
	Request recap.Request `embed:""`
	Polish  bool          `help:"Have your model reword it. It is sent the masked recap."`
}

func (recapCommand) Help() string {
	return `With no time, window, session or branch, it starts with your last day of work before today.

Examples:

    cce recap --since yesterday                         for a stand-up
    cce recap --window last
    cce recap --branch fix-refunds | gh pr create --title 'Fix refunds' --body-file -`
}

func (c recapCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.Recap, error) {
		if c.Polish {
			return e.Recaps.Polish(ctx, c.Request)
		}
		return e.Recaps.Write(ctx, c.Request)
	}, func(p *printer, written result.Recap) { p.text(written.Markdown) })
}

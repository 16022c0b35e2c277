package main

import (
	"context"

	"cce/engine"
	"cce/engine/result"
)

type forgetCommand struct {
	Session string `arg:""`
	Yes     bool   `help:"Confirm. This cannot be undone."`
}

func (c forgetCommand) Run(ctx context.Context, a *app) error {
	shared := false
	return lookUp(ctx, a, func(e *engine.Engine) (result.Forget, error) {
		shared = e.Remote.IsSet()
		return e.Forget.Session(ctx, c.Session, c.Yes)
	}, func(p *printer, forgot result.Forget) {
		p.summary(forgot)
		if shared {
			p.line("The next sync removes it from the remote, and then from your other machines.")
		}
		for _, path := range forgot.Sources {
			p.line("CCE never changes a source. If it still exists, %s has the chat.", path)
		}
	})
}

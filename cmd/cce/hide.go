package main

import (
	"context"

	"cce/engine"
	"cce/engine/result"
)

type hideCommand struct {
	Sessions []string `arg:"" name:"session" help:"A session's id, or the start of one."`
	Remove   bool     `help:"Bring them back."`
}

func (hideCommand) Help() string {
	return `Examples:

    cce hide 5d2e a7c4
    cce sessions --hidden`
}

func (c hideCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.Batch, error) { return e.Marks.Hide(ctx, c.Sessions, c.Remove) }, nil)
}

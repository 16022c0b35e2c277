package main

import (
	"context"

	"cce/engine"
	"cce/engine/result"
)

type renameCommand struct {
	Session string `arg:""`
	Title   string `arg:"" help:"The new title; an empty one restores the editor's."`
}

func (c renameCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.Mark, error) { return e.Marks.Rename(ctx, c.Session, c.Title) }, nil)
}

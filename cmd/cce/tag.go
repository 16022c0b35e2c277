package main

import (
	"context"

	"cce/engine"
	"cce/engine/result"
)

type tagCommand struct {
	Ref    string `arg:"" help:"SESSION or SESSION/TURN; \"last\" is the latest turn."`
	Name   string `arg:"" help:"One tag, or several parted by commas."`
	Remove bool   `help:"Take the tag off."`
}

func (tagCommand) Help() string {
	return `Examples:

    cce tag last decision
    cce tag 5d2e/3 follow-up --remove`
}

func (c tagCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.Mark, error) {
		ref, err := e.Sessions.ParseRef(ctx, c.Ref)
		if err != nil {
			return result.Mark{}, err
		}
		return e.Marks.Tag(ctx, ref, c.Name, c.Remove)
	}, nil)
}

type retagCommand struct {
	From string `arg:""`
	To   string `arg:""`
}

func (c retagCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.TagRename, error) { return e.Marks.RenameTag(ctx, c.From, c.To) }, nil)
}

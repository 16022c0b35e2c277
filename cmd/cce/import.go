package main

import (
	"context"

	"cce/engine"
	"cce/engine/result"
)

type importCommand struct {
	Paths         []string `arg:"" name:"path" help:"A chat file in any format, a folder of them, or another CCE journal."`
	AcceptForgets bool     `help:"Also forget the sessions that an imported journal has forgotten."`
}

func (importCommand) Help() string {
	return `Examples:

    cce import chat.json
    cce import ~/backup/workspaceStorage
    cce import /mnt/laptop/.ck3raven`
}

func (c importCommand) Run(ctx context.Context, a *app) error {
	return call(ctx, a, func(e *engine.Engine) (result.Sync, error) { return e.Importer.Import(ctx, c.Paths, c.AcceptForgets) }, showSync)
}

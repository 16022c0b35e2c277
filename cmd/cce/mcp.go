package main

import (
	"cmp"
	"context"
	"errors"

	"cce/web/mcp"
)

type mcpCommand struct {
	Workspace string `help:"Keep searches to this folder's project (default: the current folder's, or the client's roots')." placeholder:"PATH"`
}

func (c mcpCommand) Run(ctx context.Context, a *app) (err error) {
	// Stdout is the protocol's, so not even a failure is a JSON reply there.
	a.JSON = false
	eng, err := a.open(ctx)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer func() { stop(); err = errors.Join(err, a.close(ctx, eng)) }()
	return mcp.New(eng, a.knowledge).ServeStdio(ctx, cmp.Or(c.Workspace, eng.Home.Config.Dir))
}

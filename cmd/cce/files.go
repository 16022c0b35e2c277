package main

import (
	"context"
	"strconv"

	"cce/engine"
	"cce/engine/result"
)

type filesCommand struct {
	Contains string `arg:"" optional:"" help:"Only paths that contain this."`
	Project  string `help:"Only this project, by name, folder or key."`
	Paging   paging `embed:""`
}

func (c filesCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.Files, error) {
		return e.Files.List(ctx, c.Contains, c.Project, c.Paging.page())
	}, func(p *printer, list result.Files) {
		table(p, "LAST\tEDITS\tREADS\tPROJECT\tFILE", list.Files, func(f result.File) []string {
			return []string{when(f.Last), strconv.Itoa(f.Edits), strconv.Itoa(f.Reads), f.Workspace.Name, f.Name}
		})
		p.summary(list)
	})
}

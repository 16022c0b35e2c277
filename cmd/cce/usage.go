package main

import (
	"context"

	"cce/engine"
	"cce/engine/result"
)

type usageCommand struct {
	Project string `help:"Only this project, by name, folder or key."`
	Days    uint16 `help:"Only the last N days." placeholder:"N"`
}

func (c usageCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.Usage, error) {
		return e.Timeline.Usage(ctx, c.Project, int(c.Days))
	}, func(p *printer, usage result.Usage) {
		cells := func(row result.UsageRow) []string { return append([]string{row.Label}, row.Figures()...) }
		const columns = "\tTURNS\tTOKENS IN\tTOKENS OUT\tCREDITS"
		table(p, "MODEL"+columns, usage.Models, cells)
		p.line("")
		table(p, "PROJECT"+columns, append(usage.Projects, usage.Total), cells)
		for i, figure := range []string{"Turns", "Tokens in", "Tokens out", "Credits"} {
			if note := usage.Total.Coverage()[i]; note != "" {
				p.line("%s: %s.", figure, note)
			}
		}
	})
}

package main

import (
	"context"
	"strings"

	"cce/engine"
	"cce/engine/chat"
	"cce/engine/query"
	"cce/engine/result"
)

type momentsCommand struct {
	Tags  []string    `arg:"" optional:"" name:"tag" help:"Only these tags; * is any text."`
	Scope query.Scope `embed:""`
	Limit uint32      `help:"How many to list; 0 is all." placeholder:"N"`
}

func (c momentsCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.Moments, error) {
		return e.Timeline.Moments(ctx, c.Tags, c.Scope, query.Page{Limit: int(c.Limit)})
	}, func(p *printer, list result.Moments) {
		turnTable(p, "TAGS\tWHEN\tAGENT\tWINDOW\tTURN\tTEXT", list.Moments, func(m result.Moment) []string {
			window := "-"
			if len(m.WindowIDs) > 0 {
				window = list.Windows[m.WindowIDs[0]].Title()
			}
			return []string{strings.Join(m.Tags, ", "), when(m.Time), m.Agent, window, refOf(m.TurnRef), m.Text}
		}, func(m result.Moment) *chat.Outcome { return m.Outcome })
		p.summary(list)
	})
}

package main

import (
	"context"
	"strings"

	"cce/engine"
	"cce/engine/chat"
	"cce/engine/result"
	"cce/engine/search"
)

type searchCommand struct {
	Query  []string `arg:"" help:"What to find."`
	Paging paging   `embed:""`
	Newest bool     `help:"Sort by time, not by best match."`
}

func (searchCommand) Help() string {
	return `Examples:

    cce search idempotency key
    cce search '"token refresh" -mobile project:billing after:30d'
    cce search 'tag:decision window:"Fix refunds"'
    cce search '/panic: .*nil map/'

Filters: tag: project: window: session: file: model: agent: branch: machine: type: in: is: after: before:`
}

func (c searchCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.Search, error) {
		return e.Search.Find(ctx, strings.Join(c.Query, " "), search.Options{Page: c.Paging.page(), Newest: c.Newest})
	}, func(p *printer, found result.Search) {
		for _, card := range found.Cards {
			p.text("Card " + card.ID + ": " + card.Title + "\n  ")
			p.spans(card.Spans)
			p.text("\n\n")
		}
		showHits(p, found.Hits)
		for _, window := range found.Windows {
			p.line("Window %s: %s\n", window.ID, window.Title())
		}
		p.summary(found)
	})
}

func showHits(p *printer, hits []result.Hit) {
	for _, hit := range hits {
		p.line("%s · %s · %s · %s", strings.Join(strings.Fields(hit.Title), " "), hit.Workspace.Name, when(hit.Time), hit.AgentName)
		if hit.Superseded {
			hit.Field += ", replaced turn"
		}
		if hit.ByMeaning {
			hit.Field += ", by meaning"
		}
		p.text("  " + refOf(hit.TurnRef) + " (" + hit.Field + ")\n  ")
		p.spans(hit.Spans)
		if len(hit.Lacks) > 0 {
			p.text("\n  Without: " + strings.Join(hit.Lacks, " "))
		}
		p.text("\n")
		printOutcome(p, outcomeBeside(hit))
		p.text("\n")
	}
}

// outcomeBeside returns a hit's outcome, without a gist that its snippet already shows.
func outcomeBeside(hit result.Hit) *chat.Outcome {
	if hit.Outcome == nil {
		return nil
	}
	var snippet strings.Builder
	for _, span := range hit.Spans {
		snippet.WriteString(span.Text)
	}
	outcome := *hit.Outcome
	if strings.Contains(strings.ReplaceAll(snippet.String(), "`", ""), strings.ReplaceAll(outcome.Gist, "`", "")) {
		outcome.Gist = ""
	}
	return &outcome
}

package main

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"cce/engine"
	"cce/engine/chat"
	"cce/engine/result"
)

type secretsCommand struct {
	List    secretsListCommand    `cmd:"" default:"withargs" help:"List the credentials that chats hold, so that you can rotate them."`
	Redact  secretsRedactCommand  `cmd:"" help:"Remove a secret from every stored copy for good, and keep its chats."`
	Dismiss secretsDismissCommand `cmd:"" help:"Take a finding off the list."`
	Restore secretsRestoreCommand `cmd:"" help:"Put a dismissed finding back on the list."`
}

type secretsListCommand struct {
	All bool `help:"Also print the dismissed findings, and every place of each."`
}

func (c secretsListCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.Secrets, error) { return e.Credentials.List(ctx) }, c.print)
}

func (c secretsListCommand) print(p *printer, listed result.Secrets) {
	likely, doubtful := listed.Split()
	c.printFindings(p, "", likely)
	c.printFindings(p, "Doubtful", doubtful)
	if c.All {
		c.printFindings(p, "Dismissed", listed.Dismissed)
	}
	p.summary(listed)
	if len(likely) > 0 {
		p.line("Rotate each one, then remove it from the journal with: cce secrets redact ID --yes")
	}
}

// shownSessions is how many sessions of a likely credential are printed unasked.
const shownSessions = 3

func (c secretsListCommand) printFindings(p *printer, heading string, findings []result.Finding) {
	if len(findings) == 0 {
		return
	}
	if heading != "" {
		p.line("%s", heading)
	}
	for _, f := range findings {
		facts := []string{f.ID, f.Kind, f.Label, f.Hint, result.Count(f.Length, "character"), cmp.Or(f.Dismissal, f.Doubt)}
		p.line("%s", strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), "  "))
		shown := c.placesToShow(f)
		for _, place := range shown {
			p.line("    %s  %s  %s  %s", when(place.Time), refOf(place.Ref()), place.In, chat.Excerpt(place.Title, 50))
		}
		if more := len(f.Places) - len(shown); more > 0 {
			p.line("    and %s", result.Count(more, "other place"))
		}
	}
	p.line("")
}

// placesToShow is all, or where the value came into each of its latest sessions.
func (c secretsListCommand) placesToShow(f result.Finding) (shown []result.SecretPlace) {
	if c.All {
		return f.Places
	}
	for _, places := range f.BySession() {
		if len(shown) == 0 || (len(shown) < shownSessions && f.Doubt == "") {
			shown = append(shown, places[len(places)-1])
		}
	}
	return shown
}

type secretsRedactCommand struct {
	IDs []string `arg:"" name:"id" help:"As cce secrets lists it."`
	Yes bool     `help:"Confirm. This cannot be undone."`
}

func (c secretsRedactCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.Redacted, error) { return e.Credentials.Redact(ctx, c.IDs, c.Yes) }, nil)
}

type secretsDismissCommand struct {
	IDs []string `arg:"" name:"id" help:"As cce secrets lists it."`
	As  string   `enum:"rotated,not-secret" default:"not-secret" help:"Why: rotated or not-secret."`
}

func (c secretsDismissCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.Dismissed, error) { return e.Credentials.Dismiss(ctx, c.IDs, c.As) }, nil)
}

type secretsRestoreCommand struct {
	IDs []string `arg:"" name:"id" help:"As cce secrets --all lists it."`
}

func (c secretsRestoreCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.Dismissed, error) { return e.Credentials.Dismiss(ctx, c.IDs, "") }, nil)
}

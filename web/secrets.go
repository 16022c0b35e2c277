package web

import (
	"cmp"
	"context"

	"github.com/a-h/templ"

	"cce/engine/credentials"
	"cce/engine/forget"
	"cce/engine/result"
	"cce/views"
	"cce/views/ui"
)

type (
	secretsParams struct {
		// Wait asks for the list, however long the chats take to look through.
		Wait bool `query:"wait"`
	}
	// findingParams names one finding or several.
	findingParams struct {
		ID     string   `json:"id" form:"id"`
		IDs    []string `json:"ids" form:"ids"`
		Reason string   `json:"reason" form:"reason"`
		Yes    bool     `json:"yes" form:"yes"`
	}
)

func (p findingParams) all() []string {
	if p.ID == "" {
		return p.IDs
	}
	return append(p.IDs, p.ID)
}

// quickScan is how many turns can be looked through before a page seems slow.
const quickScan = 500

func secretRoutes(r *router, found *credentials.Service, scrubber *forget.Scrubber) {
	page(r, "/secrets", func(ctx context.Context, frame ui.Frame, p secretsParams) (templ.Component, error) {
		if turns, err := found.Unscanned(ctx); err != nil || (turns > quickScan && !p.Wait) {
			return views.SecretsAwaited(frame, turns), err
		}
		listed, err := found.List(ctx)
		return views.Secrets(frame, listed), err
	})
	r.read("/secrets", bound(func(ctx context.Context, _ struct{}) (result.Secrets, error) { return found.List(ctx) }))
	r.write("/secrets/redact", bound(func(ctx context.Context, p findingParams) (result.Redacted, error) {
		return found.Redact(ctx, p.all(), p.Yes)
	}))
	dismiss := func(ctx context.Context, ids []string, reason string) (result.Dismissed, error) {
		return undoable(ctx,
			func(ctx context.Context) (map[string][]string, error) { return found.Dismissals(ctx, ids) },
			func() (result.Dismissed, error) { return found.Dismiss(ctx, ids, reason) },
			func(ctx context.Context, before map[string][]string) (err error) {
				for reason, ids := range before {
					err = cmp.Or(err, errorOf(found.Dismiss(ctx, ids, reason)))
				}
				return err
			})
	}
	r.write("/secrets/dismiss", bound(func(ctx context.Context, p findingParams) (result.Dismissed, error) {
		return dismiss(ctx, p.all(), cmp.Or(p.Reason, result.NotSecret))
	}))
	r.write("/secrets/restore", bound(func(ctx context.Context, p findingParams) (result.Dismissed, error) {
		return dismiss(ctx, p.all(), "")
	}))
	page(r, "/sources/scrub", func(ctx context.Context, frame ui.Frame, _ struct{}) (templ.Component, error) {
		report, err := scrubber.Run(ctx, nil, false)
		return views.Scrub(frame, report), err
	})
}

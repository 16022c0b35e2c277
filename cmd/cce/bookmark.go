package main

import (
	"cmp"
	"context"

	"cce/engine"
	"cce/engine/chat"
	"cce/engine/query"
	"cce/engine/result"
)

type bookmarkCommand struct {
	Ref    string  `arg:"" help:"SESSION or SESSION/TURN."`
	Note   *string `help:"A note to keep with it."`
	Remove bool    `help:"Take the bookmark off."`
}

func (bookmarkCommand) Help() string {
	return `Example:

    cce bookmark 5d2e/3 --note 'The rule for retries'`
}

func (c bookmarkCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.Mark, error) {
		ref, err := e.Sessions.ParseRef(ctx, c.Ref)
		if err != nil {
			return result.Mark{}, err
		}
		return e.Marks.Bookmark(ctx, ref, c.Note, c.Remove)
	}, nil)
}

type bookmarksCommand struct {
	Scope query.Scope `embed:""`
}

func (c bookmarksCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.Bookmarks, error) {
		return e.Timeline.Bookmarks(ctx, c.Scope)
	}, func(p *printer, list result.Bookmarks) {
		turnTable(p, "REF\tADDED\tWHAT\tNOTE", list.Bookmarks, func(b result.Bookmark) []string {
			return []string{refOf(b.TurnRef), when(b.Added), cmp.Or(b.Headline, b.Title), b.Note}
		}, func(b result.Bookmark) *chat.Outcome { return b.Outcome })
		p.summary(list)
	})
}

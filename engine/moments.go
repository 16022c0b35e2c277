package engine

import (
	"context"
	"slices"

	"cce/engine/chat"
	"cce/engine/result"
)

// Moments lists the moments whose tag matches any of patterns, in which * is any
// text. With no pattern it lists all.
func (e *Engine) Moments(ctx context.Context, patterns []string, page Page) (result.Moments, error) {
	book, err := e.currentLedger(ctx)
	if err != nil {
		return result.Moments{}, err
	}
	wanted := map[string]bool{}
	for _, pattern := range patterns {
		matches := chat.Wildcard(pattern)
		for _, tag := range book.totals.Tags {
			wanted[tag.Value] = wanted[tag.Value] || matches(tag.Value)
		}
	}
	moments := book.moments
	if len(patterns) > 0 {
		moments = slices.DeleteFunc(slices.Clone(moments), func(moment result.Moment) bool { return !wanted[moment.Tag] })
	}
	return result.Moments{Total: len(moments), Moments: PageOf(moments, page), Tags: book.totals.Tags, Windows: book.windows}, nil
}

// Bookmarks lists the bookmarks, the latest first.
func (e *Engine) Bookmarks(ctx context.Context) (result.Bookmarks, error) {
	book, err := e.currentLedger(ctx)
	if err != nil {
		return result.Bookmarks{}, err
	}
	return result.Bookmarks{Bookmarks: book.bookmarks}, nil
}

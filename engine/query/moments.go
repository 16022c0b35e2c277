package query

import (
	"context"
	"slices"

	"cce/engine/chat"
	"cce/engine/result"
)

// Moments lists the moments whose tag matches any of patterns, in which * is any
// text. With no pattern it lists all.
func (t *Timeline) Moments(ctx context.Context, patterns []string, page Page) (result.Moments, error) {
	snapshot, err := t.Snapshots.Current(ctx)
	if err != nil {
		return result.Moments{}, err
	}
	wanted := map[string]bool{}
	for _, pattern := range patterns {
		matches := chat.Wildcard(pattern)
		for _, tag := range snapshot.Totals.Tags {
			wanted[tag.Value] = wanted[tag.Value] || matches(tag.Value)
		}
	}
	moments := snapshot.moments
	if len(patterns) > 0 {
		moments = slices.DeleteFunc(slices.Clone(moments), func(moment result.Moment) bool { return !wanted[moment.Tag] })
	}
	return result.Moments{
		Total: len(moments), Moments: PageOf(moments, page), Tags: snapshot.Totals.Tags, Windows: snapshot.WindowsByID,
	}, nil
}

// MomentsIn lists the moments of a project, or of all, whose tag matches a pattern.
func (t *Timeline) MomentsIn(ctx context.Context, project, pattern string) ([]result.Moment, error) {
	list, err := t.Moments(ctx, []string{pattern}, Page{})
	if err != nil || list.Total == 0 {
		return nil, err
	}
	sessions, err := t.Sessions.List(ctx, SessionFilter{Project: project}, Page{})
	wanted := make(map[string]bool, sessions.Total)
	for _, session := range sessions.Sessions {
		wanted[session.ID] = true
	}
	return slices.DeleteFunc(list.Moments, func(moment result.Moment) bool { return !wanted[moment.SessionID] }), err
}

// Bookmarks lists the bookmarks, the latest first.
func (t *Timeline) Bookmarks(ctx context.Context) (result.Bookmarks, error) {
	snapshot, err := t.Snapshots.Current(ctx)
	if err != nil {
		return result.Bookmarks{}, err
	}
	return result.Bookmarks{Bookmarks: snapshot.bookmarks}, nil
}

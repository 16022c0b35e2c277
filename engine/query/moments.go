package query

import (
	"context"
	"slices"

	"cce/engine/chat"
	"cce/engine/result"
)

// Moments lists the moments with a tag that matches any of patterns, in which * is any
// text. With no pattern it lists all.
func (t *Timeline) Moments(ctx context.Context, patterns []string, scope Scope, page Page) (result.Moments, error) {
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
	inScope, err := snapshot.test(scope)
	if len(patterns) > 0 || scope != (Scope{}) {
		moments = slices.DeleteFunc(slices.Clone(moments), func(moment result.Moment) bool {
			return (len(patterns) > 0 && !wanted[moment.Tag]) || !inScope.ref(moment.TurnRef)
		})
	}
	if err != nil {
		return result.Moments{}, err
	}
	moments = onePerTurn(moments)
	list := result.Moments{Total: len(moments), Moments: PageOf(moments, page), Tags: snapshot.Totals.Tags, Windows: snapshot.WindowsByID}
	for i, moment := range list.Moments {
		// The filter may have left out some of its tags.
		if moment.TurnID == "" {
			list.Moments[i].Tags = snapshot.Session(moment.SessionID).Tags
		} else {
			list.Moments[i].Tags = snapshot.At(moment.Row).Turn.TagNames()
		}
	}
	return list, t.Sessions.AddOutcomes(ctx, result.Refs(list.Moments))
}

// onePerTurn joins moments that have one tag each. Those of a turn lie side by side.
func onePerTurn(moments []result.Moment) (joined []result.Moment) {
	for _, moment := range moments {
		if last := len(joined) - 1; last < 0 || joined[last].Row != moment.Row || joined[last].SessionID != moment.SessionID {
			joined = append(joined, moment)
		}
		last := &joined[len(joined)-1]
		last.Tags = append(last.Tags, moment.Tag)
		if moment.Text != last.Text && moment.Text != moment.Headline && !slices.Contains(last.OtherTexts, moment.Text) {
			last.OtherTexts = append(last.OtherTexts, moment.Text)
		}
	}
	return joined
}

// Bookmarks lists the bookmarks, the latest first.
func (t *Timeline) Bookmarks(ctx context.Context, scope Scope) (result.Bookmarks, error) {
	snapshot, err := t.Snapshots.Current(ctx)
	if err != nil {
		return result.Bookmarks{}, err
	}
	wanted, err := snapshot.test(scope)
	if err != nil {
		return result.Bookmarks{}, err
	}
	outside := func(bookmark result.Bookmark) bool { return !wanted.ref(bookmark.TurnRef) }
	bookmarks := slices.DeleteFunc(slices.Clone(snapshot.bookmarks), outside)
	return result.Bookmarks{Bookmarks: bookmarks}, t.Sessions.AddOutcomes(ctx, result.Refs(bookmarks))
}

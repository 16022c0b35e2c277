package web

import (
	"context"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/marks"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/views/ui"
)

// undoableMarks makes the writes of tags, bookmarks and titles, and offers to undo each.
type undoableMarks struct {
	marker   *marks.Service
	sessions *query.Sessions
}

func (m undoableMarks) tag(ctx context.Context, p markParams) (result.Mark, error) {
	tags := func(ctx context.Context) ([]string, error) {
		marked, err := m.sessions.MarksOn(ctx, p.ref().LatestTurn())
		// Only the tags that were typed can have been changed.
		var has []string
		for _, text := range append(strings.Split(p.Name, ","), p.Name) {
			if name := chat.TagName(text); slices.Contains(marked.Tags, name) && !slices.Contains(has, name) {
				has = append(has, name)
			}
		}
		return has, err
	}
	return undoable(ctx, tags,
		func() (result.Mark, error) { return m.marker.Tag(ctx, p.ref(), p.Name, p.Remove) },
		func(ctx context.Context, had []string) error {
			more, err := tags(ctx)
			if err != nil {
				return err
			}
			fewer := had
			if p.Remove {
				more, fewer = slices.Clone(had), more
			}
			changed := slices.DeleteFunc(more, func(name string) bool { return slices.Contains(fewer, name) })
			return errorOf(m.marker.SetTags(ctx, p.ref(), changed, !p.Remove))
		})
}

func (m undoableMarks) bookmark(ctx context.Context, p markParams) (result.Mark, error) {
	read := func(ctx context.Context) (result.Mark, error) {
		marked, err := m.sessions.MarksOn(ctx, p.ref())
		return result.Mark{Bookmarked: marked.Bookmarked, Note: marked.Note}, err
	}
	return undoable(ctx, read,
		func() (result.Mark, error) { return m.marker.Bookmark(ctx, p.ref(), p.Note, p.Remove) },
		func(ctx context.Context, was result.Mark) error {
			// A removed bookmark keeps its note for the next one, so a note that is undone goes first.
			if _, err := m.marker.Bookmark(ctx, p.ref(), &was.Note, false); err != nil || was.Bookmarked {
				return err
			}
			return errorOf(m.marker.Bookmark(ctx, p.ref(), nil, true))
		})
}

func (m undoableMarks) rename(ctx context.Context, p markParams) (result.Mark, error) {
	givenTitle := func(ctx context.Context) (string, error) {
		session, err := m.sessions.Find(ctx, p.Session)
		if err != nil {
			return "", err
		}
		return ui.When(session.Title != session.Stored.Title, session.Title), nil
	}
	return undoable(ctx, givenTitle,
		func() (result.Mark, error) { return m.marker.Rename(ctx, p.Session, p.Title) },
		func(ctx context.Context, title string) error { return errorOf(m.marker.Rename(ctx, p.Session, title)) })
}

// changingAction runs a write to the action with an id, and offers to put the action back as it was.
func changingAction(ctx context.Context, marker *marks.Service, id string, write func() (result.Action, error)) (result.Action, error) {
	read := func(ctx context.Context) (chat.Action, error) {
		action, err := marker.Action(ctx, id)
		if reply.CodeOf(err) == reply.NotFound {
			return chat.Action{}, nil
		}
		return action, err
	}
	return undoable(ctx, read, write, marker.RestoreAction)
}

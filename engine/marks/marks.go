// Package marks stores what the user adds to chats.
package marks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/home"
	"cce/engine/ingest"
	"cce/engine/input"
	"cce/engine/journal"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/source/raven"
	"cce/engine/store"
)

// Service stores what the user adds to chats: tags, bookmarks, titles, actions and projects.
type Service struct {
	Home      *home.Home
	Journal   *journal.Journal
	Catalog   *catalog.Catalog
	Store     *store.Store
	Snapshots *query.Snapshots
	Projects  *query.Projects
	Sessions  *query.Sessions
	OwnChats  *ingest.OwnChats
	Amender   *Amender
	Knowledge interface {
		Refresh(context.Context, []chat.HookEvent) []result.Problem
	}
}

// Bookmark bookmarks a session or turn or, if off, removes the bookmark. A nil
// note keeps the last one, so that a removal can be undone.
func (s *Service) Bookmark(ctx context.Context, ref query.Ref, note *string, off bool) (result.Mark, error) {
	session, turn, err := s.Sessions.Resolve(ctx, ref)
	if err != nil {
		return result.Mark{}, err
	}
	mark := chat.Mark{Kind: chat.BookmarkMark, Off: off}
	if off {
		return s.mark(ctx, ref, "Removed the bookmark", mark)
	}
	last := session.LastNote
	if turn != nil {
		last = turn.LastNote
	}
	if mark.Note, err = input.Text("note", *cmp.Or(note, &last), input.MaxNote); err != nil {
		return result.Mark{}, err
	}
	return s.mark(ctx, ref, "Set a bookmark", mark)
}

// Rename gives a session a title of the user's; an empty one restores the editor's.
func (s *Service) Rename(ctx context.Context, id, title string) (result.Mark, error) {
	title, err := input.Text("title", title, input.MaxTitle)
	if err != nil {
		return result.Mark{}, err
	}
	marked, err := s.mark(ctx, query.Ref{Session: id}, "", chat.Mark{Kind: chat.TitleMark, Name: title})
	marked.Message = fmt.Sprintf("The session is now called “%s”.", marked.Title)
	return marked, err
}

func (s *Service) mark(ctx context.Context, ref query.Ref, did string, marks ...chat.Mark) (result.Mark, error) {
	session, turn, err := s.Sessions.Resolve(ctx, ref)
	if err != nil {
		return result.Mark{}, err
	}
	ref = query.Ref{Session: session.ID}
	where := fmt.Sprintf("“%s”", session.Title)
	if turn != nil {
		ref.Turn, where = turn.ID, fmt.Sprintf("turn %d of %s", turn.Number, where)
	}
	for i := range marks {
		mark := &marks[i]
		mark.Session = session.ID
		if turn != nil {
			mark.Turn, mark.Version = turn.RequestID(), turn.Version
		}
		if mark.Kind == chat.TagMark && mark.Off && !slices.Contains(query.MarkOf(session, turn).Tags, mark.Name) {
			return result.Mark{}, reply.Errorf(reply.NotFound, "There is no tag “%s” on %s.", mark.Name, where)
		}
	}
	if err := s.addMarks(ctx, marks...); err != nil {
		return result.Mark{}, err
	}
	if session, turn, err = s.Sessions.Resolve(ctx, ref); err != nil {
		return result.Mark{}, err
	}
	marked := query.MarkOf(session, turn)
	marked.Message = did + " on " + where + "."
	return marked, nil
}

// addMarks stores marks, and amends the windows that they bear on. Once they
// are stored they apply, so a disk that takes no more fails nothing.
func (s *Service) addMarks(ctx context.Context, marks ...chat.Mark) error {
	if err := s.Store.AddMarks(ctx, marks); err != nil {
		return err
	}
	return errors.Join(store.UnlessRefused(s.echoMarks(ctx, marks)), s.Amender.Amend(ctx))
}

// echoMarks also writes a new tag or action on one of CCE's own chats into that
// chat's file, so that the file is whole to its other readers.
func (s *Service) echoMarks(ctx context.Context, marks []chat.Mark) error {
	for _, mark := range marks {
		event, wanted := raven.EventOf(mark)
		if !wanted {
			continue
		}
		_, _, err := s.Journal.Chats.Get(mark.Session)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		session, summaryErr := s.Catalog.Sessions.Summary(ctx, mark.Session)
		if err = errors.Join(err, summaryErr); err == nil && session != nil {
			err = s.OwnChats.Record(ctx, mark.Session, session.Workspace, event)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

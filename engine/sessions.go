package engine

import (
	"context"
	"slices"

	"cce/engine/chat"
	"cce/engine/result"
)

// SessionFilter narrows the session list.
type SessionFilter struct {
	Project string
	// ArchiveOnly keeps the sessions that no source file still holds.
	ArchiveOnly bool
}

// Sessions lists the sessions that have turns, the latest first.
func (e *Engine) Sessions(ctx context.Context, filter SessionFilter, page Page) (result.Sessions, error) {
	book, err := e.currentLedger(ctx)
	if err != nil {
		return result.Sessions{}, err
	}
	wanted := book.inProject(filter.Project)
	sessions := slices.DeleteFunc(slices.Clone(book.Sessions), func(s *chat.SessionSummary) bool {
		return !wanted(s) || (filter.ArchiveOnly && !s.ArchiveOnly)
	})
	return result.Sessions{Total: len(sessions), Offset: page.Offset, Sessions: PageOf(sessions, page)}, nil
}

// Show returns a whole session.
func (e *Engine) Show(ctx context.Context, id string) (result.Session, error) {
	summary, err := e.session(ctx, id)
	if err != nil {
		return result.Session{}, err
	}
	session, err := e.withTurns(ctx, summary, summary.Turns)
	return result.Session{Session: session}, err
}

// ShowRef is Show, with only the one turn if ref names one.
func (e *Engine) ShowRef(ctx context.Context, text string) (result.Session, error) {
	ref, err := e.ParseRef(ctx, text)
	if err != nil {
		return result.Session{}, err
	}
	summary, turn, err := e.resolve(ctx, ref)
	// Text with a slash that names no session may be a path, which Show refuses.
	if summary == nil || ref.Turn == "" {
		return e.Show(ctx, text)
	}
	if err != nil {
		return result.Session{}, err
	}
	session, err := e.withTurns(ctx, summary, []chat.TurnSummary{*turn})
	return result.Session{Session: session}, err
}

// withTurns returns a session with its marks, and the given ones of its turns.
func (e *Engine) withTurns(ctx context.Context, summary *chat.SessionSummary, chosen []chat.TurnSummary) (chat.Session, error) {
	session := summary.Stored
	session.Title, session.ArchiveOnly, session.Workspace, session.Actions = summary.Title, summary.ArchiveOnly, summary.Workspace, summary.Actions
	session.Bookmarked, session.Note, session.Tags = summary.Bookmarked, summary.Note, summary.Tags
	turns, err := e.catalog.Turns(ctx, chosen)
	for _, turn := range turns {
		if turn.Superseded {
			session.Superseded = append(session.Superseded, turn)
		} else {
			session.Turns = append(session.Turns, turn)
		}
	}
	return session, err
}

// Passage returns count turns of a session, from the one that ref names or else
// the first. With a negative count they end with that turn instead. A passage is
// all of the conversation or all superseded.
func (e *Engine) Passage(ctx context.Context, ref Ref, count int) (result.Passage, error) {
	session, target, err := e.resolve(ctx, ref)
	if err != nil {
		return result.Passage{}, err
	}
	passage, first, last := result.Passage{Session: session}, 0, session.TurnCount
	if target != nil {
		passage.Target = target.ID
		passage.From = slices.IndexFunc(session.Turns, func(turn chat.TurnSummary) bool { return turn.Row == target.Row })
		if target.Superseded {
			first, last = session.TurnCount, len(session.Turns)
		}
	}
	if passage.To = min(passage.From+count, last); count < 0 {
		passage.From, passage.To = max(passage.From+count+1, first), passage.From+1
	}
	passage.Turns, err = e.catalog.Turns(ctx, session.Turns[passage.From:passage.To])
	return passage, err
}

// Surround adds to a passage its session's windows and the files that it edited.
func (e *Engine) Surround(ctx context.Context, passage result.Passage) (result.Passage, error) {
	overview, err := e.catalog.Overview(ctx)
	if err != nil {
		return passage, err
	}
	lies := map[string]bool{}
	var turns []result.TurnRef
	var rows []int64
	for _, turn := range passage.Session.Conversation() {
		turns, rows = append(turns, result.RefOf(passage.Session, &turn)), append(rows, turn.Row)
		for _, id := range turn.Windows {
			lies[id] = true
		}
	}
	for _, window := range slices.Backward(overview.Windows) {
		if lies[window.ID] {
			passage.Windows = append(passage.Windows, window.Window)
		}
	}
	passage.Edited, err = e.editedFiles(ctx, rows, turns)
	return passage, err
}

// editedFiles returns the files that turns edited, in the order first edited.
// Rows holds the row of each of turns.
func (e *Engine) editedFiles(ctx context.Context, rows []int64, turns []result.TurnRef) ([]result.EditedFile, error) {
	edits, err := e.catalog.Edits(ctx, rows)
	byRow := make(map[int64]result.TurnRef, len(rows))
	for i, row := range rows {
		byRow[row] = turns[i]
	}
	var files []result.EditedFile
	places := map[string]int{}
	for _, edit := range edits {
		turn := byRow[edit.Row]
		if _, listed := places[edit.Path]; !listed {
			places[edit.Path], files = len(files), append(files, result.EditedFile{Path: edit.Path, Name: turn.Workspace.Relative(edit.Path)})
		}
		files[places[edit.Path]].Turns = append(files[places[edit.Path]].Turns, turn)
	}
	return files, err
}

// Package query answers from the catalog: sessions, projects, the timeline, usage and files.
package query

import (
	"context"
	"slices"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/result"
	"cce/engine/store"
)

// Sessions lists, finds and reads sessions and their turns.
type Sessions struct {
	Journal   *journal.Journal
	Catalog   *catalog.Catalog
	Store     *store.Store
	Archives  *store.Archives
	Images    *store.ImageCache
	Snapshots *Snapshots
	Projects  *Projects
}

// Show returns a whole session.
func (s *Sessions) Show(ctx context.Context, id string) (result.Session, error) {
	summary, err := s.Find(ctx, id)
	if err != nil {
		return result.Session{}, err
	}
	session, err := s.Store.WithTurns(ctx, summary, summary.Turns)
	return result.Session{Session: session, Machines: summary.Machines}, err
}

// ShowRef is Show, with only the one turn if ref names one.
func (s *Sessions) ShowRef(ctx context.Context, text string) (result.Session, error) {
	ref, err := s.ParseRef(ctx, text)
	if err != nil {
		return result.Session{}, err
	}
	summary, turn, err := s.Resolve(ctx, ref)
	// Text with a slash that names no session may be a path, which Show refuses.
	if summary == nil || ref.Turn == "" {
		return s.Show(ctx, text)
	}
	if err != nil {
		return result.Session{}, err
	}
	session, err := s.Store.WithTurns(ctx, summary, []chat.TurnSummary{*turn})
	return result.Session{Session: session, Machines: summary.Machines}, err
}

// Passage returns count turns of a session, from the one that ref names or else
// the first. With a negative count they end with that turn instead. A passage is
// all of the conversation or all superseded.
func (s *Sessions) Passage(ctx context.Context, ref Ref, count int) (result.Passage, error) {
	session, target, err := s.Resolve(ctx, ref)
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
	passage.To = min(passage.From+count, last)
	if count < 0 {
		passage.From, passage.To = max(passage.From+count+1, first), passage.From+1
	}
	passage.Turns, err = s.Catalog.Sessions.Turns(ctx, session.Turns[passage.From:passage.To])
	return passage, err
}

// Surround adds to a passage its session's windows and the files that it edited.
func (s *Sessions) Surround(ctx context.Context, passage result.Passage) (result.Passage, error) {
	overview, err := s.Catalog.Overview(ctx)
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
	passage.Edited, err = s.editedFiles(ctx, rows, turns)
	return passage, err
}

// editedFiles returns the files that turns edited, in the order first edited.
// Rows holds the row of each of turns.
func (s *Sessions) editedFiles(ctx context.Context, rows []int64, turns []result.TurnRef) ([]result.EditedFile, error) {
	edits, err := s.Catalog.Sessions.Edits(ctx, rows)
	byRow := make(map[int64]result.TurnRef, len(rows))
	for i, row := range rows {
		byRow[row] = turns[i]
	}
	var files []result.EditedFile
	places := map[string]int{}
	for _, edit := range edits {
		turn := byRow[edit.Row]
		if _, listed := places[edit.Path]; !listed {
			places[edit.Path] = len(files)
			files = append(files, result.EditedFile{Path: edit.Path, Name: turn.Workspace.Relative(edit.Path)})
		}
		files[places[edit.Path]].Turns = append(files[places[edit.Path]].Turns, turn)
	}
	return files, err
}

package query

import (
	"cmp"
	"context"
	"slices"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/input"
	"cce/engine/reply"
	"cce/engine/result"
)

// Observed is a turn of a conversation, with the session and the project that it lies in.
type Observed struct {
	Session *chat.SessionSummary
	Turn    *chat.TurnSummary
	Project *result.Project
}

// Ref names the turn.
func (o Observed) Ref() result.TurnRef { return result.RefOf(o.Session, o.Turn) }

// Observations returns the turns of a project, or of all, the latest first. Ask only repeats
// other chats, so of its turns they are those that the user has marked. A copy is left out
// if its original is there, unless it has a mark of its own.
func (s *Sessions) Observations(ctx context.Context, project string) (turns []Observed, err error) {
	snapshot, err := s.Snapshots.Current(ctx)
	if err != nil {
		return nil, err
	}
	wanted := snapshot.InProject(project)
	var marked []Observed
	for _, session := range snapshot.Sessions {
		if wanted(session) {
			for i, asked := session.TurnCount-1, session.Asked(); i >= 0; i-- {
				switch turn := &session.Turns[i]; {
				case snapshot.markedCopies[turn.Row]:
					marked = append(marked, Observed{session, turn, snapshot.ProjectOf(session)})
				case !asked || len(turn.Tags) > 0 || turn.Bookmarked():
					turns = append(turns, Observed{session, turn, snapshot.ProjectOf(session)})
				}
			}
		}
	}
	turns = append(CountOnce(turns, func(o Observed) catalog.Place { return snapshot.At(o.Turn.Row) }), marked...)
	slices.SortStableFunc(turns, func(a, b Observed) int { return cmp.Compare(b.Session.When(b.Turn), a.Session.When(a.Turn)) })
	return turns, nil
}

// Observe finds the turn that ref names or, if it names a session, that session's last.
func (s *Sessions) Observe(ctx context.Context, ref Ref) (Observed, error) {
	if ref.Turn == "" {
		ref.Turn = Last
	}
	session, turn, err := s.Resolve(ctx, ref)
	if err != nil {
		return Observed{}, err
	}
	project, err := s.Projects.Of(ctx, session.ID)
	return Observed{session, turn, &project}, err
}

// ObserveCited returns the turns of citations that the journal still has.
func (s *Sessions) ObserveCited(ctx context.Context, citations []chat.Citation) (turns []Observed, err error) {
	for _, cited := range citations {
		turn, err := s.Observe(ctx, Ref{cited.SessionID, cited.TurnID})
		if err == nil {
			turns = append(turns, turn)
		} else if reply.CodeOf(err) == reply.SystemFailed {
			return nil, err
		}
	}
	return turns, nil
}

// Cited names the turns of citations that the journal still has.
func (s *Sessions) Cited(ctx context.Context, citations []chat.Citation) ([]result.TurnRef, error) {
	turns, err := s.ObserveCited(ctx, citations)
	return RefsOf(turns), err
}

// RefsOf names turns.
func RefsOf(turns []Observed) (refs []result.TurnRef) {
	for _, turn := range turns {
		refs = append(refs, turn.Ref())
	}
	return refs
}

// Text returns the whole of an observed turn.
func (s *Sessions) Text(ctx context.Context, observed Observed) (chat.Turn, error) {
	turns, err := s.Catalog.Sessions.Turns(ctx, []chat.TurnSummary{*observed.Turn})
	if err != nil || len(turns) == 0 {
		return chat.Turn{}, cmp.Or(err, input.Unknown("Turn", observed.Turn.ID))
	}
	return turns[0], nil
}

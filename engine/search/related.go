package search

import (
	"cmp"
	"context"
	"slices"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/meaning"
	"cce/engine/query"
	"cce/engine/result"
)

const (
	maxRelated = 3
	// leastOpening is the bytes that a turn needs to have a subject. Thanks and its answer have fewer.
	leastOpening = 40
)

// Related returns a few turns of other sessions that met the same error as a turn, or are about the same thing:
// one of each session, and no copy. With search by meaning off there are none.
func (s *Service) Related(ctx context.Context, ref query.Ref) (found result.Related, err error) {
	session, turn, err := s.Sessions.Resolve(ctx, ref)
	if err != nil || turn == nil {
		return found, err
	}
	snapshot, err := s.Snapshots.Current(ctx)
	if err != nil {
		return found, err
	}
	bySubject, byError, err := s.Meaning.Relatives(ctx, turn.Row)
	if err != nil {
		return found, err
	}
	// The session that a turn was copied from is the same conversation.
	listed := map[string]bool{session.ID: true}
	if original := snapshot.At(turn.Original); turn.IsCopy() && original.Turn != nil {
		listed[original.Session.ID] = true
	}
	add := func(others []meaning.Likeness) (rows []int64) {
		slices.SortFunc(others, func(a, b meaning.Likeness) int {
			return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Row, b.Row))
		})
		for _, other := range others {
			place := snapshot.At(other.Row)
			if len(found.Turns) < maxRelated && standsAlone(place) && !listed[place.Session.ID] {
				listed[place.Session.ID], rows = true, append(rows, other.Row)
				found.Turns = append(found.Turns, result.RelatedTurn{TurnRef: result.RefOf(place.Session, place.Turn), Score: other.Score})
			}
		}
		return rows
	}
	rows := add(byError)
	telling := false
	err = s.Catalog.Docs.EachDoc(ctx, append(rows, turn.Row), func(doc chat.Doc) {
		if outline := meaning.OutlineOf(doc); doc.Row == turn.Row {
			telling = len(outline.Opening) >= leastOpening
		} else if outline.HasError {
			found.Turns[slices.Index(rows, doc.Row)].Error = outline.Passages[0].Text
		}
	})
	if telling {
		add(bySubject)
	}
	return found, err
}

func standsAlone(place catalog.Place) bool {
	return place.Turn != nil && !place.Turn.IsCopy() && !place.Turn.Superseded && !place.Session.Asked()
}

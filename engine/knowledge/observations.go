package knowledge

import (
	"context"
	"slices"
	"time"

	"cce/engine/chat"
	"cce/engine/input"
	"cce/engine/query"
	"cce/engine/result"
)

const day = 24 * time.Hour

// Observations lists the turns of a project, or of all, with their types. It counts
// every type, whichever one is asked for.
func (s *Learnings) Observations(ctx context.Context, project, ofType string, page query.Page) (list result.Observations, err error) {
	if ofType != "" {
		if ofType, err = input.OneOf("type", ofType, chat.TurnTypes()); err != nil {
			return list, err
		}
	}
	turns, err := s.turnsOf(ctx, project)
	now := s.home.Now()
	for _, name := range chat.TurnTypes() {
		count := result.TypeCount{Type: name}
		for _, turn := range turns {
			age := now.Sub(turn.Session.When(turn.Turn))
			if age >= 90*day {
				break
			}
			if turn.Turn.Type == name {
				count.Quarter++
				if age < day {
					count.Day++
				}
			}
		}
		list.Counts = append(list.Counts, count)
	}
	turns = slices.DeleteFunc(turns, func(turn query.Observed) bool { return ofType != "" && turn.Turn.Type != ofType })
	list.Total = len(turns)
	for _, turn := range query.PageOf(turns, page) {
		list.Turns = append(list.Turns, result.Observation{TurnRef: turn.Ref(), Type: turn.Turn.Type})
	}
	return list, err
}

// turnsOf returns the turns of the project that text names, or of all, the latest first.
func (s *Learnings) turnsOf(ctx context.Context, text string) ([]query.Observed, error) {
	project, err := s.projects.named(ctx, text)
	if err != nil {
		return nil, err
	}
	return s.sessions.Observations(ctx, project.Key)
}

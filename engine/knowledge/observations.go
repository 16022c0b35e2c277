package knowledge

import (
	"context"
	"slices"
	"time"

	"cce/engine"
	"cce/engine/chat"
	"cce/engine/result"
)

const day = 24 * time.Hour

// Observations lists the turns of a project, or of all, with their types. It counts
// every type, whichever one is asked for.
func (b *Base) Observations(ctx context.Context, project, ofType string, page engine.Page) (list result.Observations, err error) {
	if ofType != "" {
		if ofType, err = engine.OneOf("type", ofType, chat.TurnTypes()); err != nil {
			return list, err
		}
	}
	turns, err := b.turnsOf(ctx, project)
	now := b.engine.Now()
	for _, name := range chat.TurnTypes() {
		count := result.TypeCount{Type: name}
		for _, turn := range turns {
			age := now.Sub(turn.Session.When(turn.Turn))
			if age >= 90*day {
				break
			}
			if turn.Turn.Type == name {
				if count.Quarter++; age < day {
					count.Day++
				}
			}
		}
		list.Counts = append(list.Counts, count)
	}
	turns = slices.DeleteFunc(turns, func(turn engine.Observed) bool { return ofType != "" && turn.Turn.Type != ofType })
	list.Total = len(turns)
	for _, turn := range engine.PageOf(turns, page) {
		list.Turns = append(list.Turns, result.Observation{TurnRef: turn.Ref(), Type: turn.Turn.Type})
	}
	return list, err
}

// turnsOf returns the turns of the project that text names, or of all, the latest first.
func (b *Base) turnsOf(ctx context.Context, text string) ([]engine.Observed, error) {
	project, err := b.project(ctx, text)
	if err != nil {
		return nil, err
	}
	return b.engine.Observations(ctx, project.Key)
}

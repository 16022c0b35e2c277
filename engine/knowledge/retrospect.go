package knowledge

import (
	"cmp"
	"context"
	"strings"

	"cce/engine/reply"
	"cce/engine/result"
)

// Retrospective is what an assistant says that a task taught.
type Retrospective struct {
	// Summary becomes a working note.
	Summary            string
	Conventions, Hints []string
	Cards              []CardChange
	// From and Project are those of the learnings, as in a Lesson.
	From    []string
	Project string
}

// Retrospect saves the cards, and the rest as inferred learnings. It goes on past an
// item that fails, and then says what was saved, so that a second try can leave that out.
func (b *Base) Retrospect(ctx context.Context, taught Retrospective) (result.Done, error) {
	var said []string
	var failure error
	note := func(outcome reply.Outcome, err error) {
		if err == nil {
			_, message := outcome.Summary()
			said = append(said, message)
		}
		failure = cmp.Or(failure, err)
	}
	texts := map[string][]string{result.Convention: taught.Conventions, result.WorkingNote: {taught.Summary}, result.ToolHint: taught.Hints}
	for _, kind := range result.LearningKinds() {
		for _, text := range texts[kind] {
			note(b.Learnings.Learn(ctx, Lesson{Kind: kind, Text: text, From: taught.From, Project: taught.Project}, result.Inferred))
		}
	}
	for _, card := range taught.Cards {
		note(b.Cards.Add(ctx, card))
	}
	message := strings.Join(said, " ")
	if failure != nil {
		failure = reply.Errorf(reply.CodeOf(failure), "%w %s", failure, message)
	}
	return result.Done{Code: reply.KnowledgeSaved, Message: message}, failure
}

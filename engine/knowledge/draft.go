package knowledge

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/query"
	"cce/engine/result"
	"cce/engine/secrets"
)

const (
	draftTitleRunes = 80
	// minConclusion is the least that a turn's closing words have to be to stand for its answer, in bytes.
	minConclusion = 200
)

var categoryOfType = map[string]string{chat.TypeDecision: "architecture", chat.TypeDiscovery: "explanation", chat.TypeRefactor: "pattern"}

// draft makes a proposal of a turn, with no model. It leaves out the turn's note: that is for the user alone, and agents read cards.
func (s *Queue) draft(ctx context.Context, observed query.Observed) (result.Proposal, error) {
	turn, err := s.sessions.Text(ctx, observed)
	// What is cut short is masked first, since half a secret can no longer be told.
	turn.Prompt = secrets.Mask(turn.Prompt)
	said := chat.Turn{Prompt: turn.Prompt}
	if strings.TrimSpace(chat.WithoutTags(turn.Prompt)) == "" {
		said.Answer = secrets.Mask(turn.Answer)
	}
	proposal := result.Proposal{
		ID: proposalID(citationOf(observed)), Title: chat.Excerpt(said.Headline(), draftTitleRunes),
		Content:  strings.TrimSpace(chat.WithoutTags(conclusionOf(turn))),
		Category: cmp.Or(categoryOfType[observed.Turn.Type], result.CardCategories()[0]), Tags: turn.Tags,
		Project: observed.Project.Key, Sources: []chat.Citation{citationOf(observed)},
	}
	// A card is read without its chat, so it keeps a question that its title could not hold.
	if prompt := strings.TrimSpace(chat.WithoutTags(turn.Prompt)); chat.CollapseSpace(prompt) != proposal.Title && prompt != "" {
		const promptRunes = 600
		proposal.Content = "> " + chat.Excerpt(prompt, promptRunes) + "\n\n" + proposal.Content
	}
	return proposal, err
}

// conclusionOf leaves out what an agent said between its steps, if what it said after them is enough.
func conclusionOf(turn chat.Turn) string {
	for i, part := range slices.Backward(turn.Parts) {
		if part.Type == chat.ToolPart || part.Type == chat.EditPart {
			if closing := chat.AnswerOf(turn.Parts[i:]); len(closing) >= minConclusion {
				return closing
			}
		}
	}
	return turn.Answer
}

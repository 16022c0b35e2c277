package recap

import (
	"context"
	"maps"
	"slices"

	"cce/engine/chat"
	"cce/engine/outcome"
	"cce/engine/secrets"
)

// maxNeighbours is how many other turns of the quoted sessions are searched for secrets.
const maxNeighbours = 300

// readMasked reads the turns that are quoted, masks them together with some texts, and works out their gists afresh.
// So a secret that a prompt or a command gives away is also masked where an answer repeats it without its label.
func (s *Service) readMasked(ctx context.Context, w *work, quoted []*turn, texts []*string) error {
	wanted, sessions := map[int64][]*turn{}, map[*chat.SessionSummary]bool{}
	for _, t := range quoted {
		wanted[t.Row], sessions[t.session] = append(wanted[t.Row], t), true
		wanted[t.asked.Row] = append(wanted[t.asked.Row], t.asked)
	}
	rows := slices.Collect(maps.Keys(wanted))
	for _, t := range slices.Backward(w.turns) {
		if sessions[t.session] && wanted[t.Row] == nil && len(rows) < len(wanted)+maxNeighbours {
			rows = append(rows, t.Row)
		}
	}
	wholes := map[int64]*chat.Turn{}
	err := s.Catalog.Sessions.EachTurn(ctx, rows, func(row int64, whole chat.Turn) {
		if wanted[row] == nil {
			texts = append(texts, new(whole.Prompt))
			return
		}
		wholes[row], texts = &whole, append(texts, textsOf(&whole)...)
	})
	secrets.MaskAll(texts)
	for row, whole := range wholes {
		whole.Answer = chat.AnswerOf(whole.Parts)
		masked := outcome.Of(*whole)
		for _, t := range wanted[row] {
			t.whole, t.outcome.Gist, t.outcome.Decision = *whole, masked.Gist, masked.Decision
		}
	}
	return err
}

// textsOf returns the texts of a turn that a recap may quote, and those in which a secret is likely to have its label.
func textsOf(turn *chat.Turn) []*string {
	texts := []*string{&turn.Prompt}
	for i := range turn.Given {
		texts = append(texts, &turn.Given[i].Text)
	}
	for part := range turn.AllParts() {
		if part.Type != chat.ThinkingPart {
			texts = append(texts, &part.Text, &part.Command, &part.Output)
		}
		for i := range part.Todos {
			texts = append(texts, &part.Todos[i].Title)
		}
	}
	return texts
}

package export

import (
	"cmp"

	"cce/engine/chat"
	"cce/engine/result"
	"cce/engine/secrets"
)

// Excerpts holds what lists show of turns, cut from their masked text. The
// catalog's excerpts were cut first, and may hold half a secret.
type Excerpts map[chat.Citation]excerpt

type excerpt struct {
	headline string
	tags     []chat.Tag
}

// Add notes the excerpts of a turn.
func (e Excerpts) Add(sessionID string, turn chat.Turn) {
	said := chat.Turn{Prompt: turn.Prompt, Given: turn.Given}
	// The answer is the costly part, and few excerpts come from it.
	if len(turn.WrittenTags()) > 0 || turn.Headline() != said.Headline() {
		said.Answer = turn.Answer
	}
	said = MaskedTurn(said)
	said.Prompt, said.Answer = chat.StripEscapes(said.Prompt), chat.StripEscapes(said.Answer)
	e[chat.Citation{SessionID: sessionID, TurnID: turn.ID}] = excerpt{said.Headline(), said.WrittenTags()}
}

func (e Excerpts) of(ref result.TurnRef) excerpt {
	return e[chat.Citation{SessionID: ref.SessionID, TurnID: ref.TurnID}]
}

// Headline returns the start of a turn that has been added.
func (e Excerpts) Headline(ref result.TurnRef) string { return e.of(ref).headline }

// Moment returns the text of a moment whose turn has been added, or that is on a whole session.
func (e Excerpts) Moment(moment result.Moment) string {
	if moment.TurnID == "" {
		return MaskedTitle(moment.Text)
	}
	turn := e.of(moment.TurnRef)
	for _, tag := range turn.tags {
		if tag.Name == secrets.Mask(moment.Tag) {
			return cmp.Or(tag.Text, turn.headline)
		}
	}
	return turn.headline
}

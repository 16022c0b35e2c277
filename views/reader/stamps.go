package reader

import (
	"fmt"
	"hash/fnv"

	"cce/engine/chat"
)

// Stamp lets an open page tell whether it still shows a turn as that is stored.
type Stamp struct {
	ID string `json:"id"`
	// Head changes with what the turn's header shows, and Body with its answer.
	Head string `json:"head"`
	Body string `json:"body"`
}

// Stamps returns those of a session's conversation, in order.
func Stamps(session *chat.SessionSummary) []Stamp {
	stamps := make([]Stamp, session.TurnCount)
	for i := range stamps {
		stamps[i] = stampOf(&session.Turns[i])
	}
	return stamps
}

func stampOf(turn *chat.TurnSummary) Stamp {
	return Stamp{
		ID:   turn.ID,
		Head: digest(turn.Number, turn.TagNames(), turn.Bookmarked(), turn.Note),
		Body: digest(turn.Version, turn.Headline, turn.AnswerBytes, turn.Type, turn.Model, turn.Response),
	}
}

func digest(values ...any) string {
	hash := fnv.New32a()
	fmt.Fprintln(hash, values...)
	return fmt.Sprintf("%x", hash.Sum32())
}

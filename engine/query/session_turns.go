package query

import (
	"cmp"
	"slices"

	"cce/engine/chat"
	"cce/engine/result"
)

// SessionTurns is some of one session's turns.
type SessionTurns struct {
	Session *chat.SessionSummary
	Turns   []*chat.TurnSummary
}

// Summaries returns copies of the turns' summaries.
func (s SessionTurns) Summaries() []chat.TurnSummary {
	turns := make([]chat.TurnSummary, len(s.Turns))
	for i, turn := range s.Turns {
		turns[i] = *turn
	}
	return turns
}

func addSessionTurns(byKey map[string][]SessionTurns, key string, session *chat.SessionSummary, turn *chat.TurnSummary) {
	list := byKey[key]
	if len(list) == 0 || list[len(list)-1].Session != session {
		list = append(list, SessionTurns{Session: session})
		byKey[key] = list
	}
	list[len(list)-1].Turns = append(list[len(list)-1].Turns, turn)
}

func (s SessionTurns) where(keep func(*chat.TurnSummary) bool) SessionTurns {
	kept := SessionTurns{Session: s.Session}
	for _, turn := range s.Turns {
		if keep(turn) {
			kept.Turns = append(kept.Turns, turn)
		}
	}
	return kept
}

func (s SessionTurns) described() result.SessionPart {
	described := result.SessionPart{Session: s.Session}
	for _, turn := range s.Turns {
		described.Moments = append(described.Moments, onePerTurn(momentsOf(s.Session, turn))...)
		if !turn.Superseded {
			described.Turns = append(described.Turns, result.RefOf(s.Session, turn))
		}
	}
	return described
}

// InOrderBegun returns a copy of a list, sorted by the time of the first turns.
func InOrderBegun(parts []SessionTurns) []SessionTurns {
	return slices.SortedStableFunc(slices.Values(parts), func(a, b SessionTurns) int {
		return cmp.Compare(a.Session.When(a.Turns[0]), b.Session.When(b.Turns[0]))
	})
}

package recap

import (
	"slices"
	"strings"

	"cce/engine/result"
)

const maxAgents = 3

// cost says how much chat the work took, and what that cost: in money if that is known, and else in tokens.
func (s *Service) cost(w *work) (string, error) {
	var agents []string
	for _, turns := range w.sessions {
		if name := turns[0].session.Stored.AgentName; !slices.Contains(agents, name) {
			agents = append(agents, name)
		}
	}
	with := joined(" and ", strings.Join(agents[:len(agents)-1], ", "), agents[len(agents)-1])
	if len(agents) > maxAgents {
		with = result.Count(len(agents), "agent")
	}
	amount := result.Count(len(w.turns), "turn") + " in " + result.Count(len(w.sessions), "session") + ", with " + with
	total, err := s.Usage.Sum(w.snapshot, w.wanted)
	if cost := total.CostText(); cost != "" {
		return amount + ": " + cost + ".", err
	}
	return amount + "; the cost is unknown.", err
}

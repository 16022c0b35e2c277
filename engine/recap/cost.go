package recap

import (
	"slices"
	"strings"

	"cce/engine/result"
)

const maxAgents = 3

// cost says how much chat the work took.
func (s *Service) cost(w *work) (string, error) {
	var agents []string
	for _, turns := range w.sessions {
		if name := turns[0].session.Stored.AgentName; !slices.Contains(agents, name) {
			agents = append(agents, name)
		}
	}
	with := strings.Join(agents, ", ")
	if len(agents) > maxAgents {
		with = result.Count(len(agents), "agent")
	}
	return result.Count(len(w.turns), "turn") + " in " + result.Count(len(w.sessions), "session") + ", with " + with + ".", nil
}

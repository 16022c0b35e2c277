package query

import "cce/engine/chat"

// InScope returns a test of whether a turn lies in a scope.
func (s *Snapshot) InScope(scope Scope) (func(*chat.SessionSummary, *chat.TurnSummary) bool, error) {
	test, err := s.test(scope)
	return test.turn, err
}

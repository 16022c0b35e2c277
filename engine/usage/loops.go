package usage

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"cce/engine/chat"
	"cce/engine/outcome"
	"cce/engine/query"
	"cce/engine/result"
)

const (
	// loopFailures is how many failures of one command make a loop.
	loopFailures = 3
	// loopGap is how many turns may come between two failures of one loop.
	loopGap = 5
)

// loops returns those among some turns, the longest first. It reads the outcomes of the turns that failed,
// and those of the others only where a loop may be.
func (s *Service) loops(ctx context.Context, parts []query.SessionTurns) (loops []result.Loop, err error) {
	outcomes, err := s.Catalog.Sessions.Outcomes(ctx, rowsOf(parts, true))
	if err != nil {
		return nil, err
	}
	parts = slices.DeleteFunc(parts, func(part query.SessionTurns) bool { return !mayLoop(part, outcomes) })
	others, err := s.Catalog.Sessions.Outcomes(ctx, rowsOf(parts, false))
	maps.Copy(outcomes, others)
	for _, part := range parts {
		loops = append(loops, loopsIn(part, outcomes)...)
	}
	slices.SortFunc(loops, func(a, b result.Loop) int {
		return cmp.Or(cmp.Compare(b.Failures, a.Failures), cmp.Compare(b.Turns[0].Time, a.Turns[0].Time), cmp.Compare(a.Command, b.Command))
	})
	return loops, err
}

func rowsOf(parts []query.SessionTurns, failed bool) (rows []int64) {
	for _, part := range parts {
		for _, turn := range part.Turns {
			if turn.Failed == failed {
				rows = append(rows, turn.Row)
			}
		}
	}
	return rows
}

// commandsOf leaves out the commands that only look something up, whose failure is an answer.
func commandsOf(o *chat.Outcome) []chat.CommandRuns {
	if o == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(o.Commands), func(runs chat.CommandRuns) bool { return runs.Kind == chat.CommandLookup })
}

func mayLoop(part query.SessionTurns, outcomes map[int64]*chat.Outcome) bool {
	failures := map[string]int{}
	for _, turn := range part.Turns {
		for _, runs := range commandsOf(outcomes[turn.Row]) {
			if failures[runs.Command] += runs.Failures; failures[runs.Command] >= loopFailures {
				return true
			}
		}
	}
	return false
}

// streak is a command that has failed and not passed since. Last is the place of its latest failure among the turns.
type streak struct {
	result.Loop
	last int
}

func loopsIn(part query.SessionTurns, outcomes map[int64]*chat.Outcome) (loops []result.Loop) {
	turns := slices.Clone(part.Turns)
	if part.Session.SupersededCount > 0 {
		slices.SortStableFunc(turns, func(a, b *chat.TurnSummary) int { return cmp.Compare(part.Session.When(a), part.Session.When(b)) })
	}
	var all []*streak
	open := map[string]*streak{}
	for at, turn := range turns {
		commands := commandsOf(outcomes[turn.Row])
		for _, runs := range commands {
			if runs.Failures == 0 {
				continue
			}
			if open[runs.Command] == nil {
				open[runs.Command] = &streak{Loop: result.Loop{Command: runs.Command}}
				all = append(all, open[runs.Command])
			}
			s := open[runs.Command]
			s.Failures, s.Passed, s.last = s.Failures+runs.Failures, runs.Passed, at
			s.Turns = append(s.Turns, result.RefOf(part.Session, turn))
		}
		maps.DeleteFunc(open, func(_ string, s *streak) bool {
			s.Passed = s.Passed || (s.last < at && mends(commands, s.Command))
			return s.Passed || at-s.last > loopGap
		})
	}
	for _, s := range all {
		if s.Failures >= loopFailures {
			loops = append(loops, s.Loop)
		}
	}
	return loops
}

// mends reports whether a command that was failing passes among those of a later turn, alone or in a wider run.
func mends(later []chat.CommandRuns, failing string) bool {
	if !slices.ContainsFunc(later, func(runs chat.CommandRuns) bool { return runs.Passed }) {
		return false
	}
	var commands outcome.Commands
	commands.Add([]chat.CommandRuns{{Command: failing, Failures: 1}})
	commands.Add(later)
	return commands.List()[0].Passed
}

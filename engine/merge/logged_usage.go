package merge

import "cce/engine/chat"

// takeLoggedUsage gives a turn the tokens that a supplement has for each of its model calls, unless its own count is the better one.
func takeLoggedUsage(turn *chat.Turn, segment chat.Turn) {
	own, logged := turn.Usage, segment.Usage
	if logged.InputTokens == nil {
		return
	}
	if output := larger(logged.OutputTokens, own.OutputTokens); sum(output) > sum(logged.OutputTokens) {
		logged.OutputTokens, logged.AtLeast, segment.Trace.Uncounted.Calls = output, true, true
	}
	if logged.AtLeast && own.InputTokens != nil &&
		(!own.AtLeast || sum(logged.InputTokens, logged.CachedTokens) <= sum(own.InputTokens, own.CachedTokens)) {
		return
	}
	logged.Credits = own.Credits
	turn.Usage, turn.Billing, turn.Trace.Uncounted = logged, segment.Billing, segment.Trace.Uncounted
}

// countSubagent adds the usage in a subagent's supplement to a turn, if the turn is known to lack it.
func countSubagent(turn *chat.Turn, work chat.Turn) {
	missing := &turn.Trace.Uncounted
	if missing.Subagents == 0 {
		return
	}
	missing.Subagents += work.Trace.Uncounted.Subagents - 1
	missing.Calls = missing.Calls || work.Trace.Uncounted.Calls
	turn.Spend(work.Shares()...)
	turn.Usage.AtLeast = missing.Any()
}

func sum(counts ...*int64) (total int64) {
	for _, count := range counts {
		if count != nil {
			total += *count
		}
	}
	return total
}

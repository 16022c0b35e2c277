package events

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"cce/engine/chat"
)

const nanosPerCredit = 1e9

// meter turns the CLI's running totals into the usage of turns. After a resume
// some versions count on and others start afresh, and no event says which.
type meter struct {
	// totals are those of the last shutdown, and closed the number of segments before it.
	totals map[string]modelMetrics
	closed int
	// messages and output count what the model has said in this run since then.
	messages, output int64
	// outputStated means that a message since then had its own count of tokens.
	outputStated bool
	// recorded means that requests since then had records of their own, which the totals only repeat.
	recorded bool
	// stated and counted mean that the log has had a total of credits, and of tokens.
	stated, counted bool
	// receipts holds those that have been counted.
	receipts map[receiptID]bool

	// credits is the last total, in billionths. resumed means that this run has stated none yet.
	credits float64
	resumed bool
	// billed is what receipts have charged since that total.
	billed float64
	// carried is the total that this run is taken to count on from, and first the
	// turn whose cost rests on that.
	carried float64
	first   *segment
}

func (m *meter) beginRun() {
	m.messages, m.output, m.resumed, m.carried = 0, 0, true, 0
}

func (m *meter) message(e *event) {
	m.messages++
	if e.Data.OutputTokens != nil {
		m.output, m.outputStated = m.output+*e.Data.OutputTokens, true
	}
}

// record counts a receipt, once. Its credits are part of the next total.
func (m *meter) record(paid receipt, turn *segment) {
	if turn == nil || (m.receipts[paid.ID] && paid.ID != receiptID{}) {
		return
	}
	m.receipts[paid.ID] = true
	share := chat.Share{Model: paid.Model}
	if paid.tokens != (tokens{}) {
		share = chat.RequestShare(paid.Model, paid.usage())
		turn.recorded = turn.recorded.Plus(share.Usage)
	}
	if credits := paid.Billed.NanoCredits; credits != nil && *credits >= 0 {
		turn.charge(*credits)
		m.billed += *credits
		share.Usage.Credits = new(*credits / nanosPerCredit)
	}
	turn.receipts = turn.receipts.With(share)
}

// checkpoint charges a turn with the credits that were spent since the last total, also by the segments before it.
func (m *meter) checkpoint(e *event, turn *segment, segments []*segment) {
	if e.Data.NanoCredits == nil || turn == nil {
		return
	}
	total := max(*e.Data.NanoCredits, 0)
	if total == 0 && (m.credits > 0 || e.Data.Accounting.CreditsStatus == "unavailable") {
		return
	}
	if m.resumed {
		if total < m.credits {
			m.credits = 0
		}
		m.resumed, m.carried, m.first = false, m.credits, turn
	}
	if m.billed > 0 {
		m.carried = 0
	}
	gained := max(total-m.credits-m.billed, 0)
	turn.charge(gained)
	turn.turn.Billing.Running += gained / nanosPerCredit
	turn.turn.Trace.Totals.Credits = turn.turn.Trace.Totals.Credits || !m.stated
	m.credits, m.billed, m.stated = total, 0, true
	for _, earlier := range slices.Backward(segments[m.closed:]) {
		if earlier != turn && earlier.nanoCredits != nil {
			break
		}
		earlier.turn.Billing.Later = true
	}
}

func (s *segment) charge(nanoCredits float64) {
	s.nanoCredits = new(*cmp.Or(s.nanoCredits, new(float64)) + nanoCredits)
}

// shutdown counts the tokens of a run. They are stated only for each model, so
// they go to the run's last turn with that model, and a notice there says so.
func (m *meter) shutdown(e *event, segments []*segment) {
	if len(segments) == 0 {
		return
	}
	last, totals := segments[len(segments)-1], e.Data.ModelMetrics
	m.checkpoint(e, last, segments)
	if len(totals) == 0 {
		return
	}
	if m.restarted(totals) {
		m.totals = nil
		// Credits that exceed the models' own have run on, though the tokens have not.
		if own := sumOf(totals).NanoCredits; m.carried > 0 && (own == 0 || own+m.carried > m.credits) {
			m.first.charge(m.carried)
		}
	}
	continues := !m.counted && m.exceedsLog(totals)
	if !m.counted && !continues {
		for _, s := range segments {
			s.turn.Trace.Totals.Credits = false
		}
	}
	if !m.recorded {
		m.shareTokens(totals, segments, continues)
	}
	*m = meter{
		totals: totals, closed: len(segments), counted: true,
		credits: m.credits, billed: m.billed, stated: m.stated, receipts: m.receipts,
	}
}

// exceedsLog reports whether totals may hold more than this run's messages.
func (m *meter) exceedsLog(totals map[string]modelMetrics) bool {
	sum := sumOf(totals)
	if m.output > 0 && sum.Usage.OutputTokens > 0 {
		return sum.Usage.OutputTokens > m.output
	}
	return sum.Requests.Count == 0 || sum.Requests.Count > m.messages
}

// shareTokens gives out what totals have gained. Continues means that they may go on from before the log's start.
func (m *meter) shareTokens(totals map[string]modelMetrics, segments []*segment, continues bool) {
	lastWith := map[string]*segment{}
	for _, s := range segments[m.closed:] {
		lastWith[s.turn.Model] = s
	}
	for _, model := range slices.Sorted(maps.Keys(totals)) {
		now, before := totals[model].Usage, m.totals[model].Usage
		s := cmp.Or(lastWith[model], segments[len(segments)-1])
		m.addTokens(s, model, now.since(before))
		if continues {
			s.turn.Trace.Totals.Input, s.turn.Trace.Totals.Output = true, !m.outputStated
		}
	}
}

func (m *meter) addTokens(s *segment, model string, used tokens) {
	if used == (tokens{}) {
		return
	}
	usage := used.usage()
	if m.outputStated {
		usage.OutputTokens = nil
	}
	s.turn.Spend(chat.Share{Model: model, Usage: usage})
	s.top.addNotice(chat.KindProgress, "", fmt.Sprintf("Session ended. Over this whole run, %s used %d tokens in and %d out.",
		chat.CodeSpan(model), used.InputTokens, used.OutputTokens))
}

func (t tokens) since(before tokens) tokens {
	return tokens{
		InputTokens: max(t.InputTokens-before.InputTokens, 0), OutputTokens: max(t.OutputTokens-before.OutputTokens, 0),
		CacheRead: max(t.CacheRead-before.CacheRead, 0), CacheWrite: max(t.CacheWrite-before.CacheWrite, 0),
	}
}

func (t tokens) usage() chat.Usage {
	return chat.Usage{InputTokens: &t.InputTokens, OutputTokens: &t.OutputTokens}.WithCached(t.CacheRead, t.CacheWrite)
}

// restarted reports whether totals are too small to hold both the last ones and this run's messages.
func (m *meter) restarted(totals map[string]modelMetrics) bool {
	for model, before := range m.totals {
		now := totals[model]
		if now.Usage.InputTokens < before.Usage.InputTokens || now.Usage.OutputTokens < before.Usage.OutputTokens {
			return true
		}
	}
	now, before := sumOf(totals), sumOf(m.totals)
	if m.output > 0 && before.Usage.OutputTokens > 0 {
		return now.Usage.OutputTokens < before.Usage.OutputTokens+m.output
	}
	return now.Requests.Count > 0 && now.Requests.Count < before.Requests.Count+m.messages
}

func sumOf(totals map[string]modelMetrics) (sum modelMetrics) {
	for _, model := range totals {
		sum.Usage.OutputTokens += model.Usage.OutputTokens
		sum.Requests.Count += model.Requests.Count
		sum.NanoCredits += model.NanoCredits
	}
	return sum
}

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

	// credits is the last total, in billionths. resumed means that this run has stated none yet.
	credits int64
	resumed bool
	// carried is the total that this run is taken to count on from, and first the
	// turn whose cost rests on that.
	carried int64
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

// record counts the tokens of one request to a model.
func (m *meter) record(e *event, turn *segment) {
	if usage := e.Data.Usage; turn != nil && (usage.InputTokens != nil || usage.OutputTokens != nil) {
		m.recorded = true
		turn.recorded = turn.recorded.Plus(chat.Usage{InputTokens: usage.InputTokens, OutputTokens: usage.OutputTokens})
	}
}

// checkpoint charges a turn with the credits that were spent since the last total.
func (m *meter) checkpoint(e *event, turn *segment) {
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
	turn.charge(max(total-m.credits, 0))
	turn.turn.Trace.Totals.Credits = turn.turn.Trace.Totals.Credits || !m.stated
	m.credits, m.stated = total, true
}

func (s *segment) charge(nanoCredits int64) {
	s.nanoCredits = new(*cmp.Or(s.nanoCredits, new(int64)) + nanoCredits)
}

// shutdown counts the tokens of a run. They are stated only for each model, so
// they go to the run's last turn with that model, and a notice there says so.
func (m *meter) shutdown(e *event, segments []*segment) {
	if len(segments) == 0 {
		return
	}
	last, totals := segments[len(segments)-1], e.Data.ModelMetrics
	m.checkpoint(e, last)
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
	*m = meter{totals: totals, closed: len(segments), credits: m.credits, stated: m.stated, counted: true}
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
		m.addTokens(s, model, max(now.InputTokens-before.InputTokens, 0), max(now.OutputTokens-before.OutputTokens, 0))
		if continues {
			s.turn.Trace.Totals.Input, s.turn.Trace.Totals.Output = true, !m.outputStated
		}
	}
}

func (m *meter) addTokens(s *segment, model string, input, output int64) {
	if input == 0 && output == 0 {
		return
	}
	usage := chat.Usage{InputTokens: &input}
	if !m.outputStated {
		usage.OutputTokens = &output
	}
	s.turn.Usage = s.turn.Usage.Plus(usage)
	s.top.addNotice(chat.KindProgress, "",
		fmt.Sprintf("Session ended. Over this whole run, %s used %d tokens in and %d out.", chat.CodeSpan(model), input, output))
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

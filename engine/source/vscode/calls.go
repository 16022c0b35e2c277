package vscode

import (
	"strings"

	"cce/engine/source/internal/toolcall"
)

// matchedCall is the model's side of a tool call, which most cards do not store.
type matchedCall struct{ id, name, input, output string }

// callMatcher pairs a response's cards with the calls in its metadata: by id
// where ids are shared, else by order.
type callMatcher struct {
	results map[string]toolResult
	paired  map[*responsePart]roundCall
}

func newCallMatcher(r *request) *callMatcher {
	m := &callMatcher{results: r.Result.Metadata.Results, paired: map[*responsePart]roundCall{}}
	// Some models use one id in every round. Only a suffix, which a card may lack, tells those calls apart.
	byID := map[string][]roundCall{}
	for _, round := range r.Result.Metadata.Rounds {
		for _, call := range round.Calls {
			if bare := toolcall.BareID(call.ID); bare != call.ID {
				byID[bare] = append(byID[bare], call)
			}
			byID[call.ID] = append(byID[call.ID], call)
		}
	}
	var cards []*responsePart
	claimed := map[string]bool{}
	for _, card := range r.Response {
		id := card.CallID
		if byID[id] == nil {
			id = toolcall.BareID(id)
		}
		if calls := byID[id]; card.Kind == toolKind && calls != nil {
			m.paired[card], claimed[calls[0].ID], byID[id] = calls[0], true, calls[min(1, len(calls)-1):]
		} else if card.Kind == toolKind && card.madeByMainAgent() {
			cards = append(cards, card)
		}
	}
	var calls []roundCall
	for _, round := range r.Result.Metadata.Rounds {
		for _, call := range round.Calls {
			if !claimed[call.ID] {
				calls = append(calls, call)
			}
		}
	}
	m.pairByOrder(cards, calls)
	return m
}

// madeByMainAgent is false for the cards that have no entry in the rounds.
func (p *responsePart) madeByMainAgent() bool {
	return !p.FromSubagent && p.SubagentID == "" && !strings.HasSuffix(p.ToolID, "_internal")
}

// pairByOrder pairs lists of equal length outright. Otherwise one side has
// extras, and only tools of the same kind are paired, in their order.
func (m *callMatcher) pairByOrder(cards []*responsePart, calls []roundCall) {
	if len(cards) == len(calls) {
		for i, card := range cards {
			m.paired[card] = calls[i]
		}
		return
	}
	group := func(name string) string {
		if kind := toolcall.KindOf(name); kind != "" {
			return kind
		}
		return "tool:" + name
	}
	waiting := map[string][]roundCall{}
	for _, call := range calls {
		waiting[group(call.Name)] = append(waiting[group(call.Name)], call)
	}
	for _, card := range cards {
		if queue := waiting[group(card.ToolID)]; len(queue) > 0 {
			m.paired[card], waiting[group(card.ToolID)] = queue[0], queue[1:]
		}
	}
}

func (m *callMatcher) callOf(card *responsePart) matchedCall {
	call, ok := m.paired[card]
	if !ok {
		return matchedCall{output: m.results[card.CallID].text()}
	}
	return matchedCall{call.ID, call.Name, string(call.Arguments), m.results[call.ID].text()}
}

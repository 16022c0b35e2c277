package usage

import (
	"cmp"
	"slices"

	"cce/engine/chat"
	"cce/engine/query"
	"cce/engine/result"
)

const (
	dollarsPerCredit = 0.01
	// rounding is more than sums of credits are ever off by.
	rounding = 1e-6
)

// counted is a turn as usage counts it.
type counted struct {
	*chat.TurnSummary
	// usage is the turn's, with any credits that only its session states.
	usage chat.Usage
	// replaced means that the turn was paid for, and is no longer in any conversation.
	replaced bool
}

// standingCopies returns, by the row of each superseded turn that lives on in another session, the copy there.
func standingCopies(snapshot *query.Snapshot) map[int64]*chat.TurnSummary {
	copies := map[int64]*chat.TurnSummary{}
	for _, session := range snapshot.Sessions {
		for i := range session.Conversation() {
			if turn := &session.Turns[i]; turn.IsCopy() && snapshot.At(turn.Original).Turn.Superseded {
				copies[turn.Original] = cmp.Or(copies[turn.Original], turn)
			}
		}
	}
	return copies
}

// appendCounted appends each turn that happened in a session once: the conversation without its copies, then the
// superseded turns that cost something or still stand elsewhere.
func appendCounted(turns []counted, session *chat.SessionSummary, standing map[int64]*chat.TurnSummary) []counted {
	requests, start, hasCopies := answeredRequests{}, len(turns), false
	for i := range session.Turns {
		turn := counted{TurnSummary: &session.Turns[i], usage: session.Turns[i].Usage}
		if copied := standing[turn.Row]; copied != nil {
			turn.usage = cmp.Or(turn.usage, copied.Usage)
		} else {
			turn.replaced = turn.Superseded
		}
		if turn.replaced && turn.usage == (chat.Usage{}) {
			continue
		}
		again := session.SupersededCount > 0 && requests.add(turn.TurnSummary)
		hasCopies = hasCopies || turn.IsCopy()
		if !turn.IsCopy() && (!again || !turn.replaced) {
			turns = append(turns, turn)
		}
	}
	if session.SupersededCount > 0 {
		discountRewound(turns[start:])
	}
	// A fork's total holds its original's.
	if total := session.Stored.Usage.Credits; total != nil && !hasCopies && session.TurnCount > 0 {
		last := &turns[start+session.TurnCount-1]
		last.usage = last.usage.Plus(beyond(*total, turns[start:]))
	}
	return turns
}

// discountRewound takes the credits of the turns that a rewind cut out of the running total that came next, if that can hold them.
func discountRewound(turns []counted) {
	order := make([]int, len(turns))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(turns[a].Time, turns[b].Time) })
	var standing []*chat.TurnSummary
	cut := 0.0
	for _, i := range order {
		turn := &turns[i]
		for last := len(standing) - 1; last >= 0 && standing[last].Superseded && standing[last].Number >= turn.Number; last-- {
			cut, standing = cut+*cmp.Or(standing[last].Usage.Credits, new(0.0)), standing[:last]
		}
		standing = append(standing, turn.TurnSummary)
		if turn.usage.Credits == nil {
			continue
		}
		if cut > 0 && min(turn.Billing.Running, *turn.usage.Credits) > cut-rounding {
			turn.usage.Credits = new(max(*turn.usage.Credits-cut, 0))
		}
		cut = 0
	}
}

// answeredRequests tells another answer from another text of the same one, such as a source that was edited gives.
type answeredRequests map[request][]string

type request struct {
	id   string
	time chat.Time
}

// add reports whether a turn with the same answer has been added before.
func (a answeredRequests) add(turn *chat.TurnSummary) (known bool) {
	key := request{turn.RequestID(), turn.Time}
	known = slices.ContainsFunc(a[key], func(response string) bool {
		return response == turn.Response || response == "" || turn.Response == ""
	})
	a[key] = append(a[key], turn.Response)
	if turn.Response != "" {
		key = request{id: "\x00" + turn.Response + turn.Headline}
		known, a[key] = known || a[key] != nil, []string{""}
	}
	return known
}

// beyond returns the credits that a session's own total has beyond those of its turns.
func beyond(total float64, turns []counted) chat.Usage {
	for _, turn := range turns {
		if turn.usage.Credits != nil {
			total -= *turn.usage.Credits
		}
	}
	if total < rounding {
		return chat.Usage{}
	}
	return chat.Usage{Credits: &total}
}

// modelCharge is what one model's work in a turn cost.
type modelCharge struct {
	model string
	result.Charge
	// lacksPrice means that it has tokens which nothing pays for or prices.
	lacksPrice bool
}

// charges splits a turn by model. Stated money stands for the tokens that it is stated with, and credits for the whole turn.
func (p *pricer) charges(turn counted, day string) (charges []modelCharge) {
	paid := turn.usage.Credits != nil || turn.Billing.Later
	for _, share := range turn.Billing.Split(turn.Model, turn.usage) {
		charge := modelCharge{model: share.Model, Charge: result.Charge{Usage: share.Usage, Replaced: turn.replaced}}
		if credits, dollars := share.Usage.Credits, share.Usage.Dollars; credits != nil || dollars != nil {
			charge.Paid, charge.Stated = true, new(*cmp.Or(credits, new(0.0))*dollarsPerCredit+*cmp.Or(dollars, new(0.0)))
		} else if paid {
			charge.Paid = true
		} else if dollars, known := p.estimate(share, day); known {
			charge.Estimated = &dollars
			charge.Partial = share.Usage.AtLeast || share.Usage.InputTokens == nil || share.Usage.OutputTokens == nil
		} else {
			charge.Unknown, charge.lacksPrice = true, hasTokens(share.Usage) && share.Model != ""
		}
		if at := slices.IndexFunc(charges, func(known modelCharge) bool { return known.model == share.Model }); at >= 0 {
			charges[at].Charge, charges[at].lacksPrice = charges[at].Plus(charge.Charge), charges[at].lacksPrice || charge.lacksPrice
		} else {
			charges = append(charges, charge)
		}
	}
	return charges
}

// whole returns what a turn cost, given its charges.
func whole(turn counted, charges []modelCharge) result.Charge {
	sum := charges[0].Charge
	for _, charge := range charges[1:] {
		sum = sum.Plus(charge.Charge)
	}
	sum.Usage = turn.usage
	return sum
}

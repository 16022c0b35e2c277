package knowledge

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"cce/engine"
	"cce/engine/chat"
	"cce/engine/reply"
	"cce/engine/result"
)

// queueState is all that is stored of the queue. A turn's proposal is drafted when it is listed.
type queueState struct {
	// Proposals are those of a model.
	Proposals []result.Proposal `json:"proposals"`
	// Decided holds the ids of the turns' proposals that the user has dealt with.
	Decided []string `json:"decided"`
}

const queueFile document[queueState] = "queue.json"

// So that years of history do not flood it, the queue is topped up to maxQueue with
// turns that the user marked, and with at most maxUnmarked others: recent ones, one to a session.
const (
	maxQueue    = 30
	maxUnmarked = 10
	recently    = 14 * day
	// substantial is the least answer that is worth a card unasked, in bytes.
	substantial = 300
)

func proposalID(turn chat.Citation) string { return digest(turn.SessionID, turn.TurnID) }

// candidate is a turn that could become a card.
type candidate struct {
	engine.Observed
	reason string
}

func (b *Base) candidates(ctx context.Context, project string, state queueState, d deck) (marked, others []candidate, err error) {
	settings, err := b.engine.Settings()
	if err != nil || !settings.Knowledge.ProposeCards {
		return nil, nil, err
	}
	turns, err := b.turnsOf(ctx, project)
	dealtWith := map[string]bool{}
	for _, id := range state.Decided {
		dealtWith[id] = true
	}
	for _, source := range slices.Concat(sourcesOf(d.cards), sourcesIn(state.Proposals)) {
		dealtWith[proposalID(source)] = true
	}
	now, sessions := b.engine.Now(), map[*chat.SessionSummary]bool{}
	for _, turn := range turns {
		switch t := turn.Turn; {
		case t.Bookmarked() || len(t.Tags) > 0:
			if !dealtWith[proposalID(citationOf(turn))] {
				marked = append(marked, candidate{turn, reasonOf(t)})
			}
		case t.AnswerBytes >= substantial && t.Type != chat.TypeChange && !sessions[turn.Session] && now.Sub(turn.Session.When(t)) < recently:
			if sessions[turn.Session] = true; !dealtWith[proposalID(citationOf(turn))] {
				others = append(others, candidate{turn, "A substantial " + t.Type + " turn"})
			}
		}
	}
	return marked, others, err
}

func reasonOf(turn *chat.TurnSummary) string {
	if turn.Bookmarked() {
		return "Bookmarked"
	}
	return "Tagged " + strings.Join(turn.TagNames(), ", ")
}

func sourcesOf(cards []card) (sources []chat.Citation) {
	for _, c := range cards {
		sources = append(sources, c.Sources...)
	}
	return sources
}

func sourcesIn(proposals []result.Proposal) (sources []chat.Citation) {
	for _, p := range proposals {
		sources = append(sources, p.Sources...)
	}
	return sources
}

// Queue lists the proposals of a project, or of all: a model's first, then those drafted from turns.
func (b *Base) Queue(ctx context.Context, projectText string) (queue result.Queue, err error) {
	project, err := b.project(ctx, projectText)
	if err != nil {
		return queue, err
	}
	state, d, err := b.queueAndDeck()
	if err != nil {
		return queue, err
	}
	marked, others, err := b.candidates(ctx, projectText, state, d)
	queue.Proposals = slices.DeleteFunc(state.Proposals, func(p result.Proposal) bool { return !belongs(project, p.Project) })
	for _, turn := range slices.Concat(marked, others[:min(len(others), maxUnmarked)]) {
		if err == nil && len(queue.Proposals) < maxQueue {
			var proposal result.Proposal
			proposal, err = b.propose(ctx, turn)
			queue.Proposals = append(queue.Proposals, proposal)
		}
	}
	for i := 0; i < len(queue.Proposals) && err == nil; i++ {
		err = b.describe(ctx, &queue.Proposals[i], d)
	}
	return queue, err
}

func (b *Base) queueAndDeck() (state queueState, d deck, err error) {
	if state, err = queueFile.load(b.shelf); err == nil {
		d, err = b.deck()
	}
	return state, d, err
}

func (b *Base) propose(ctx context.Context, turn candidate) (result.Proposal, error) {
	proposal, err := b.draft(ctx, turn.Observed)
	proposal.Reason = turn.reason
	return proposal, err
}

// describe adds a proposal's turns and near duplicates.
func (b *Base) describe(ctx context.Context, p *result.Proposal, d deck) error {
	turns, err := b.engine.ObserveCited(ctx, p.Sources)
	var project result.Project
	if p.Turns = engine.RefsOf(turns); len(turns) > 0 {
		project = *turns[0].Project
	}
	if p.Replaces == nil {
		p.Similar = similar(wordsOf(p.Title+" "+p.Content), d.inUse(project), "")
	}
	return err
}

// Proposal returns one proposal, which may have been crowded out of the queue since it was listed.
func (b *Base) Proposal(ctx context.Context, id string) (proposal result.Proposal, err error) {
	state, d, err := b.queueAndDeck()
	if err != nil {
		return proposal, err
	}
	if at := slices.IndexFunc(state.Proposals, func(p result.Proposal) bool { return p.ID == id }); at >= 0 {
		return state.Proposals[at], b.describe(ctx, &state.Proposals[at], d)
	}
	marked, others, err := b.candidates(ctx, "", state, d)
	if err != nil {
		return proposal, err
	}
	for _, turn := range slices.Concat(marked, others) {
		if proposalID(citationOf(turn.Observed)) == id {
			if proposal, err = b.propose(ctx, turn); err == nil {
				err = b.describe(ctx, &proposal, d)
			}
			return proposal, err
		}
	}
	return proposal, engine.Unknown("Proposal", id)
}

// Approve makes a card of a proposal, with any changes. Given into, it appends the proposal to that card instead.
func (b *Base) Approve(ctx context.Context, id string, change CardChange, into string) (result.CardDetail, error) {
	c, did := b.newCard(), "Added"
	err := b.write(ctx, func() error {
		proposal, err := b.Proposal(ctx, id)
		if err != nil {
			return err
		}
		turns, err := b.engine.ObserveCited(ctx, proposal.Sources)
		if err == nil {
			err = b.apply(ctx, change.over(proposal), &c)
		}
		if err == nil {
			err = b.citeTurns(ctx, &c, turns)
		}
		if err == nil {
			c.ID, err = b.place(c, into, proposal)
		}
		if err != nil {
			return err
		}
		return b.decide(proposal)
	})
	if into != "" {
		did = "Merged it into"
	}
	return b.changed(ctx, c.ID, did, err)
}

// place stores an approved card, or appends it to another, and returns the id that has it. It
// takes over from the cards that it replaces, which are archived.
func (b *Base) place(c card, intoID string, proposal result.Proposal) (id string, err error) {
	d, err := b.deck()
	if err != nil {
		return "", err
	}
	if intoID != "" {
		into, err := d.find(intoID)
		if err != nil {
			return "", err
		}
		return into.ID, b.absorb(into, c.Card)
	}
	replaced := d.among(proposal.Replaces)
	if proposal.Basis != "" && proposal.Basis != basisOf(replaced) {
		return "", reply.Errorf(reply.StaleEdit, "A card has been changed or deleted since the model merged it. Reject this proposal, and merge the cards again.")
	}
	for _, other := range replaced {
		c.Pinned, c.Global, c.Folder, c.Anchors = c.Pinned || other.Pinned, c.Global || other.Global, cmp.Or(c.Folder, other.Folder), union(c.Anchors, other.Anchors)
	}
	err = b.store(c)
	for i := 0; i < len(replaced) && err == nil; i++ {
		err = b.retire(replaced[i])
	}
	return c.ID, err
}

func (d deck) among(ids []string) []card {
	return slices.DeleteFunc(slices.Clone(d.cards), func(c card) bool { return !slices.Contains(ids, c.ID) })
}

func basisOf(cards []card) string {
	texts := make([]string, len(cards))
	for i, c := range cards {
		texts[i] = digest(c.Title, c.Content)
	}
	slices.Sort(texts)
	return digest(texts...)
}

// decide takes proposals off the queue, and sees that their turns are not proposed again.
func (b *Base) decide(proposals ...result.Proposal) error {
	return queueFile.change(b.shelf, func(state *queueState) error {
		for _, decided := range proposals {
			state.Proposals = slices.DeleteFunc(state.Proposals, func(p result.Proposal) bool { return p.ID == decided.ID })
			for _, source := range decided.Sources {
				state.Decided = append(state.Decided, proposalID(source))
			}
		}
		state.Decided = union(state.Decided, nil)
		return nil
	})
}

// Reject takes a proposal off the queue.
func (b *Base) Reject(ctx context.Context, id string) (done result.Done, err error) {
	err = b.write(ctx, func() error {
		proposal, err := b.Proposal(ctx, id)
		if done = (result.Done{Code: reply.KnowledgeSaved, Message: "Rejected “" + proposal.Title + "”."}); err != nil {
			return err
		}
		return b.decide(proposal)
	})
	return done, err
}

// ClearQueue rejects every proposal that Queue lists or, given ids, only those among them.
func (b *Base) ClearQueue(ctx context.Context, project string, ids ...string) (done result.Done, err error) {
	err = b.write(ctx, func() error {
		queue, err := b.Queue(ctx, project)
		queue.Proposals = slices.DeleteFunc(queue.Proposals, func(p result.Proposal) bool { return len(ids) > 0 && !slices.Contains(ids, p.ID) })
		if done = (result.Done{Code: reply.KnowledgeSaved, Message: "Rejected " + result.Count(len(queue.Proposals), "proposal") + "."}); err == nil {
			err = b.decide(queue.Proposals...)
		}
		if err != nil {
			return err
		}
		if queue, err = b.Queue(ctx, project); len(queue.Proposals) > 0 {
			done.Message += " Others that were waiting have taken their place."
		}
		return err
	})
	return done, err
}

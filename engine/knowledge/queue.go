package knowledge

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"cce/engine/chat"
	"cce/engine/home"
	"cce/engine/input"
	"cce/engine/journal"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
)

// Queue holds the proposals for cards that wait for the user.
type Queue struct {
	home      *home.Home
	sessions  *query.Sessions
	projects  projectFinder
	publisher *publisher
	dir       journal.Dir
	files     *cardFiles
	cards     *Cards
	learnings *Learnings
	// shown has the ids that MarkShown was given, and listed says whether there are any.
	shown  sync.Map
	listed atomic.Bool
}

// queueState is all that is stored of the queue. A turn's proposal is drafted when it is listed.
type queueState struct {
	// Proposals are those of a model.
	Proposals []result.Proposal `json:"proposals"`
	// Decided holds the ids of the proposals that the user has dealt with, and hashes of their turns.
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

// momentID is the same for the copies of a turn, of which another may become the original when more chats are read.
func momentID(turn result.TurnRef) string {
	if !turn.Time.Known() {
		return digest(turn.SessionID, turn.TurnID)
	}
	return digest(turn.TurnID, turn.Time.String())
}

// decisions is a set of what queueState.Decided holds.
type decisions map[string]bool

func (s queueState) decided() decisions {
	decided := make(decisions, len(s.Decided))
	for _, id := range s.Decided {
		decided[id] = true
	}
	return decided
}

func (d decisions) has(turn query.Observed) bool {
	return d[proposalID(citationOf(turn))] || d[momentID(turn.Ref())]
}

// waiting leaves out the proposals that were decided on another machine.
func (s queueState) waiting() []result.Proposal {
	return slices.DeleteFunc(slices.Clone(s.Proposals), func(p result.Proposal) bool { return slices.Contains(s.Decided, p.ID) })
}

// candidate is a turn that could become a card.
type candidate struct {
	query.Observed
	reason string
}

func (s *Queue) candidates(ctx context.Context, project string, state queueState, set cardSet) (marked, others []candidate, err error) {
	settings, err := s.home.Settings()
	if err != nil || !settings.Knowledge.ProposeCards {
		return nil, nil, err
	}
	turns, err := s.learnings.turnsOf(ctx, project)
	dealtWith := state.decided()
	for _, source := range slices.Concat(sourcesOf(set.all), sourcesIn(state.waiting())) {
		dealtWith[proposalID(source)] = true
	}
	now, sessions := s.home.Now(), map[*chat.SessionSummary]bool{}
	for _, turn := range turns {
		switch t := turn.Turn; {
		case t.Bookmarked() || len(t.Tags) > 0:
			if !dealtWith.has(turn) {
				marked = append(marked, candidate{turn, reasonOf(t)})
			}
		case t.AnswerBytes >= substantial && t.Type != chat.TypeChange &&
			!sessions[turn.Session] && now.Sub(turn.Session.When(t)) < recently:
			sessions[turn.Session] = true
			if !dealtWith.has(turn) {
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

// List lists the proposals of a project, or of all: a model's first, then those drafted from turns.
func (s *Queue) List(ctx context.Context, projectText string) (queue result.Queue, err error) {
	project, err := s.projects.named(ctx, projectText)
	if err != nil {
		return queue, err
	}
	state, set, err := s.queueAndCards()
	if err != nil {
		return queue, err
	}
	marked, others, err := s.candidates(ctx, projectText, state, set)
	queue.Proposals = slices.DeleteFunc(state.waiting(), func(p result.Proposal) bool { return !belongs(project, p.Project) })
	for _, turn := range slices.Concat(marked, others[:min(len(others), maxUnmarked)]) {
		if err == nil && len(queue.Proposals) < maxQueue {
			var proposal result.Proposal
			proposal, err = s.propose(ctx, turn)
			queue.Proposals = append(queue.Proposals, proposal)
		}
	}
	for i := 0; i < len(queue.Proposals) && err == nil; i++ {
		err = s.describe(ctx, &queue.Proposals[i], set)
	}
	return queue, err
}

func (s *Queue) queueAndCards() (state queueState, set cardSet, err error) {
	if state, err = queueFile.load(s.dir); err == nil {
		set, err = s.files.load()
	}
	return state, set, err
}

func (s *Queue) propose(ctx context.Context, turn candidate) (result.Proposal, error) {
	proposal, err := s.draft(ctx, turn.Observed)
	proposal.Reason = turn.reason
	return proposal, err
}

// describe adds a proposal's turns and near duplicates.
func (s *Queue) describe(ctx context.Context, p *result.Proposal, set cardSet) error {
	turns, err := s.sessions.ObserveCited(ctx, p.Sources)
	var project result.Project
	p.Turns = query.RefsOf(turns)
	if len(turns) > 0 {
		project = *turns[0].Project
	}
	if err != nil || p.Replaces != nil {
		return err
	}
	ownerOf, err := s.cards.owners(ctx)
	proposed := card{Card: result.Card{Title: p.Title, Project: p.Project}, words: wordsOf(p.Title + " " + p.Content)}
	p.Similar = similar(proposed, set.inUse(project), ownerOf)
	return err
}

// Proposal returns one proposal, which may have been crowded out of the queue since it was listed.
func (s *Queue) Proposal(ctx context.Context, id string) (proposal result.Proposal, err error) {
	state, set, err := s.queueAndCards()
	if err != nil {
		return proposal, err
	}
	if at := slices.IndexFunc(state.Proposals, func(p result.Proposal) bool { return p.ID == id }); at >= 0 {
		return state.Proposals[at], s.describe(ctx, &state.Proposals[at], set)
	}
	marked, others, err := s.candidates(ctx, "", state, set)
	if err != nil {
		return proposal, err
	}
	for _, turn := range slices.Concat(marked, others) {
		if proposalID(citationOf(turn.Observed)) == id {
			if proposal, err = s.propose(ctx, turn); err == nil {
				err = s.describe(ctx, &proposal, set)
			}
			return proposal, err
		}
	}
	return proposal, input.Unknown("Proposal", id)
}

// Approve makes a card of a proposal, with any changes. Given into, it appends the proposal to that card instead.
func (s *Queue) Approve(ctx context.Context, id string, change CardChange, into string) (result.CardDetail, error) {
	c, did, note := s.cards.newCard(), "Added", ""
	err := s.publisher.write(ctx, func() error {
		proposal, err := s.Proposal(ctx, id)
		if err != nil {
			return err
		}
		turns, err := s.sessions.ObserveCited(ctx, proposal.Sources)
		if err == nil {
			err = s.cards.apply(ctx, change.over(proposal), &c)
		}
		if err == nil {
			err = s.cards.citeTurns(ctx, &c, turns)
		}
		if err == nil {
			c.ID, note, err = s.place(ctx, c, into, proposal)
		}
		if err != nil {
			return err
		}
		return s.decide(proposal)
	})
	if into != "" {
		did = "Merged it into"
	}
	detail, err := s.cards.changed(ctx, c.ID, did, err)
	detail.ScopeChange = note
	return detail, err
}

// place stores an approved card, or appends it to another, and returns the id that has it, and what that changes
// of who gets which text. It takes over from the cards that it replaces, which are archived.
func (s *Queue) place(ctx context.Context, c card, intoID string, proposal result.Proposal) (id, note string, err error) {
	set, err := s.files.load()
	if err != nil {
		return "", "", err
	}
	ownerOf, err := s.cards.owners(ctx)
	if err != nil {
		return "", "", err
	}
	if intoID != "" {
		into, err := set.find(intoID)
		if err != nil {
			return "", "", err
		}
		return into.ID, scopeChange(c.Card, into.Card, ownerOf), s.cards.absorb(into, c.Card, ownerOf)
	}
	replaced := set.among(proposal.Replaces)
	if proposal.Basis != "" && proposal.Basis != basisOf(replaced) {
		return "", "", reply.Errorf(reply.StaleEdit,
			"A card has been changed or deleted since the model merged it. Reject this proposal, and merge the cards again.")
	}
	c.Global = c.Global || slices.ContainsFunc(replaced, func(first card) bool { return first.ID == proposal.Replaces[0] && first.Global })
	for _, other := range replaced {
		note = strings.TrimSpace(note + " " + scopeChange(other.Card, c.Card, ownerOf))
		c.Pinned = c.Pinned || passesPin(other.Card, c.Card, ownerOf)
		c.Folder, c.Anchors = cmp.Or(c.Folder, other.Folder), union(c.Anchors, other.Anchors)
	}
	err = s.files.store(c)
	for i := 0; i < len(replaced) && err == nil; i++ {
		err = s.cards.retire(replaced[i])
	}
	return c.ID, note, err
}

func (s cardSet) among(ids []string) []card {
	return slices.DeleteFunc(slices.Clone(s.all), func(c card) bool { return !slices.Contains(ids, c.ID) })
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
func (s *Queue) decide(proposals ...result.Proposal) error {
	return queueFile.change(s.dir, func(state *queueState) error {
		for _, decided := range proposals {
			state.Proposals = slices.DeleteFunc(state.Proposals, func(p result.Proposal) bool { return p.ID == decided.ID })
			// A merge may be asked for again.
			if decided.Replaces == nil {
				state.Decided = append(state.Decided, decided.ID)
			}
			for _, source := range decided.Sources {
				state.Decided = append(state.Decided, proposalID(source))
			}
			for _, turn := range decided.Turns {
				state.Decided = append(state.Decided, momentID(turn))
			}
		}
		state.Decided = union(state.Decided, nil)
		return nil
	})
}

// Reject takes a proposal off the queue.
func (s *Queue) Reject(ctx context.Context, id string) (done result.Done, err error) {
	err = s.publisher.write(ctx, func() error {
		proposal, err := s.Proposal(ctx, id)
		done = result.Done{Code: reply.KnowledgeSaved, Message: "Rejected “" + proposal.Title + "”."}
		if err != nil {
			return err
		}
		return s.decide(proposal)
	})
	return done, err
}

// Among returns the proposals with some ids or, given none, all.
func Among(proposals []result.Proposal, ids []string) []result.Proposal {
	return slices.DeleteFunc(slices.Clone(proposals), func(p result.Proposal) bool { return len(ids) > 0 && !slices.Contains(ids, p.ID) })
}

// MarkShown notes that a proposal has been put before the user or their agent, so that Clear may take it.
func (s *Queue) MarkShown(id string) {
	s.shown.Store(id, true)
	s.listed.Store(true)
}

// Show is List for a caller that passes all the proposals on.
func (s *Queue) Show(ctx context.Context, project string) (result.Queue, error) {
	queue, err := s.List(ctx, project)
	if err != nil {
		return queue, err
	}
	for _, proposal := range queue.Proposals {
		s.MarkShown(proposal.ID)
	}
	return queue, nil
}

// Clear rejects the proposals with some ids or, given none, all. Once this process has shown any, "all" means
// those: the queue fills up as it is emptied, so it may hold some that nobody has seen.
func (s *Queue) Clear(ctx context.Context, project string, ids ...string) (done result.Done, err error) {
	err = s.publisher.write(ctx, func() error {
		queue, err := s.List(ctx, project)
		if err != nil {
			return err
		}
		taken := slices.DeleteFunc(Among(queue.Proposals, ids), func(p result.Proposal) bool {
			_, shown := s.shown.Load(p.ID)
			return len(ids) == 0 && s.listed.Load() && !shown
		})
		if err := s.decide(taken...); err != nil {
			return err
		}
		done = result.Done{Code: reply.KnowledgeSaved, Message: "Rejected " + result.Count(len(taken), "proposal") + "."}
		if queue, err = s.List(ctx, project); len(queue.Proposals) > 0 {
			done.Message += " The queue has " + result.Count(len(queue.Proposals), "other") + "."
		}
		return err
	})
	return done, err
}

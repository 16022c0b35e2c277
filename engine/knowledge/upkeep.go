package knowledge

import (
	"context"
	"errors"
	"slices"

	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/journal"
	"cce/engine/result"
)

// Forget implements engine.Extension. It drops the proposals and inferred learnings
// that came from the sessions, and all that a model has answered.
func (b *Base) Forget(ctx context.Context, ids []string) (citing []result.Citing, err error) {
	cites := func(sources []chat.Citation) bool {
		return slices.ContainsFunc(sources, func(source chat.Citation) bool { return slices.Contains(ids, source.SessionID) })
	}
	b.tasks.drop(func(task result.Task) bool {
		return slices.ContainsFunc(task.Turns, func(turn result.TurnRef) bool { return slices.Contains(ids, turn.SessionID) })
	})
	b.mu.Lock()
	clear(b.lessons)
	b.mu.Unlock()
	err = b.lock.Do(ctx, func() error {
		d, err := b.deck()
		for _, c := range d.cards {
			if cites(c.Sources) {
				citing = append(citing, result.Citing{Kind: "card", ID: c.ID, Title: c.Title})
			}
		}
		return errors.Join(err, b.engine.Journal().ModelCache().Remove(""),
			queueFile.change(b.shelf, func(state *queueState) error {
				state.Proposals = slices.DeleteFunc(state.Proposals, func(p result.Proposal) bool { return cites(p.Sources) })
				return nil
			}),
			learningsFile.change(b.shelf, func(state *learningState) error {
				state.Learnings = slices.DeleteFunc(state.Learnings, func(l result.Learning) bool {
					if cites(l.Sources) && l.Confidence == result.Confirmed {
						citing = append(citing, result.Citing{Kind: l.Kind, ID: l.ID, Title: l.Text})
					}
					return cites(l.Sources) && l.Confidence != result.Confirmed
				})
				return nil
			}))
	})
	return citing, err
}

// Import implements engine.Extension. It adds the other journal's cards, confirmed learnings,
// decisions and contexts, but not its leave to write to a repository. Where the two
// have different texts for a card, the later is the card and the other is archived beside it.
func (b *Base) Import(ctx context.Context, other *journal.Journal, report *result.Sync) error {
	shelf := other.Knowledge()
	if !shelf.Has("") {
		return nil
	}
	theirs, _, deckErr := readDeck(shelf, nil)
	learnings, learningsErr := learningsFile.load(shelf)
	queue, queueErr := queueFile.load(shelf)
	contexts, contextsErr := contextsFile.load(shelf)
	if err := errors.Join(deckErr, learningsErr, queueErr, contextsErr); err != nil {
		return err
	}
	report.Errors = append(report.Errors, theirs.problems...)
	return b.write(ctx, func() error {
		added, err := b.importCards(theirs)
		report.Cards += added
		return errors.Join(err,
			queueFile.change(b.shelf, func(state *queueState) error { state.Decided = union(state.Decided, queue.Decided); return nil }),
			learningsFile.change(b.shelf, func(state *learningState) error { state.absorb(learnings); return nil }),
			contextsFile.change(b.shelf, func(ours *map[string]result.Context) error {
				for key, theirs := range contexts {
					if _, known := (*ours)[key]; !known {
						put(ours, key, result.Context{Goals: theirs.Goals, Conventions: theirs.Conventions, Stack: theirs.Stack})
					}
				}
				return nil
			}))
	})
}

func (b *Base) importCards(theirs deck) (added int, err error) {
	d, err := b.deck()
	for _, their := range theirs.cards {
		ours, known := d.exactly(their.ID)
		their.name = ours.name
		switch {
		case err != nil || (known && fingerprint(ours.Card) == fingerprint(their.Card)):
		case !known:
			added, err = added+1, b.store(their)
		case their.Updated > ours.Updated:
			err = errors.Join(b.keepOlder(ours.Card, their.Card), b.store(their))
		default:
			err = b.keepOlder(their.Card, ours.Card)
		}
	}
	return added, err
}

func (b *Base) keepOlder(older, later result.Card) (err error) {
	if !sameText(older, later) {
		_, err = b.keepVersion(older, earlierVersion)
	}
	return err
}

func (s *learningState) absorb(theirs learningState) {
	s.Discarded = union(s.Discarded, theirs.Discarded)
	for _, l := range theirs.Learnings {
		at := slices.IndexFunc(s.Learnings, func(ours result.Learning) bool { return ours.ID == l.ID })
		switch {
		case l.Confidence != result.Confirmed:
		case at >= 0 && s.Learnings[at].Confidence != result.Confirmed:
			s.Learnings[at] = l
		case at < 0 && !slices.Contains(s.Discarded, hashOf(l)):
			s.Learnings = append(s.Learnings, l)
		}
	}
}

// Verify implements engine.Extension. It names the files that cannot be read.
func (b *Base) Verify(context.Context) ([]result.Problem, error) {
	d, err := b.deck()
	return slices.Concat(d.problems, queueFile.check(b.shelf), learningsFile.check(b.shelf), contextsFile.check(b.shelf),
		emptyFolders.check(b.shelf), blocksFile.check(b.shelf), authorFile.check(b.shelf), agreementsFile.check(b.shelf)), err
}

func (d document[T]) check(shelf journal.Shelf) []result.Problem {
	if _, err := d.load(shelf); err != nil {
		return []result.Problem{{Path: shelf.Path(string(d)), Message: discover.ProblemOf("", err).Message}}
	}
	return nil
}

package knowledge

import (
	"context"
	"errors"
	"slices"

	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/result"
)

// Forget drops the proposals and inferred learnings
// that came from the sessions, and all that a model has answered.
func (b *Base) Forget(ctx context.Context, ids []string) (citing []result.Citing, err error) {
	cites := func(sources []chat.Citation) bool {
		return slices.ContainsFunc(sources, func(source chat.Citation) bool { return slices.Contains(ids, source.SessionID) })
	}
	b.Tasks.list.drop(func(task result.Task) bool {
		return slices.ContainsFunc(task.Turns, func(turn result.TurnRef) bool { return slices.Contains(ids, turn.SessionID) })
	})
	b.Learnings.forgetLessons()
	err = b.lock.Do(ctx, func() error {
		set, err := b.files.load()
		for _, c := range set.all {
			if cites(c.Sources) {
				citing = append(citing, result.Citing{Kind: "card", ID: c.ID, Title: c.Title})
			}
		}
		return errors.Join(err, b.journal.ModelCache().Remove(""),
			queueFile.change(b.dir, func(state *queueState) error {
				state.Proposals = slices.DeleteFunc(state.Proposals, func(p result.Proposal) bool { return cites(p.Sources) })
				return nil
			}),
			learningsFile.change(b.dir, func(state *learningState) error {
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

// Import adds the other journal's cards, confirmed learnings,
// decisions and contexts, but not its leave to write to a repository. Where the two
// have different texts for a card, the later is the card and the other is archived beside it.
func (b *Base) Import(ctx context.Context, other *journal.Journal, report *result.Sync) error {
	dir := other.Knowledge()
	if !dir.Has("") {
		return nil
	}
	theirs, _, cardsErr := readCards(dir, nil)
	learnings, learningsErr := learningsFile.load(dir)
	queue, queueErr := queueFile.load(dir)
	contexts, contextsErr := contextsFile.load(dir)
	if err := errors.Join(cardsErr, learningsErr, queueErr, contextsErr); err != nil {
		return err
	}
	report.Errors = append(report.Errors, theirs.problems...)
	return b.publisher.write(ctx, func() error {
		added, err := b.importCards(theirs)
		report.Cards += added
		return errors.Join(err,
			queueFile.change(b.dir, func(state *queueState) error { state.Decided = union(state.Decided, queue.Decided); return nil }),
			learningsFile.change(b.dir, func(state *learningState) error { state.absorb(learnings); return nil }),
			contextsFile.change(b.dir, func(ours *map[string]result.Context) error {
				for key, theirs := range contexts {
					if _, known := (*ours)[key]; !known {
						put(ours, key, result.Context{Goals: theirs.Goals, Conventions: theirs.Conventions, Stack: theirs.Stack})
					}
				}
				return nil
			}))
	})
}

func (b *Base) importCards(theirs cardSet) (added int, err error) {
	set, err := b.files.load()
	for _, their := range theirs.all {
		ours, known := set.exactly(their.ID)
		their.name = ours.name
		switch {
		case err != nil || (known && fingerprint(ours.Card) == fingerprint(their.Card)):
		case !known:
			added, err = added+1, b.files.store(their)
		case their.Updated > ours.Updated:
			err = errors.Join(b.keepOlder(ours.Card, their.Card), b.files.store(their))
		default:
			err = b.keepOlder(their.Card, ours.Card)
		}
	}
	return added, err
}

func (b *Base) keepOlder(older, later result.Card) (err error) {
	if !sameText(older, later) {
		_, err = b.files.keepVersion(older, earlierVersion)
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

// Verify names the files that cannot be read.
func (b *Base) Verify(context.Context) ([]result.Problem, error) {
	set, err := b.files.load()
	return slices.Concat(set.problems, queueFile.check(b.dir), learningsFile.check(b.dir), contextsFile.check(b.dir),
		emptyFolders.check(b.dir), blocksFile.check(b.dir), authorFile.check(b.dir), agreementsFile.check(b.dir)), err
}

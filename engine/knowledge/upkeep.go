package knowledge

import (
	"context"
	"errors"
	"slices"

	"cce/engine/chat"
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

// Verify names the files that cannot be read.
func (b *Base) Verify(context.Context) ([]result.Problem, error) {
	set, err := b.files.load()
	return slices.Concat(set.problems, queueFile.check(b.dir), learningsFile.check(b.dir), contextsFile.check(b.dir),
		emptyFolders.check(b.dir), blocksFile.check(b.dir), authorFile.check(b.dir), agreementsFile.check(b.dir),
		historyFile.check(b.dir)), err
}

package knowledge

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"

	"cce/engine/chat"
	"cce/engine/reply"
	"cce/engine/result"
)

// Undo takes back what was done to cards, proposals and learnings under one context.
type Undo struct {
	base          *Base
	before, after *holdings
}

type undoKey struct{}

// Undoable returns a context under which the changes to the knowledge are noted, for the Undo.
func (b *Base) Undoable(ctx context.Context) (context.Context, *Undo) {
	undo := &Undo{base: b}
	return context.WithValue(ctx, undoKey{}, undo), undo
}

func noteChange(ctx context.Context, before, after holdings) {
	if undo, ok := ctx.Value(undoKey{}).(*Undo); ok {
		if undo.before == nil {
			undo.before = &before
		}
		undo.after = &after
	}
}

// Possible reports whether anything was changed.
func (u *Undo) Possible() bool { return !reflect.DeepEqual(u.before, u.after) }

var errChangedSince = reply.Errorf(reply.StaleEdit, "This has been changed again since, so it was not undone.")

// Run puts back what was changed, and leaves alone what has been done since to anything else.
func (u *Undo) Run(ctx context.Context) error {
	b := u.base
	return b.publisher.write(ctx, func() error {
		set, err := b.files.load()
		if err != nil {
			return err
		}
		now, err := readHoldings(b.dir, set)
		if err != nil {
			return err
		}
		cards, cardsErr := revert(now.cards.all, u.before.cards.all, u.after.cards.all,
			func(c card) string { return c.name }, func(a, b card) bool { return bytes.Equal(a.file, b.file) })
		learnings, learningsErr := revert(now.learnings.Learnings, u.before.learnings.Learnings, u.after.learnings.Learnings,
			func(l result.Learning) string { return l.ID }, deepEqual)
		proposals, proposalsErr := revert(now.queue.Proposals, u.before.queue.Proposals, u.after.queue.Proposals,
			func(p result.Proposal) string { return p.ID }, deepEqual)
		if errors.Join(cardsErr, learningsErr, proposalsErr) != nil {
			return errChangedSince
		}
		forgotten, err := u.forgotten(ctx)
		if err != nil {
			return err
		}
		learnings = slices.DeleteFunc(learnings, func(l result.Learning) bool {
			return l.Confidence == result.Inferred && forgotten(l.Sources)
		})
		proposals = slices.DeleteFunc(proposals, func(p result.Proposal) bool { return forgotten(p.Sources) })
		return errors.Join(u.restoreCards(now.cards.all, cards), u.restoreLearnings(learnings),
			queueFile.change(b.dir, func(state *queueState) error {
				state.Proposals, state.Decided = proposals, revertSet(state.Decided, u.before.queue.Decided, u.after.queue.Decided)
				return nil
			}))
	})
}

// forgotten returns a test for the sources of which the journal has lost one, since nothing made of those may come back.
func (u *Undo) forgotten(ctx context.Context) (func([]chat.Citation) bool, error) {
	ids, err := u.base.Cards.store.Forgotten(ctx)
	return func(sources []chat.Citation) bool {
		return slices.ContainsFunc(sources, func(source chat.Citation) bool { _, gone := ids[source.SessionID]; return gone })
	}, err
}

func (u *Undo) restoreCards(now, wanted []card) error {
	gone := make(map[string][]byte, len(now))
	for _, c := range now {
		gone[c.name] = c.file
	}
	for _, c := range wanted {
		file, there := gone[c.name]
		delete(gone, c.name)
		if !there || !bytes.Equal(file, c.file) {
			if err := u.base.files.write(c.name, c.file); err != nil {
				return err
			}
		}
	}
	for name := range gone {
		if err := u.base.dir.Remove(name); err != nil {
			return err
		}
	}
	return nil
}

func (u *Undo) restoreLearnings(learnings []result.Learning) error {
	before, after := u.before.learnings, u.after.learnings
	return learningsFile.change(u.base.dir, func(state *learningState) error {
		slices.SortStableFunc(learnings, latestFirst)
		state.Learnings, state.Discarded = learnings, revertSet(state.Discarded, before.Discarded, after.Discarded)
		for _, kind := range result.LearningKinds() {
			put(&state.Discards, kind, state.Discards[kind]+before.Discards[kind]-after.Discards[kind])
		}
		maps.DeleteFunc(state.Discards, func(_ string, count int) bool { return count <= 0 })
		return nil
	})
}

func deepEqual[T any](a, b T) bool { return reflect.DeepEqual(a, b) }

// revert returns now with the items that differ between before and after as they were before.
// It fails if one of those is no longer as it was after.
func revert[T any](now, before, after []T, idOf func(T) string, same func(a, b T) bool) ([]T, error) {
	byID := func(items []T) map[string]T {
		found := make(map[string]T, len(items))
		for _, item := range items {
			found[idOf(item)] = item
		}
		return found
	}
	differs := func(id string, these, those map[string]T) bool {
		a, inThese := these[id]
		b, inThose := those[id]
		return inThese != inThose || (inThese && !same(a, b))
	}
	was, became, is := byID(before), byID(after), byID(now)
	// The order of before is kept, and what is newer follows.
	var reverted []T
	done := map[string]bool{}
	for _, item := range slices.Concat(before, after, now) {
		id, from := idOf(item), is
		if differs(id, was, became) {
			if differs(id, became, is) && differs(id, was, is) {
				return nil, errChangedSince
			}
			from = was
		}
		if kept, there := from[id]; there && !done[id] {
			done[id], reverted = true, append(reverted, kept)
		}
	}
	return reverted, nil
}

func revertSet(now, before, after []string) []string {
	// An item of a set is there or not, so it is always as it was before or as it was after.
	reverted, _ := revert(now, before, after, func(id string) string { return id }, deepEqual)
	return reverted
}

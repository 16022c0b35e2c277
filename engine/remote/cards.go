package remote

import (
	"cmp"
	"context"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/knowledge"
	"cce/engine/remote/pack"
	"cce/engine/result"
)

// cards is the part of a round that carries the knowledge, as items that knowledge.Sharing makes and merges.
type cards struct{ *round }

func (c cards) send(ctx context.Context) error {
	offer, err := c.Knowledge.Offer(ctx)
	c.admission.doubt = cmp.Or(c.admission.doubt, offer.Doubt)
	for _, offered := range offer.Items {
		if err == nil && !c.index.has(offered.Key, 0) {
			err = add(c.outbox, pack.Item{Kind: pack.Knowledge, Key: offered.Key}, jsontext.Value(offered.Bytes))
		}
		if err == nil && c.outbox.full(packBytes) {
			err = c.outbox.send(ctx)
		}
	}
	return err
}

func (c cards) take(ctx context.Context) error {
	all := c.index.byKind[pack.Knowledge]
	if len(all) == 0 {
		return nil
	}
	offer, err := c.Knowledge.Offer(ctx)
	if err != nil {
		return err
	}
	var items []knowledge.Item
	var ids []string
	for _, it := range all {
		if _, handled := c.notes.Handled[it.ID()]; handled && !slices.Contains(offer.Wanted, it.Key) {
			continue
		}
		body, err := bodyOf[jsontext.Value](ctx, c.downloads, it)
		if err == nil {
			items, ids = append(items, knowledge.Item{Key: it.Key, Bytes: body}), append(ids, it.ID())
		} else if err = unlessUnavailable(err); err != nil {
			return err
		}
	}
	if items == nil {
		return nil
	}
	taken, err := c.Knowledge.Take(ctx, items)
	if err != nil {
		return err
	}
	for _, id := range ids {
		c.notes.Handled[id] = ""
	}
	for _, problem := range taken.Problems {
		c.report.Problems = append(c.report.Problems, result.Problem{Path: "knowledge " + problem.Path, Message: problem.Message})
	}
	c.report.Cards, c.admission.doubt = c.report.Cards+taken.Cards, cmp.Or(c.admission.doubt, taken.Doubt)
	return nil
}

package knowledge

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/result"
	"cce/index"
)

const maxCardHits = 20

// FindCards searches the cards. Cards are few and are edited by hand, so
// they are read, not indexed. If none has all the words, more than half will do.
func (b *Base) FindCards(ctx context.Context, query *index.Query) (hits []result.CardHit, err error) {
	set, err := b.files.load()
	if err != nil || len(set.all) == 0 {
		return nil, err
	}
	ownerOf, err := b.Cards.owners(ctx)
	if err != nil {
		return nil, err
	}
	cards := slices.DeleteFunc(set.inUse(result.Project{}), func(c card) bool { return !passes(c, ownerOf(c.Project), query.Filters) })
	wantsTag := slices.ContainsFunc(query.Filters, func(f index.Filter) bool { return f.Name == index.FilterTag && !f.Not })
	if query.Wanted() == 0 && !wantsTag {
		return nil, nil
	}
	for _, c := range best(query, cards, textsOf) {
		hit := result.CardHit{ID: c.ID, Title: c.Title, Category: c.Category, Project: ownerOf(c.Project).Name, Pinned: c.Pinned}
		hit.Spans, _ = query.Snippet(c.Content)
		for _, span := range hit.Spans {
			hit.Snippet += span.Text
		}
		hits = append(hits, hit)
	}
	return hits, nil
}

func textsOf(c card) (texts [chat.FieldCount]string) {
	texts[chat.FieldTitle], texts[chat.FieldTag], texts[chat.FieldNote] = c.Title, strings.Join(c.Tags, ", "), c.Content
	for _, a := range c.Anchors {
		texts[chat.FieldFile] += a.Path + "\n"
	}
	return texts
}

// best returns the items that hold the most of a query's words, the best first.
func best[T any](query *index.Query, items []T, textsOf func(T) [chat.FieldCount]string) (found []T) {
	type match struct {
		item  T
		score float64
	}
	var matches []match
	most := min(query.Wanted()/2+1, query.Wanted())
	for _, item := range items {
		words, score := query.Score(textsOf(item))
		if words > most {
			most, matches = words, nil
		}
		if words == most {
			matches = append(matches, match{item, score})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	for _, m := range matches[:min(len(matches), maxCardHits)] {
		found = append(found, m.item)
	}
	return found
}

// passes applies a search's filters to a card. One that is about turns alone leaves no card.
func passes(c card, project result.Project, filters []index.Filter) bool {
	projectWanted, inProject := false, false
	for _, filter := range filters {
		matches, holds := chat.Wildcard(filter.Value), false
		switch filter.Name {
		case index.FilterProject:
			holds = project.Key != "" && (belongs(project, filter.Value) || matches(project.Name))
			if !filter.Not {
				projectWanted, inProject = true, inProject || holds || c.everywhere()
				continue
			}
		case index.FilterTag:
			holds = slices.ContainsFunc(c.Tags, matches)
		case index.FilterFile:
			holds = slices.ContainsFunc(c.Anchors, func(a result.Anchor) bool { return chat.Wildcard("*" + filter.Value + "*")(a.Path) })
		case index.FilterAfter:
			holds = c.Updated >= filter.Time
		case index.FilterBefore:
			holds = c.Updated < filter.Time
		}
		if holds == filter.Not {
			return false
		}
	}
	return inProject || !projectWanted
}

// FindLearnings returns the learnings of a project, or of all, that match a search's words.
func (b *Base) FindLearnings(ctx context.Context, project, text string) ([]result.Learning, error) {
	list, err := b.Learnings.List(ctx, project)
	query := index.Parse(text, b.home.Now().Local())
	if err != nil || query.Wanted() == 0 {
		return nil, err
	}
	return best(query, list.Learnings, func(l result.Learning) (texts [chat.FieldCount]string) {
		texts[chat.FieldNote], texts[chat.FieldFile] = l.Text, strings.Join(l.Files, "\n")
		return texts
	}), nil
}

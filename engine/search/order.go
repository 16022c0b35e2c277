package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/creachadair/mds/heapq"

	"cce/engine/query"
	"cce/index"
)

// supersededWeight puts a replaced turn behind the one that replaced it.
const supersededWeight = 0.8

func (t *traits) weighSuperseded(matches []index.Match) {
	for i := range matches {
		if t.byRow[matches[i].Row].superseded {
			matches[i].Score *= supersededWeight
		}
	}
}

// putPartialLast scales down the scores of the matches that lack a word, so that all lie below those of the others.
func putPartialLast(matches []index.Match) {
	lowest, highest := float32(math.MaxFloat32), float32(0)
	for _, match := range matches {
		if match.Partial() {
			highest = max(highest, match.Score)
		} else {
			lowest = min(lowest, match.Score)
		}
	}
	// The margin leaves room for a whole match that was superseded.
	ceiling := lowest * supersededWeight * supersededWeight
	for i := range matches {
		if highest > ceiling && matches[i].Partial() {
			matches[i].Score *= ceiling / highest
		}
	}
}

// newestFirst has the turns with all the words before the others, which would else bury them.
func (t *traits) newestFirst(a, b index.Match) int {
	if a.Partial() != b.Partial() {
		return cmp.Compare(b.Share, a.Share)
	}
	return cmp.Or(cmp.Compare(t.byRow[b.Row].time, t.byRow[a.Row].time), cmp.Compare(a.Row, b.Row))
}

func (t *traits) bestFirst(a, b index.Match) int {
	if a.Score != b.Score {
		return cmp.Compare(b.Score, a.Score)
	}
	return t.newestFirst(a, b)
}

// shown returns the matches that a page has, in its order.
func (t *traits) shown(matches []index.Match, o Options) (shown []index.Match) {
	order := t.bestFirst
	if o.Newest {
		order = t.newestFirst
	}
	if o.PerSession <= 0 {
		return sortedPage(matches, o.Page, order)
	}
	leaders := sortedPage(t.leaders(matches, order), o.Page, order)
	// places has, from 1 on, each session's place on the page.
	places, own := make([]int, t.sessions+1), make([][]index.Match, len(leaders))
	for i, leader := range leaders {
		places[t.byRow[leader.Row].session] = i + 1
	}
	for _, match := range matches {
		if place := places[t.byRow[match.Row].session]; place > 0 {
			own[place-1] = append(own[place-1], match)
		}
	}
	for _, ofSession := range own {
		shown = append(shown, sortedPage(ofSession, query.Page{Limit: o.PerSession}, order)...)
	}
	return shown
}

// leaders returns each session's first match in an order.
func (t *traits) leaders(matches []index.Match, order func(a, b index.Match) int) []index.Match {
	leaders, places := make([]index.Match, 0, min(len(matches), int(t.sessions))), make([]int, t.sessions+1)
	for _, match := range matches {
		if place := &places[t.byRow[match.Row].session]; *place == 0 {
			leaders = append(leaders, match)
			*place = len(leaders)
		} else if order(match, leaders[*place-1]) < 0 {
			leaders[*place-1] = match
		}
	}
	return leaders
}

// sortedPage returns a page of items as if they were sorted, and leaves them as
// they are. It sorts only those that may still reach the page.
func sortedPage[T any](items []T, page query.Page, order func(a, b T) int) []T {
	needed := len(items)
	if page.Limit > 0 {
		needed = min(needed, min(max(page.Offset, 0), needed)+min(page.Limit, needed))
	}
	// The heap has the last of those that are kept in front.
	kept := heapq.New(func(a, b T) int { return order(b, a) })
	for _, item := range items {
		if kept.Len() == needed && order(item, kept.Front()) < 0 {
			kept.Pop()
		}
		if kept.Len() < needed {
			kept.Add(item)
		}
	}
	return query.PageOf(slices.SortedFunc(kept.Each, order), page)
}

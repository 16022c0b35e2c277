package search

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/creachadair/mds/heapq"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/query"
	"cce/index"
)

// supersededWeight puts a replaced turn behind the one that replaced it.
const supersededWeight = 0.8

// ranked is a match with its turn, and what it is sorted by.
type ranked struct {
	index.Match
	catalog.Place
	time chat.Time
}

// ranked returns the matches in the order that they were found.
func (s *searching) ranked() []ranked {
	matches := make([]ranked, len(s.matches))
	for i, match := range s.matches {
		place := s.snapshot.At(match.Row)
		if place.Turn.Superseded {
			match.Score *= supersededWeight
		}
		matches[i] = ranked{match, place, place.Session.When(place.Turn)}
	}
	return matches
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
func newestFirst(a, b ranked) int {
	if a.Partial() != b.Partial() {
		return cmp.Compare(b.Share, a.Share)
	}
	return cmp.Or(cmp.Compare(b.time, a.time), cmp.Compare(a.Row, b.Row))
}

func bestFirst(a, b ranked) int {
	if a.Score != b.Score {
		return cmp.Compare(b.Score, a.Score)
	}
	return newestFirst(a, b)
}

// shown returns the matches that a page has, in its order.
func (o Options) shown(matches []ranked) []ranked {
	order := bestFirst
	if o.Newest {
		order = newestFirst
	}
	if o.PerSession <= 0 {
		return sortedPage(matches, o.Page, order)
	}
	bySession := map[*chat.SessionSummary][]ranked{}
	for run := range sessionRuns(matches) {
		if earlier := bySession[run[0].Session]; earlier != nil {
			run = append(earlier, run...)
		}
		bySession[run[0].Session] = run
	}
	leaders := make([]ranked, 0, len(bySession))
	for _, own := range bySession {
		leaders = append(leaders, slices.MinFunc(own, order))
	}
	var shown []ranked
	for _, leader := range sortedPage(leaders, o.Page, order) {
		shown = append(shown, sortedPage(bySession[leader.Session], query.Page{Limit: o.PerSession}, order)...)
	}
	return shown
}

// sessionRuns yields each stretch of matches that lie in one session. A session's
// rows are mostly neighbours, so this spares a look-up for every match.
func sessionRuns(matches []ranked) iter.Seq[[]ranked] {
	return func(yield func([]ranked) bool) {
		for start, end := 0, 1; start < len(matches); end++ {
			if end < len(matches) && matches[end].Session == matches[start].Session {
				continue
			}
			if !yield(matches[start:end:end]) {
				return
			}
			start = end
		}
	}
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

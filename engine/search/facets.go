package search

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"time"

	"cce/engine/chat"
	"cce/engine/result"
	"cce/index"
)

var recentDays = [...]int{7, 30, 90}

// value is something that a search can be narrowed to: a filter and what it is given.
type value struct{ filter, text string }

// counter counts turns by the values that they have.
type counter struct {
	traits
	now chat.Time
	// byKind and byValue go by the places of the traits' kinds and values.
	byKind, byValue []int
	inField         [chat.FieldCount]int
	recent          [len(recentDays)]int
}

// facets counts, for each value, the turns that the search lists once it is narrowed to it. It is
// given the matches with their copies, as a copy is listed where its original is filtered out.
func (s *searching) facets(ctx context.Context, single []index.Match, twins map[int64][]index.Match) (facets result.Facets, err error) {
	c := &counter{traits: s.traits, now: s.service.Home.Now()}
	c.byKind, c.byValue = make([]int, len(c.kinds)), make([]int, len(c.values))
	for _, match := range single {
		turn := &c.byRow[match.Row]
		c.byKind[turn.kind]++
		c.addPlace(match.Alone, turn.time)
	}
	for _, group := range twins {
		c.addTwins(group)
	}
	lists := map[string][]result.Facet{}
	for _, counted := range c.counts() {
		facet := result.Facet{Tally: result.Tally{Value: counted.text, Label: counted.label, Count: counted.count}}
		offered, err := s.offer(ctx, counted.value, &facet)
		if err != nil {
			return facets, err
		}
		if offered {
			lists[counted.filter] = append(lists[counted.filter], facet)
		}
	}
	for filter, list := range lists {
		slices.SortFunc(list, func(a, b result.Facet) int {
			if filter == index.FilterAfter || filter == index.FilterIn {
				return cmp.Compare(slices.Index(fixedOrder, a.Value), slices.Index(fixedOrder, b.Value))
			}
			return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Label, b.Label), cmp.Compare(a.Value, b.Value))
		})
	}
	return result.Facets{
		Projects: lists[index.FilterProject], Agents: lists[index.FilterAgent], Tags: lists[index.FilterTag],
		Windows: lists[index.FilterWindow],
		Types:   lists[index.FilterType], Fields: lists[index.FilterIn], When: lists[index.FilterAfter], Machines: lists[index.FilterMachine],
	}, nil
}

// fixedOrder has the fields and the spans of time, which are not sorted by their counts.
var fixedOrder = func() (values []string) {
	for field := range chat.FieldCount {
		values = append(values, field.String())
	}
	for _, days := range recentDays {
		values = append(values, fmt.Sprintf("%dd", days))
	}
	return values
}()

// addPlace counts where and when a turn has the query.
func (c *counter) addPlace(fields chat.Fields, when chat.Time) {
	for rest := uint(fields); rest != 0; rest &= rest - 1 {
		c.inField[bits.TrailingZeros(rest)]++
	}
	age := c.now.Sub(when)
	for i, days := range recentDays {
		if age <= time.Duration(days)*24*time.Hour {
			c.recent[i]++
		}
	}
}

// addTwins counts a turn and its copies once for each value that any of them has.
func (c *counter) addTwins(group []index.Match) {
	var places []int
	var fields chat.Fields
	latest := c.byRow[group[0].Row].time
	for _, match := range group {
		turn := &c.byRow[match.Row]
		places, fields, latest = append(places, c.kinds[turn.kind]...), fields|match.Alone, max(latest, turn.time)
	}
	slices.Sort(places)
	for _, place := range slices.Compact(places) {
		c.byValue[place]++
	}
	c.addPlace(fields, latest)
}

type countedValue struct {
	labelled
	count int
}

// counts ends the counting, and returns the values that some turn has.
func (c *counter) counts() (all []countedValue) {
	for kind, count := range c.byKind {
		for _, place := range c.kinds[kind] {
			c.byValue[place] += count
		}
	}
	for place, count := range c.byValue {
		all = append(all, countedValue{c.values[place], count})
	}
	for field, count := range c.inField {
		all = append(all, countedValue{labelled{value{index.FilterIn, fixedOrder[field]}, fixedOrder[field]}, count})
	}
	for i, count := range c.recent {
		span := fixedOrder[len(c.inField)+i]
		all = append(all, countedValue{labelled{value{index.FilterAfter, span}, "Last " + strings.TrimSuffix(span, "d") + " days"}, count})
	}
	return slices.DeleteFunc(all, func(counted countedValue) bool { return counted.count == 0 })
}

package index

import (
	"slices"
	"strings"
)

// filterText spells a filter as it is typed. A quote cannot be, so a wildcard stands for it.
func filterText(name, value string) string {
	if value = strings.ReplaceAll(value, `"`, "*"); strings.ContainsFunc(value, func(r rune) bool { return r <= ' ' || r > '~' }) {
		value = `"` + value + `"`
	}
	return name + ":" + value
}

// Without returns the query's text without some of its filters, and whether it had any of them.
func (q *Query) Without(unwanted func(Filter) bool) (text string, had bool) {
	var kept strings.Builder
	at := 0
	for _, typed := range q.typedFilters() {
		if unwanted(typed.Filter) {
			kept.WriteString(q.text[at:typed.Start])
			at, had = len(q.text)-len(strings.TrimLeft(q.text[typed.End:], " ")), true
		}
	}
	return strings.TrimSpace(kept.String() + q.text[at:]), had
}

type typedFilter struct {
	Filter
	Range
}

// typedFilters returns the pieces of the text that act as filters.
func (q *Query) typedFilters() []typedFilter {
	if q.filterPlaces == nil {
		q.filterPlaces = []typedFilter{}
		for _, at := range filterOrPiece.FindAllStringIndex(q.text, -1) {
			filter, ok := filterOf(q.text[at[0]:at[1]])
			inUse := filter.Name == FilterIn || slices.ContainsFunc(q.Filters, func(used Filter) bool {
				return used.Name == filter.Name && strings.EqualFold(used.Value, filter.Value)
			})
			if ok && inUse {
				q.filterPlaces = append(q.filterPlaces, typedFilter{filter, Range{at[0], at[1]}})
			}
		}
	}
	return q.filterPlaces
}

// WithFilter adds a filter to a query's text. It goes in front if an open quote would swallow it.
func WithFilter(text, name, value string) string {
	if text = strings.TrimSpace(straightQuotes.Replace(text)); strings.Count(text, `"`)%2 == 1 {
		return filterText(name, value) + " " + text
	}
	return strings.TrimSpace(text + " " + filterText(name, value))
}

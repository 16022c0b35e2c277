package query

import (
	"cmp"
	"maps"
	"slices"

	"cce/engine/result"
)

// Tallies counts things by value.
type Tallies map[string]*result.Tally

// Add counts one of a value.
func (t Tallies) Add(value, label string) { t.AddMany(value, label, 1) }

// AddMany counts several of a value.
func (t Tallies) AddMany(value, label string, count int) {
	tally := t[value]
	if tally == nil {
		tally = &result.Tally{Value: value, Label: label}
		t[value] = tally
	}
	tally.Count += count
}

// Sorted returns the commonest first.
func (t Tallies) Sorted() []result.Tally {
	list := make([]result.Tally, 0, len(t))
	for _, value := range slices.Sorted(maps.Keys(t)) {
		list = append(list, *t[value])
	}
	slices.SortStableFunc(list, func(a, b result.Tally) int { return cmp.Compare(b.Count, a.Count) })
	return list
}

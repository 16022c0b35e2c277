package query

import (
	"cmp"
	"slices"

	"cce/engine/catalog"
)

// CountOnce removes from items those of a copied turn whose original is among
// them too. Of several copies without their original it keeps the first.
func CountOnce[T any](items []T, placeOf func(T) catalog.Place) []T {
	kept := map[int64]catalog.Place{}
	for _, item := range items {
		if place := placeOf(item); place.Turn.IsCopy() {
			if first, known := kept[place.Turn.Original]; !known || comparePlaces(place, first) < 0 {
				kept[place.Turn.Original] = place
			}
		}
	}
	if len(kept) == 0 {
		return items
	}
	for _, item := range items {
		delete(kept, placeOf(item).Turn.Row)
	}
	return slices.DeleteFunc(items, func(item T) bool {
		place := placeOf(item)
		return place.Turn.IsCopy() && kept[place.Turn.Original] != place
	})
}

func comparePlaces(a, b catalog.Place) int {
	return cmp.Or(cmp.Compare(a.Session.When(a.Turn), b.Session.When(b.Turn)),
		cmp.Compare(a.Session.ID, b.Session.ID), cmp.Compare(a.Turn.ID, b.Turn.ID))
}

func (s *Snapshot) placeOfTouch(touch catalog.Touch) catalog.Place { return s.At(touch.Row) }

// addCopies adds what only the copies of turns have, given all of them.
func (s *Snapshot) addCopies(copies []catalog.Place) {
	type tagged struct {
		original int64
		tag      string
	}
	counted := map[tagged]bool{}
	s.markedCopies = map[int64]bool{}
	slices.SortFunc(copies, comparePlaces)
	for _, place := range copies {
		turn, original := place.Turn, s.At(place.Turn.Original).Turn
		s.markedCopies[turn.Row] = turn.Bookmarked()
		for _, moment := range momentsOf(place.Session, turn) {
			key := tagged{original.Row, moment.Tag}
			if !counted[key] && !slices.Contains(append(original.TagNames(), original.FormerTags...), moment.Tag) {
				counted[key], s.markedCopies[turn.Row], s.moments = true, true, append(s.moments, moment)
			}
		}
	}
}

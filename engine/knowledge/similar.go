package knowledge

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"cce/engine/lazyregexp"
	"cce/engine/result"
)

// wordSet holds a text's words of three or more bytes, in lower case, sorted.
type wordSet []string

func wordsOf(text string) wordSet {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	words = slices.DeleteFunc(words, func(word string) bool { return len(word) < 3 })
	slices.Sort(words)
	return slices.Compact(words)
}

// overlap is the Jaccard index: the share of all their words that both have.
func (a wordSet) overlap(b wordSet) float64 {
	shared := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		order := strings.Compare(a[i], b[j])
		if order == 0 {
			shared++
		}
		if order <= 0 {
			i++
		}
		if order >= 0 {
			j++
		}
	}
	return float64(shared) / float64(max(len(a)+len(b)-shared, 1))
}

const (
	// nearDuplicate is the overlap from which a merge is suggested, and sameLesson that from which two learnings are one.
	nearDuplicate = 0.3
	sameLesson    = 0.8
	maxSimilar    = 5
)

var telling = lazyregexp.New(`\d+|\b(?:always|never|no|not|avoid|without|only)\b|n['’]t\b`)

// crux returns the numbers and the negations of a text: the few words that can reverse it.
func crux(text string) string {
	return strings.Join(telling.FindAllString(strings.ToLower(text), -1), " ")
}

// similar returns the near duplicates of a card among cards, the nearest first.
func similar(to card, cards []card, ownerOf ownerFunc) (refs []result.CardRef) {
	overlaps := map[string]float64{}
	for _, c := range cards {
		if overlap := to.words.overlap(c.words); overlap >= nearDuplicate && c.ID != to.ID {
			ref := c.ref()
			ref.ScopeChange = scopeChange(to.Card, c.Card, ownerOf)
			overlaps[c.ID], refs = overlap, append(refs, ref)
		}
	}
	slices.SortStableFunc(refs, func(a, b result.CardRef) int { return cmp.Compare(overlaps[b.ID], overlaps[a.ID]) })
	return refs[:min(len(refs), maxSimilar)]
}

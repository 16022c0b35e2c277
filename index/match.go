package index

import (
	"math"

	"cce/engine/chat"
)

// Score matches the query against a text that is in no index, such as a card's.
// It returns how many of the wanted words the text holds, and how well; none if it
// holds one that is ruled out. It is not safe for concurrent use.
func (q *Query) Score(texts [chat.FieldCount]string) (words int, score float64) {
	weights := make([]float64, max(len(q.words), 1))
	for field := range chat.FieldCount {
		if texts[field] == "" || !q.Fields.Has(field) {
			continue
		}
		weight := float64(fieldShapes[field].weight)
		if q.Regex != nil {
			weights[0] += weight * float64(len(q.regexPlaces(texts[field])))
			continue
		}
		q.scratch.reset(texts[field])
		for i, w := range q.words {
			q.scratch.find(w, func(Range, bool) bool { weights[i] += weight; return true })
		}
	}
	for i, weight := range weights {
		if weight > 0 && q.Regex == nil && q.words[i].not {
			return 0, 0
		}
		if weight > 0 {
			words, score = words+1, score+math.Log1p(weight)
		}
	}
	return words, score
}

// Wanted counts the words that a text has to hold for Score to have found them all.
func (q *Query) Wanted() int {
	if q.Regex != nil {
		return 1
	}
	return len(q.wanted())
}

package index

import (
	"math"
	"math/bits"

	"cce/engine/chat"
)

// saturation is BM25's k1: how soon more of a word stops counting.
const saturation = 1.6

// score returns those of rows, which are in order, that have so many of words and all that are required.
func (s *search) score(words []*word, rows []int64, least int) []Match {
	found, rarity := make([]postings, len(words)), make([]float32, len(words))
	var required uint64
	for i, w := range words {
		found[i] = s.found[w]
		holders := float64(len(found[i]))
		rarity[i] = float32(math.Log(1 + (max(s.docs-holders, 0)+0.5)/(holders+0.5)))
		if w.required() {
			required |= 1 << i
		}
	}
	enough := func(held uint64) bool { return held&required == required && bits.OnesCount64(held) >= least }
	matches := make([]Match, 0, len(rows))
	heldIn := make([]chat.Fields, len(words))
	for _, row := range rows {
		match := Match{Row: row, Alone: chat.AllFields}
		var held uint64
		for i := range words {
			p := found[i].next(row)
			if heldIn[i] = p.fields & s.fields; heldIn[i] == 0 {
				match.Lacks |= 1 << i
				continue
			}
			match.Score += rarity[i] * p.weight * (saturation + 1) / (p.weight + saturation)
			match.Fields, match.Alone, held = match.Fields|heldIn[i], match.Alone&heldIn[i], held|1<<i
		}
		if !enough(held) {
			continue
		}
		// A field with all the doc's words has enough of them, and where the doc has none to spare no other does.
		if match.Alone &= match.Fields; bits.OnesCount64(held) > least {
			for rest := uint(match.Fields &^ match.Alone); rest != 0; rest &= rest - 1 {
				if field := chat.Fields(1) << bits.TrailingZeros(rest); enough(wordsIn(field, heldIn)) {
					match.Alone |= field
				}
			}
		}
		match.Share = float32(bits.OnesCount64(held)) / float32(len(words))
		matches = append(matches, match)
	}
	return matches
}

// wordsIn returns a bit for each word that a field has, given the fields of each.
func wordsIn(field chat.Fields, heldIn []chat.Fields) (words uint64) {
	for i, fields := range heldIn {
		if fields&field != 0 {
			words |= 1 << i
		}
	}
	return words
}

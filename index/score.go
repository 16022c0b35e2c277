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
	for _, row := range rows {
		match := Match{Row: row}
		var held uint64
		var heldIn [chat.FieldCount]uint64
		for i := range words {
			p := found[i].next(row)
			if p.fields &= s.fields; p.absent() {
				match.Lacks |= 1 << i
				continue
			}
			match.Score += rarity[i] * p.weight * (saturation + 1) / (p.weight + saturation)
			match.Fields, held = match.Fields|p.fields, held|1<<i
			for rest := uint(p.fields); rest != 0; rest &= rest - 1 {
				heldIn[bits.TrailingZeros(rest)] |= 1 << i
			}
		}
		if !enough(held) {
			continue
		}
		for field, own := range heldIn {
			if own != 0 && enough(own) {
				match.Alone |= 1 << field
			}
		}
		match.Share = float32(bits.OnesCount64(held)) / float32(len(words))
		matches = append(matches, match)
	}
	return matches
}

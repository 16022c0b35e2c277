package segment

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"slices"
)

// Term numbers a text among those of a batch, from 0 on in the order that they were added.
type Term uint32

// Terms is a set of texts. Unlike a map it allocates nothing for each, and gives the collector nothing to follow.
type Terms struct {
	seed maphash.Seed
	// slots is probed linearly, and is never more than half full.
	slots []slot
	// text has all the texts in a row. That of term n lies from bounds[n] to bounds[n+1].
	text   []byte
	bounds []uint32
}

type slot struct {
	// hash is odd, and 0 in a free slot.
	hash uint32
	term Term
}

func newTerms(expected int) Terms {
	const bytesPerTerm = 10
	return Terms{
		seed: maphash.MakeSeed(), slots: make([]slot, 2<<bits.Len32(size(expected*3/4))),
		text: make([]byte, 0, expected*bytesPerTerm), bounds: make([]uint32, 1, 1+expected),
	}
}

func (t *Terms) len() int { return len(t.bounds) - 1 }

func (t *Terms) spelling(term Term) []byte { return t.text[t.bounds[term]:t.bounds[term+1]] }

// probe returns the slot that has text, or the free one where it belongs.
func (t *Terms) probe(text string) (at *slot, hash uint32) {
	hash = uint32(maphash.String(t.seed, text)>>32) | 1
	for i, mask := int(hash>>1), len(t.slots)-1; ; i++ {
		if at = &t.slots[i&mask]; at.hash == 0 || (at.hash == hash && string(t.spelling(at.term)) == text) {
			return at, hash
		}
	}
}

// Has reports whether text has been added.
func (t *Terms) Has(text string) bool {
	at, _ := t.probe(text)
	return at.hash != 0
}

// Add returns the term for text, and whether it is new.
func (t *Terms) Add(text string) (term Term, isNew bool) {
	at, hash := t.probe(text)
	if at.hash != 0 {
		return at.term, false
	}
	term = Term(size(t.len()))
	*at = slot{hash, term}
	t.text = append(t.text, text...)
	t.bounds = append(t.bounds, size(len(t.text)))
	if t.len() > len(t.slots)/2 {
		t.grow()
	}
	return term, true
}

func (t *Terms) grow() {
	slots := make([]slot, 2*len(t.slots))
	for _, moved := range t.slots {
		if moved.hash == 0 {
			continue
		}
		i, mask := int(moved.hash>>1), len(slots)-1
		for slots[i&mask].hash != 0 {
			i++
		}
		slots[i&mask] = moved
	}
	t.slots = slots
}

// sortKey has a term's first bytes, which settle most comparisons without a look at the text.
type sortKey struct {
	start uint64
	term  Term
}

// sorted returns the wanted terms in the order of their bytes.
func (t *Terms) sorted(wanted func(Term) bool) []sortKey {
	keys := make([]sortKey, 0, t.len())
	for term := range Term(size(t.len())) {
		if wanted(term) {
			var start [8]byte
			copy(start[:], t.spelling(term))
			keys = append(keys, sortKey{binary.BigEndian.Uint64(start[:]), term})
		}
	}
	slices.SortFunc(keys, func(a, b sortKey) int {
		if a.start != b.start {
			return cmp.Compare(a.start, b.start)
		}
		return bytes.Compare(t.spelling(a.term), t.spelling(b.term))
	})
	return keys
}

// size narrows a count of a batch's bytes, terms or postings.
func size(n int) uint32 {
	return uint32(n) //nolint:gosec // a batch is a few megabytes and one doc, whose fields have a limit
}

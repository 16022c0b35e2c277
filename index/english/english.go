// Package english knows which runs of letters are English words.
//
// words.txt has the words of three or more plain small letters in the large American and British
// lists of SCOWL 2020.12.07, by Kevin Atkinson, sorted by byte. LICENSE has its terms.
package english

import (
	_ "embed"
	"hash/maphash"
	"iter"
	"strings"
	"sync"
	"sync/atomic"
)

// words is searched where it lies, so it costs a process nothing until it is asked.
//
//go:embed words.txt
var words string

// from returns the list from the first word that is not before word.
func from(word string) string {
	low, high := 0, len(words)
	for low < high {
		start := strings.LastIndexByte(words[:(low+high)/2], '\n') + 1
		end := start + strings.IndexByte(words[start:], '\n')
		if words[start:end] < word {
			low = end + 1
		} else {
			high = start
		}
	}
	return words[low:]
}

// fewQuestions is about how many searches of the list take as long as making its table.
// A query or a turn asks fewer, and a first sync a million.
const fewQuestions = 8000

var questions atomic.Int64

// IsWord reports whether text, in small letters, is a word.
func IsWord(text string) bool {
	if questions.Load() >= fewQuestions {
		return table().has(text)
	}
	questions.Add(1)
	first, _, found := strings.Cut(from(text), "\n")
	return found && first == text
}

// wordTable is probed linearly. A slot has where a word ends in the list, and above that some bits of its hash. A free one is 0.
type wordTable struct {
	seed  maphash.Seed
	slots [1 << 18]uint32
}

// endMask leaves room for a list of two megabytes.
const endMask = 1<<21 - 1

var table = sync.OnceValue(func() *wordTable {
	t, end := &wordTable{seed: maphash.MakeSeed()}, uint32(0)
	for line := range strings.Lines(words) {
		end += uint32(len(line))
		at, tag := t.home(line[:len(line)-1])
		for t.slots[at] != 0 {
			at = (at + 1) % uint64(len(t.slots))
		}
		t.slots[at] = tag | (end - 1)
	}
	return t
})

func (t *wordTable) home(text string) (at uint64, tag uint32) {
	hash := maphash.String(t.seed, text)
	return hash % uint64(len(t.slots)), uint32(hash>>32) &^ endMask
}

func (t *wordTable) has(text string) bool {
	for at, tag := t.home(text); t.slots[at] != 0; at = (at + 1) % uint64(len(t.slots)) {
		if t.slots[at]&^endMask != tag {
			continue
		}
		if upTo := words[:t.slots[at]&endMask]; upTo[strings.LastIndexByte(upTo, '\n')+1:] == text {
			return true
		}
	}
	return false
}

// WithPrefix yields the words that start with prefix, in order.
func WithPrefix(prefix string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(from(prefix)) {
			if !strings.HasPrefix(line, prefix) || !yield(line[:len(line)-1]) {
				return
			}
		}
	}
}

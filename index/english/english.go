// Package english knows which runs of letters are English words.
//
// words.txt has the words of three or more plain small letters in the large American and British
// lists of SCOWL 2020.12.07, by Kevin Atkinson, sorted by byte. LICENSE has its terms.
package english

import (
	_ "embed"
	"iter"
	"strings"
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

// IsWord reports whether text, in small letters, is a word.
func IsWord(text string) bool {
	first, _, found := strings.Cut(from(text), "\n")
	return found && first == text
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

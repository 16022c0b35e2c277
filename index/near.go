package index

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	bleveindex "github.com/blevesearch/bleve_index_api"

	"cce/index/segment"
)

// Words shorter than these get no near spellings, or only those one edit away.
const (
	oneEditRunes  = 4
	twoEditsRunes = 8
	fragmentRunes = 3

	maxNearTerms = 8
	// maxLeadLetters is how far into a term a word may start. It bounds the walk through the dictionary.
	maxLeadLetters = 10
)

// nearTerms returns the commonest terms that text may be a slip for, or the start of.
// A word with a digit gets no other spelling: error 1042 is not error 1043.
func (r *reader) nearTerms(text string) ([]string, error) {
	length := utf8.RuneCountInString(text)
	if length < fragmentRunes || strings.ContainsFunc(text, unicode.IsDigit) {
		return nil, nil
	}
	terms, err := r.withPrefix(text)
	fuzzy, canBeFuzzy := r.snapshot.(bleveindex.IndexReaderFuzzy)
	for edits, least := range []int{oneEditRunes, twoEditsRunes} {
		if err != nil || !canBeFuzzy || length < least || (edits > 0 && len(terms) > 0) {
			break
		}
		var spelled map[string]uint64
		spelled, err = termsOf(fuzzy.FieldDictFuzzy(segment.Field, text, edits+1, ""))
		maps.Copy(terms, spelled)
		maps.DeleteFunc(terms, func(term string, _ uint64) bool { return strings.HasPrefix(term, partMark) })
	}
	return commonest(terms), err
}

// termsAround returns the terms that hold text after other letters, as unmarshal
// holds marshal. A number at the end of text has to end there too.
func (r *reader) termsAround(text string) (map[string]uint64, error) {
	first, _ := utf8.DecodeRuneInString(text)
	last, _ := utf8.DecodeLastRuneInString(text)
	matcher, canMatch := r.snapshot.(bleveindex.IndexReaderRegexp)
	if !canMatch || len(text) < fragmentRunes || first < 'a' || first > 'z' {
		return nil, nil
	}
	pattern := fmt.Sprintf("[a-z]{1,%d}%s", maxLeadLetters, regexp.QuoteMeta(text))
	if !unicode.IsDigit(last) {
		pattern += "[a-z]*"
	}
	return termsOf(matcher.FieldDictRegexp(segment.Field, pattern))
}

func commonest(terms map[string]uint64) []string {
	sorted := slices.SortedFunc(maps.Keys(terms), func(a, b string) int {
		return cmp.Or(cmp.Compare(terms[b], terms[a]), cmp.Compare(a, b))
	})
	return sorted[:min(len(sorted), maxNearTerms)]
}

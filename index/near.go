package index

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	bleveindex "github.com/blevesearch/bleve_index_api"
)

// Words shorter than these get no near spellings, or only those one edit away.
const (
	oneEditRunes  = 4
	twoEditsRunes = 8
	fragmentRunes = 3

	maxNearTerms = 8
)

// nearTerms returns the commonest terms that w may be a slip for, or the start of.
// A word with a digit gets no other spelling: error 1042 is not error 1043.
func (r *reader) nearTerms(w *word) ([]string, error) {
	length := utf8.RuneCountInString(w.text)
	if w.quoted || w.prefix || len(w.chunks) > 1 || length < fragmentRunes || len(w.text) > maxTermBytes || strings.ContainsFunc(w.text, unicode.IsDigit) {
		return nil, nil
	}
	terms, err := r.withPrefix(w.text)
	fuzzy, canBeFuzzy := r.snapshot.(bleveindex.IndexReaderFuzzy)
	for edits, least := range []int{oneEditRunes, twoEditsRunes} {
		if err != nil || !canBeFuzzy || length < least || (edits > 0 && len(terms) > 0) {
			break
		}
		var spelled map[string]uint64
		spelled, err = termsOf(fuzzy.FieldDictFuzzy(textField, w.text, edits+1, ""))
		maps.Copy(terms, spelled)
	}
	near := slices.SortedFunc(maps.Keys(terms), func(a, b string) int { return cmp.Or(cmp.Compare(terms[b], terms[a]), cmp.Compare(a, b)) })
	return near[:min(len(near), maxNearTerms)], err
}

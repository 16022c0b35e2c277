package index

import (
	"context"
	"maps"
	"slices"
	"strings"

	"cce/index/english"
)

// maxWalks is how many words of a query may be looked for inside other terms, which is slow.
const maxWalks = 3

// loosen finds other terms for those of q's words that no doc holds, and splits
// the paths and sentences among them. It reports whether it split any.
func (s *search) loosen(ctx context.Context, q *Query) (split bool, err error) {
	var missing []*word
	for _, w := range q.wanted() {
		held, err := s.anywhere(ctx, w)
		if err != nil {
			return false, err
		}
		if !held {
			missing = append(missing, w)
		}
	}
	for _, w := range missing {
		if pieces := w.split(); pieces != nil {
			at := slices.Index(q.words, w)
			pieces = withoutStopWords(pieces)
			q.words, split = slices.Replace(q.words, at, at+1, pieces[:min(len(pieces), maxWords+1-len(q.words))]...), true
			continue
		}
		terms, err := s.standIns(w, len(missing) <= maxWalks)
		if err != nil {
			return false, err
		}
		if len(terms) > 0 {
			w.variants, s.result.Spellings = terms, append(s.result.Spellings, terms...)
			delete(s.found, w)
		}
	}
	if len(s.result.Spellings) > 0 && !split {
		s.result.Complete, err = s.anywhere(ctx, q.wanted()...)
	}
	return split, err
}

// sureEndingBytes is the length from which a word that ends another is no slip of the hand.
const sureEndingBytes = 5

// standIns returns the terms that hold w and, unless w ends one, its near spellings.
// An English word was meant as it is, and gets only the terms in which it is still that word.
func (s *search) standIns(w *word, walk bool) (terms []string, err error) {
	if !w.loose() {
		return nil, nil
	}
	if english.IsWord(w.text) {
		return s.termsOfWord(w.text, walk)
	}
	if walk {
		around, err := s.termsAround(w.text)
		if err != nil {
			return nil, err
		}
		terms = commonest(around)
	}
	if len(w.text) >= sureEndingBytes && slices.ContainsFunc(terms, func(term string) bool { return strings.HasSuffix(term, w.text) }) {
		return terms, nil
	}
	near, err := s.nearTerms(w.text)
	return append(near, slices.DeleteFunc(terms, func(term string) bool { return slices.Contains(near, term) })...), err
}

// termsOfWord returns the names that hold an English word.
func (s *search) termsOfWord(word string, walk bool) ([]string, error) {
	terms, err := s.withPrefix(word)
	if err == nil && walk {
		var around map[string]uint64
		around, err = s.termsAround(word)
		maps.Copy(terms, around)
	}
	maps.DeleteFunc(terms, func(term string, _ uint64) bool { return !standsIn(word, term) })
	return commonest(terms), err
}

// sureWordBytes is the length from which a word keeps its sense after "re" or "un", as "connect" does in "reconnecting".
const sureWordBytes = 7

// standsIn reports whether a term that holds a word has it as a word, and not
// as some letters of another, as "codeblock" has those of "lock" in "block".
func standsIn(word, term string) bool {
	start := strings.Index(term, word)
	if lead := term[:start]; len(word) >= sureWordBytes && (lead == "re" || lead == "un") && stem(term[start:]) == stem(word) {
		return true
	}
	for from := range start + 1 {
		for to := start + len(word); to <= len(term); to++ {
			if cover := term[from:to]; cover != word && english.IsWord(cover) && stem(cover) != stem(word) {
				return false
			}
		}
	}
	// One letter more is another spelling, not a name.
	return len(term) > len(word)+1
}

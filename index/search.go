package index

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"cce/engine/chat"
)

// Corpus is what a search needs of the catalog.
type Corpus interface {
	// Accepts reports whether a doc passes the query's filters.
	Accepts(row int64) bool
	// EachDoc visits the text of docs.
	EachDoc(ctx context.Context, rows []int64, visit func(chat.Doc)) error
}

// Match is a doc that a query found.
type Match struct {
	Row    int64
	Score  float32
	Fields chat.Fields
}

// Mode says how loosely a query had to be taken to find anything.
type Mode string

// The modes.
const (
	AllWords     Mode = "all"
	AnyWord      Mode = "any"
	NearSpelling Mode = "near"
)

// Result is every match of a query, in no order.
type Result struct {
	Matches []Match
	Mode    Mode
	// Spellings lists the terms that stood in for words found nowhere.
	Spellings []string
	// Excluded holds the docs with a word that the query rules out.
	Excluded map[int64]bool
}

// search is the state of one query.
type search struct {
	*reader
	corpus Corpus
	found  map[*word]postings
	docs   float64
	result Result
}

// Search finds the docs that hold all of q's words. If there are none, words that
// are nowhere take near spellings and the terms that hold them, and if that finds nothing any word will do.
// Afterwards q highlights those spellings too.
func (x *Index) Search(ctx context.Context, q *Query, corpus Corpus) (Result, error) {
	s := newSearch(corpus)
	err := x.read(s, q.Fields, func() error { return s.run(ctx, q) })
	return s.result, err
}

func newSearch(corpus Corpus) *search {
	return &search{corpus: corpus, found: map[*word]postings{}, result: Result{Mode: AllWords, Excluded: map[int64]bool{}}}
}

// read runs work while s has a snapshot of the index.
func (x *Index) read(s *search, fields chat.Fields, work func() error) error {
	return x.use(func() (err error) {
		if s.reader, err = x.reader(fields); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, s.snapshot.Close()) }()
		count, err := s.snapshot.DocCount()
		if err != nil {
			return err
		}
		s.docs = float64(count)
		return work()
	})
}

func (s *search) run(ctx context.Context, q *Query) error {
	var wanted []*word
	for _, w := range q.words {
		if !w.not {
			wanted = append(wanted, w)
			continue
		}
		excluded, err := s.matchAll(ctx, []*word{w})
		if err != nil {
			return err
		}
		for _, match := range excluded {
			s.result.Excluded[match.Row] = true
		}
	}
	var err error
	if s.result.Matches, err = s.matchAll(ctx, wanted); err != nil || len(s.result.Matches) > 0 || len(wanted) == 0 {
		return err
	}
	if err := s.respell(ctx, wanted); err != nil {
		return err
	}
	if len(s.result.Spellings) > 0 {
		s.result.Mode = NearSpelling
		if s.result.Matches, err = s.matchAll(ctx, wanted); err != nil || len(s.result.Matches) > 0 {
			return err
		}
	}
	wanted = withPathsSplit(wanted)
	s.result.Mode = AllWords
	if len(wanted) > 1 {
		q.words = wanted
		if s.result.Matches, err = s.matchAny(ctx, wanted); len(s.result.Matches) > 0 {
			s.result.Mode = AnyWord
		}
	}
	return err
}

func (s *search) postings(ctx context.Context, w *word) (found postings, err error) {
	if _, known := s.found[w]; !known {
		s.found[w], err = s.wordPostings(ctx, w)
	}
	return s.found[w], err
}

func (s *search) matchAll(ctx context.Context, words []*word) ([]Match, error) {
	var rarest postings
	for i, w := range words {
		found, err := s.postings(ctx, w)
		if err != nil || len(found) == 0 {
			return nil, err
		}
		if i == 0 || len(found) < len(rarest) {
			rarest = found
		}
	}
	rows := slices.DeleteFunc(s.withAll(words, rarest.rows()), func(row int64) bool { return !s.accepts(row) })
	checked, err := s.check(ctx, words, rows)
	if checked {
		rows = s.withAll(words, rows)
	}
	return s.score(words, rows), err
}

// withAll keeps those of rows, which are in order, that hold every word.
func (s *search) withAll(words []*word, rows []int64) []int64 {
	for _, w := range words {
		found, kept := s.found[w], rows[:0]
		for _, row := range rows {
			if !found.next(row).absent() {
				kept = append(kept, row)
			}
		}
		rows = kept
	}
	return rows
}

func (s *search) matchAny(ctx context.Context, words []*word) ([]Match, error) {
	var candidates postings
	for _, w := range words {
		found, err := s.postings(ctx, w)
		if err != nil {
			return nil, err
		}
		candidates = either(candidates, found, former)
	}
	rows := slices.DeleteFunc(candidates.rows(), func(row int64) bool { return !s.accepts(row) })
	_, err := s.check(ctx, words, rows)
	return slices.DeleteFunc(s.score(words, rows), func(match Match) bool { return match.Fields == 0 }), err
}

func (s *search) accepts(row int64) bool { return !s.result.Excluded[row] && s.corpus.Accepts(row) }

// check reads the docs among rows, which are in order, that may hold a word, and
// settles whether they do. It reports whether there were any.
func (s *search) check(ctx context.Context, words []*word, rows []int64) (bool, error) {
	words = slices.DeleteFunc(slices.Clone(words), func(w *word) bool {
		return w.plain() && w.verbatim == "" && len(w.text) < maxTermBytes
	})
	if len(words) == 0 {
		return false, nil
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(row int64) bool {
		return !slices.ContainsFunc(words, func(w *word) bool { return s.found[w].at(row).unchecked })
	})
	if len(rows) == 0 {
		return false, nil
	}
	var folded foldedText
	err := s.corpus.EachDoc(ctx, rows, func(doc chat.Doc) {
		for _, w := range words {
			p := s.found[w].at(doc.Row)
			if !p.unchecked {
				continue
			}
			var holding chat.Fields
			for field := range chat.FieldCount {
				switch {
				case !p.fields.Has(field):
				case w.verbatim != "":
					if holdsVerbatim(plainSpelling(doc.Text[field]), w.verbatim) {
						holding |= 1 << field
					}
				default:
					folded.reset(doc.Text[field])
					folded.find(w, func(Range) bool { holding |= 1 << field; return false })
				}
			}
			s.found[w][s.found[w].place(doc.Row)] = posting{row: doc.Row, weight: p.weight, fields: holding}
		}
	})
	for _, w := range words {
		s.found[w] = slices.DeleteFunc(s.found[w], posting.absent)
	}
	return true, err
}

// saturation is BM25's k1: how soon more of a word stops counting.
const saturation = 1.6

// score takes rows in order.
func (s *search) score(words []*word, rows []int64) []Match {
	matches := make([]Match, len(rows))
	for _, w := range words {
		found := s.found[w]
		holders := float64(len(found))
		rarity := float32(math.Log(1 + (max(s.docs-holders, 0)+0.5)/(holders+0.5)))
		for i, row := range rows {
			p := found.next(row)
			matches[i].Row = row
			matches[i].Score += rarity * p.weight * (saturation + 1) / (p.weight + saturation)
			matches[i].Fields |= p.fields
		}
	}
	return matches
}

// maxWalks is how many words of a query may be looked for inside other terms, which is slow.
const maxWalks = 3

// respell finds other terms for the words that no doc holds.
func (s *search) respell(ctx context.Context, words []*word) error {
	var missing []*word
	for _, w := range words {
		found, err := s.postings(ctx, w)
		if err == nil {
			_, err = s.check(ctx, []*word{w}, found.rows())
		}
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(s.found[w], func(p posting) bool { return s.accepts(p.row) }) {
			missing = append(missing, w)
		}
	}
	for _, w := range missing {
		terms, err := s.standIns(w, len(missing) <= maxWalks)
		if err != nil {
			return err
		}
		if len(terms) > 0 {
			w.variants, s.result.Spellings = terms, append(s.result.Spellings, terms...)
			delete(s.found, w)
		}
	}
	return nil
}

// sureEndingBytes is the length from which a word that ends another is no slip of the hand.
const sureEndingBytes = 5

// standIns returns the terms that hold w and, unless w is a word of some doc or ends one, its near spellings.
func (s *search) standIns(w *word, walk bool) (terms []string, err error) {
	if walk {
		terms, err = s.termsAround(w)
	}
	endsOne := len(w.text) >= sureEndingBytes && slices.ContainsFunc(terms, func(term string) bool {
		return strings.HasSuffix(term, w.text)
	})
	if err != nil || endsOne || len(s.found[w]) > 0 {
		return terms, err
	}
	near, err := s.nearTerms(w)
	return append(near, slices.DeleteFunc(terms, func(term string) bool { return slices.Contains(near, term) })...), err
}

// withPathsSplit parts paths and URLs at their slashes, since a pasted one rarely
// recurs whole.
func withPathsSplit(words []*word) []*word {
	var split []*word
	for _, w := range words {
		if w.quoted || w.verbatim != "" || !strings.ContainsAny(w.typed, `/\`) {
			split = append(split, w)
			continue
		}
		for piece := range strings.FieldsFuncSeq(w.typed, func(r rune) bool { return strings.ContainsRune(`/\:?#`, r) }) {
			if part := parseWord(strings.TrimLeft(piece, "-")); part != nil && len(split) < maxWords {
				split = append(split, part)
			}
		}
	}
	return split
}

package index

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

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
	Row   int64
	Score float32
	// Share is how much of the query the doc has: 1 for all the words.
	Share float32
	// Lacks has a bit for each word that the doc lacks. Query.Words spells them.
	Lacks uint64
	// Fields holds the fields with any of the words, and Alone those in which the query would find the doc by themselves.
	Fields, Alone chat.Fields
}

// Partial reports whether the doc has less than all of the query.
func (m Match) Partial() bool { return m.Share < 1 }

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
	// Complete means that some doc has all the words, be it one that the filters keep out.
	Complete bool
	// Widened means that any word had to do only because the filters left nothing else.
	Widened bool
	// Spellings lists the terms that stood in for words found nowhere.
	Spellings []string
	// Excluded holds the docs with a word that the query rules out.
	Excluded map[int64]bool
}

// search is the state of one query.
type search struct {
	reader
	corpus Corpus
	// fields is where the query looks. The postings are those of all fields.
	fields chat.Fields
	found  map[*word]postings
	docs   float64
	result Result
}

// Search finds the docs that hold all of q's words, or enough of them. If no doc has all, words that are nowhere
// take near spellings and the terms that hold them, and if that completes none any word will do. A quoted word or
// a prefix is always needed. Afterwards q has the words that were looked for.
//
// How loosely q is taken depends on the whole index and not on the filters, unless they would leave nothing.
// So a filter added to a query lists just those of its matches that pass, which is what a facet counts.
func (x *Index) Search(ctx context.Context, q *Query, corpus Corpus) (Result, error) {
	s := newSearch(corpus, q.Fields)
	err := x.read(s, func() error { return s.run(ctx, q) })
	return s.result, err
}

func newSearch(corpus Corpus, fields chat.Fields) *search {
	return &search{corpus: corpus, fields: fields, found: map[*word]postings{}, result: Result{Excluded: map[int64]bool{}}}
}

// read runs work while s has a snapshot of the index.
func (x *Index) read(s *search, work func() error) error {
	return x.use(func() (err error) {
		if s.snapshot, err = x.inner.Reader(); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, s.snapshot.Close()) }()
		if s.segments, err = x.rows.Reader(s.snapshot); err != nil {
			return damaged(err)
		}
		count, err := s.snapshot.DocCount()
		if err != nil {
			return err
		}
		s.docs = float64(count)
		return work()
	})
}

func (s *search) run(ctx context.Context, q *Query) (err error) {
	for _, w := range q.words {
		if !w.not {
			continue
		}
		excluded, err := s.match(ctx, []*word{w}, 1)
		if err != nil {
			return err
		}
		for _, match := range excluded {
			s.result.Excluded[match.Row] = true
		}
	}
	if !q.HasText() {
		return nil
	}
	if s.result.Complete, err = s.anywhere(ctx, q.wanted()...); err != nil {
		return err
	}
	var split bool
	if !s.result.Complete {
		if split, err = s.loosen(ctx, q); err != nil {
			return err
		}
	}
	words := q.wanted()
	if s.result.Complete {
		s.result.Matches, err = s.match(ctx, words, enoughOf(len(words)))
	}
	if err == nil && len(s.result.Matches) == 0 && (len(words) > 1 || split) {
		s.result.Matches, err = s.match(ctx, words, 1)
		s.result.Widened = s.result.Complete && enoughOf(len(words)) > 1
	}
	for i := range s.result.Matches {
		match := &s.result.Matches[i]
		if split {
			// All the pieces of a word are less than the word.
			match.Share *= float32(len(words)) / float32(len(words)+1)
		}
		if len(s.result.Excluded) > 0 {
			// Looking in one field would also rule out fewer docs, so there is no telling what it lists.
			match.Alone = 0
		}
	}
	return err
}

// enoughOf returns how many of a query's words make a match, where some doc has all: half, but two of two.
func enoughOf(words int) int { return max((words+1)/2, min(words, 2)) }

func (s *search) postings(ctx context.Context, w *word) (found postings, err error) {
	if _, known := s.found[w]; !known {
		s.found[w], err = s.wordPostings(ctx, w)
	}
	return s.found[w], err
}

// rarestFirst reads the postings of words.
func (s *search) rarestFirst(ctx context.Context, words []*word) ([]*word, error) {
	for _, w := range words {
		if _, err := s.postings(ctx, w); err != nil {
			return nil, err
		}
	}
	return slices.SortedStableFunc(slices.Values(words), func(a, b *word) int { return cmp.Compare(len(s.found[a]), len(s.found[b])) }), nil
}

// anywhere reports whether some doc of the index has all of words, in any fields.
func (s *search) anywhere(ctx context.Context, words ...*word) (bool, error) {
	words, err := s.rarestFirst(ctx, words)
	if err != nil {
		return false, err
	}
	// One doc settles it, so few are read at first.
	for from, size := int64(math.MinInt64), 4; ; size *= 4 {
		rest := s.found[words[0]][s.found[words[0]].place(from):]
		some := s.withAll(words, rest[:min(size, len(rest))].rows())
		isLast := size >= len(rest)
		if !isLast {
			from = rest[size].row
		}
		if _, err := s.check(ctx, words, some); err != nil {
			return false, err
		}
		if held := len(s.withAll(words, some)) > 0; held || isLast {
			return held, nil
		}
	}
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

// match returns the docs that pass the filters and have so many of words, the required ones among them.
func (s *search) match(ctx context.Context, words []*word, least int) ([]Match, error) {
	rarest, err := s.rarestFirst(ctx, words)
	if err != nil {
		return nil, err
	}
	// A doc that has enough of the words has one of these.
	telling := rarest[:len(words)-least+1]
	if i := slices.IndexFunc(rarest, (*word).required); i >= 0 {
		telling = rarest[i : i+1]
	}
	var candidates postings
	for _, w := range telling {
		candidates = either(candidates, s.found[w], former)
	}
	matches := s.score(words, slices.DeleteFunc(candidates.rows(), func(row int64) bool { return !s.accepts(row) }), least)
	if !slices.ContainsFunc(words, (*word).needsCheck) {
		return matches, nil
	}
	rows := make([]int64, len(matches))
	for i := range matches {
		rows[i] = matches[i].Row
	}
	checked, err := s.check(ctx, words, rows)
	if checked {
		matches = s.score(words, rows, least)
	}
	return matches, err
}

func (s *search) accepts(row int64) bool {
	return (len(s.result.Excluded) == 0 || !s.result.Excluded[row]) && s.corpus.Accepts(row)
}

package index

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	bleveindex "github.com/blevesearch/bleve_index_api"

	"cce/index/segment"
)

// reader reads one snapshot of the index.
type reader struct {
	snapshot bleveindex.IndexReader
	segments *segment.Reader
}

// holding returns the docs that hold term.
func (r *reader) holding(ctx context.Context, term string) (postings, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	docs, err := r.segments.Seek(clipped(term))
	if docs == 0 {
		return nil, damaged(err)
	}
	found := make(postings, 0, min(docs, maxExpected))
	err = r.segments.Each(func(row int64, value uint32) {
		if weight, fields := unpackPosting(value); fields != 0 {
			found = append(found, posting{row: row, weight: weight, fields: fields})
		}
	})
	return sortedByRow(found), damaged(err)
}

// maxExpected keeps the count in a damaged segment from asking for all the memory.
const maxExpected = 1 << 20

// holdingAny returns the docs that hold any of terms. It merges by halves, since
// a short prefix has thousands of terms.
func (r *reader) holdingAny(ctx context.Context, terms []string) (postings, error) {
	switch len(terms) {
	case 0:
		return nil, nil
	case 1:
		return r.holding(ctx, terms[0])
	}
	first, err := r.holdingAny(ctx, terms[:len(terms)/2])
	if err != nil {
		return nil, err
	}
	second, err := r.holdingAny(ctx, terms[len(terms)/2:])
	return either(first, second, summed), err
}

// damaged takes any failure to read the index for damage.
func damaged(err error) error {
	if err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return nil
}

// termsOf returns what a dictionary lists, with how many docs hold each term.
func termsOf(dictionary bleveindex.FieldDict, err error) (map[string]uint64, error) {
	if err != nil {
		return nil, damaged(err)
	}
	terms := map[string]uint64{}
	entry, err := dictionary.Next()
	for ; entry != nil && err == nil; entry, err = dictionary.Next() {
		terms[entry.Term] += max(entry.Count, 1)
	}
	return terms, damaged(errors.Join(err, dictionary.Close()))
}

func (r *reader) withPrefix(prefix string) (map[string]uint64, error) {
	return termsOf(r.snapshot.FieldDictPrefix(segment.Field, []byte(clipped(prefix))))
}

// termPostings returns the docs that hold term or, if prefix, any term it starts.
func (r *reader) termPostings(ctx context.Context, term string, prefix bool) (postings, error) {
	if !prefix {
		return r.holding(ctx, term)
	}
	terms, err := r.withPrefix(term)
	if err != nil {
		return nil, err
	}
	return r.holdingAny(ctx, slices.Sorted(maps.Keys(terms)))
}

// What another form or spelling counts for beside the word as typed, and what a relative or a part of a compound does.
const (
	variantWeight  = 0.5
	relativeWeight = 0.3
)

// wordPostings returns the docs that may hold w.
func (r *reader) wordPostings(ctx context.Context, w *word) (found postings, err error) {
	for i, chunk := range w.chunks {
		next, err := r.chunkPostings(ctx, chunk, w.prefix && i == len(w.chunks)-1)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			next = together(found, next)
		}
		found = next
		if len(found) == 0 {
			break
		}
	}
	if w.verbatim != "" {
		return together(found, found), nil
	}
	if w.plain() && w.loose() && !w.not && w.variants == nil {
		if w.variants, err = r.russianForms(w.text); err != nil {
			return nil, err
		}
	}
	variants, err := r.holdingAny(ctx, w.variants)
	if err != nil {
		return nil, err
	}
	distant := w.relatives
	if w.inCompounds {
		distant = append(slices.Clip(distant), partMark+w.text)
	}
	related, err := r.holdingAny(ctx, distant)
	return either(found, either(variants.scaled(variantWeight), related.scaled(relativeWeight), summed), summed), err
}

// chunkPostings finds an identifier whole, and failing that by its tokens.
func (r *reader) chunkPostings(ctx context.Context, tokens []string, prefix bool) (postings, error) {
	whole := strings.Join(tokens, "")
	found, err := r.termPostings(ctx, whole, prefix)
	if len(whole) >= maxTermBytes {
		found = together(found, found)
	}
	if err != nil || len(tokens) == 1 {
		return found, err
	}
	var apart postings
	for i, token := range tokens {
		next, err := r.termPostings(ctx, token, prefix && i == len(tokens)-1)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			next = together(apart, next)
		}
		apart = next
		if len(apart) == 0 {
			break
		}
	}
	return either(found, apart.scaled(variantWeight), former), nil
}

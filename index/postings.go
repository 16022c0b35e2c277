package index

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	bleveindex "github.com/blevesearch/bleve_index_api"

	"cce/engine/chat"
)

// posting is how strongly a doc holds a word.
type posting struct {
	// weight is the word's frequency, by the weight and length of each field.
	weight float32
	fields chat.Fields
	// unchecked means that the doc has the word's tokens, but maybe not in a row.
	unchecked bool
}

type postings map[int64]posting

// rowCache maps bleve's doc numbers to rows, for one snapshot of the index.
type rowCache struct {
	sync.Mutex
	snapshot bleveindex.IndexReader
	rows     []int64
}

// reader reads one snapshot of the index.
type reader struct {
	snapshot bleveindex.IndexReader
	cache    *rowCache
	fields   chat.Fields
}

func (x *Index) reader(fields chat.Fields) (*reader, error) {
	snapshot, err := x.inner.Reader()
	if err != nil {
		return nil, err
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.rows == nil || x.rows.snapshot != snapshot {
		x.rows = &rowCache{snapshot: snapshot}
	}
	return &reader{snapshot, x.rows, fields}, nil
}

func (c *rowCache) row(id bleveindex.IndexInternalID) (int64, error) {
	number := int(id.Value()) //nolint:gosec // it counts the docs of the index
	if c.rows = append(c.rows, make([]int64, max(0, number+1-len(c.rows)))...); c.rows[number] == 0 {
		name, err := c.snapshot.ExternalID(id)
		if err != nil {
			return 0, err
		}
		if c.rows[number], err = strconv.ParseInt(name, 36, 64); err != nil {
			return 0, err
		}
	}
	return c.rows[number], nil
}

// add adds the docs that hold term to found, with their weight scaled.
func (r *reader) add(ctx context.Context, found postings, term string, scale float32) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	docs, err := r.snapshot.TermFieldReader(ctx, []byte(clipped(term)), textField, true, false, false)
	if err != nil {
		return damaged(err)
	}
	r.cache.Lock()
	defer r.cache.Unlock()
	var buffer bleveindex.TermFieldDoc
	doc, err := docs.Next(&buffer)
	for ; doc != nil && err == nil; doc, err = docs.Next(buffer.Reset()) {
		weight, fields := unpackPosting(doc.Freq)
		if fields &= r.fields; fields == 0 {
			continue
		}
		var row int64
		if row, err = r.cache.row(doc.ID); err != nil {
			break
		}
		p := found[row]
		p.weight, p.fields = p.weight+scale*weight, p.fields|fields
		found[row] = p
	}
	return damaged(errors.Join(err, docs.Close()))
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
	return termsOf(r.snapshot.FieldDictPrefix(textField, []byte(clipped(prefix))))
}

// termPostings returns the docs that hold term or, if prefix, any term it starts.
func (r *reader) termPostings(ctx context.Context, term string, prefix bool) (postings, error) {
	found := postings{}
	if !prefix {
		return found, r.add(ctx, found, term, 1)
	}
	terms, err := r.withPrefix(term)
	for longer := range terms {
		if err == nil {
			err = r.add(ctx, found, longer, 1)
		}
	}
	return found, err
}

// variantWeight is what another form or spelling counts for, beside the word as typed.
const variantWeight = 0.5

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
		if found = next; len(found) == 0 {
			break
		}
	}
	for _, variant := range w.variants {
		if err == nil {
			err = r.add(ctx, found, variant, variantWeight)
		}
	}
	return found, err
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
		if apart = next; len(apart) == 0 {
			break
		}
	}
	for row, p := range apart {
		if _, sure := found[row]; !sure {
			p.weight *= variantWeight
			found[row] = p
		}
	}
	return found, nil
}

// together returns the docs that have both a and b in one field.
func together(a, b postings) postings {
	both := postings{}
	for row, p := range a {
		if other := b[row]; p.fields&other.fields != 0 {
			both[row] = posting{min(p.weight, other.weight), p.fields & other.fields, true}
		}
	}
	return both
}

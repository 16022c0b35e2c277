package segment

import (
	"errors"
	"sync"

	"github.com/blevesearch/bleve/v2/index/scorch"
	bleveindex "github.com/blevesearch/bleve_index_api"
	segmentapi "github.com/blevesearch/scorch_segment_api/v2"
	zap "github.com/blevesearch/zapx/v17"
)

// Rows remembers the row of each doc of an index's segments, from one Reader to the next.
// Its zero value is empty, and it is safe for concurrent use.
type Rows struct {
	mu        sync.Mutex
	bySegment map[segmentapi.Segment]*segmentRows
}

// segmentRows is filled when a search first finds something in the segment.
type segmentRows struct {
	mu   sync.Mutex
	rows []int64
}

// maxDocs keeps a count in a damaged segment from asking for all the memory.
const maxDocs = 1 << 24

func (s *segmentRows) of(segment segmentapi.Segment) ([]int64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.rows != nil {
		return s.rows, nil
	}
	rows := make([]int64, min(segment.Count(), maxDocs))
	for doc := range rows {
		id, err := segment.DocID(uint64(size(doc)))
		if err != nil {
			return nil, err
		}
		rows[doc] = rowOf(id)
	}
	s.rows = rows
	return rows, nil
}

// Reader reads postings for one goroutine, while its snapshot is open. bleve's reader opens every
// dictionary again for each term, and a word has many. A damaged segment may make it panic.
type Reader struct {
	parts    []part
	iterator segmentapi.PostingsIterator
}

type part struct {
	*scorch.SegmentSnapshot
	dictionary segmentapi.TermDictionary
	rows       *segmentRows
	list       segmentapi.PostingsList
}

// Reader returns a reader of a snapshot, and forgets the segments that it no longer has.
func (r *Rows) Reader(snapshot bleveindex.IndexReader) (*Reader, error) {
	whole, isScorch := snapshot.(*scorch.IndexSnapshot)
	if !isScorch {
		return nil, errors.New("the index has no segments")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	parts, kept := make([]part, len(whole.Segments())), make(map[segmentapi.Segment]*segmentRows, len(whole.Segments()))
	for i, each := range whole.Segments() {
		dictionary, err := each.Segment().Dictionary(Field)
		if err != nil {
			return nil, err
		}
		rows := r.bySegment[each.Segment()]
		if rows == nil {
			rows = &segmentRows{}
		}
		parts[i], kept[each.Segment()] = part{SegmentSnapshot: each, dictionary: dictionary, rows: rows}, rows
	}
	r.bySegment = kept
	return &Reader{parts: parts}, nil
}

// Seek finds a term for Each, and returns how many docs hold it.
func (r *Reader) Seek(term string) (docs int, err error) {
	var count uint64
	key := []byte(term)
	for i := range r.parts {
		p := &r.parts[i]
		if p.list, err = p.dictionary.PostingsList(key, p.Deleted(), nil); err != nil {
			return 0, err
		}
		count += p.list.Count()
	}
	return int(min(count, maxDocs)), nil
}

// Each visits the docs that hold the term that was sought, mostly in the order of their rows.
func (r *Reader) Each(visit func(row int64, value uint32)) error {
	for _, p := range r.parts {
		if p.list.Count() == 0 {
			continue
		}
		rows, err := p.rows.of(p.Segment())
		if err != nil {
			return err
		}
		r.iterator = p.list.Iterator(true, true, false, r.iterator)
		next, err := r.iterator.Next()
		for ; next != nil && err == nil; next, err = r.iterator.Next() {
			found := next.(*zap.Posting)
			visit(rows[found.Number()], uint32(found.NormUint64())) //nolint:gosec // it has 31 bits
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Package segment writes and reads the postings of bleve's segments.
//
// bleve's own builder takes a map of terms from each doc, and keeps a bitmap for each term. A Batch
// gathers the postings in flat arrays instead, and spells the same format, zap 17, from those. bleve
// then stores, opens, reads and merges the segment as any other.
package segment

import (
	"encoding/binary"
	"errors"
	"sync"

	"github.com/blevesearch/bleve/v2/document"
	"github.com/blevesearch/bleve/v2/index/scorch"
	bleveindex "github.com/blevesearch/bleve_index_api"
	segmentapi "github.com/blevesearch/scorch_segment_api/v2"
	zap "github.com/blevesearch/zapx/v17"
)

// Field is the one field of text.
const Field = "text"

// Batch is the changes that become one segment. It names a row at most once.
type Batch struct {
	Terms
	// rows has the row of each doc, in ascending order.
	rows, removed []int64
	// held has the terms of all the docs in a row, and starts where those of each doc begin.
	held   []heldTerm
	starts []int
}

type heldTerm struct {
	term  Term
	value uint32
}

// NewBatch returns an empty batch with room for so many terms and postings.
func NewBatch(terms, postings int) *Batch {
	return &Batch{Terms: newTerms(terms), held: make([]heldTerm, 0, postings)}
}

// Remove deletes a row's doc.
func (b *Batch) Remove(row int64) { b.removed = append(b.removed, row) }

// Begin starts the doc that replaces a row's. Rows are begun in ascending order.
func (b *Batch) Begin(row int64) {
	b.rows, b.starts = append(b.rows, row), append(b.starts, len(b.held))
}

// Post says, once, that the present doc holds a term. The value is from 1 to 1<<31 - 1.
func (b *Batch) Post(term Term, value uint32) { b.held = append(b.held, heldTerm{term, value}) }

// heldBy returns the terms of one of the docs.
func (b *Batch) heldBy(doc int) []heldTerm {
	if doc+1 == len(b.starts) {
		return b.held[b.starts[doc]:]
	}
	return b.held[b.starts[doc]:b.starts[doc+1]]
}

type posting struct{ doc, value uint32 }

// byTerm yields each term that some doc holds, in the order of their bytes, with its postings.
func (b *Batch) byTerm(yield func([]byte, []posting) bool) {
	// A counting sort: places has each term's count, then where its next posting goes.
	places := make([]uint32, b.len())
	for _, held := range b.held {
		places[held.term]++
	}
	keys, start := b.sorted(func(term Term) bool { return places[term] != 0 }), uint32(0)
	for _, key := range keys {
		places[key.term], start = start, start+places[key.term]
	}
	postings := make([]posting, len(b.held))
	for doc := range b.starts {
		for _, held := range b.heldBy(doc) {
			postings[places[held.term]] = posting{size(doc), held.value}
			places[held.term]++
		}
	}
	start = 0
	for _, key := range keys {
		if !yield(b.spelling(key.term), postings[start:places[key.term]]) {
			return
		}
		start = places[key.term]
	}
}

// Finish returns the changes for an index that was opened with Config.
func (b *Batch) Finish() (*bleveindex.Batch, error) {
	changes := bleveindex.NewBatch()
	for _, row := range b.removed {
		changes.Delete(string(docID(row)))
	}
	if len(b.rows) == 0 {
		return changes, nil
	}
	built, err := b.encode()
	if err != nil {
		return nil, err
	}
	for _, row := range b.rows {
		changes.Update(builtDoc{document.NewDocument(string(docID(row))), built})
	}
	return changes, nil
}

// docID sorts as the row does, so bleve sees at once that a new row is in no older segment.
func docID(row int64) []byte {
	return binary.BigEndian.AppendUint64(nil, uint64(row)) //nolint:gosec // rows are positive
}

func rowOf(id []byte) int64 {
	return int64(binary.BigEndian.Uint64(id)) //nolint:gosec // it was a row
}

// builtDoc has no fields for bleve to analyse, and brings the segment that holds it.
type builtDoc struct {
	*document.Document
	segment *zap.SegmentBase
}

func (builtDoc) AddIDField() {}

// plugin is zap, but for how a new segment is made.
type plugin struct{ *zap.ZapPlugin }

func (plugin) Type() string { return "built-zap" }

func (plugin) NewUsing(docs []bleveindex.Document, _ map[string]any) (segmentapi.Segment, uint64, error) {
	doc, built := docs[0].(builtDoc)
	if !built {
		return nil, 0, errors.New("a doc is of no batch")
	}
	return doc.segment, uint64(size(doc.segment.Size())), nil
}

var register = sync.OnceFunc(func() { scorch.RegisterSegmentPlugin(plugin{&zap.ZapPlugin{}}, false) })

// Config returns the settings with which an index takes a Batch.
func Config() map[string]any {
	register()
	return map[string]any{"forceSegmentType": plugin{}.Type(), "forceSegmentVersion": int(zap.Version)}
}

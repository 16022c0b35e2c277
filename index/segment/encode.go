package segment

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"

	"github.com/RoaringBitmap/roaring/v2"
	bleveindex "github.com/blevesearch/bleve_index_api"
	segmentapi "github.com/blevesearch/scorch_segment_api/v2"
	"github.com/blevesearch/vellum"
	zap "github.com/blevesearch/zapx/v17"
)

// The format is that of zap.md in zapx. A posting's value goes where zap has the norm, with a frequency
// of 1, since a term of one doc then fits in its entry of the dictionary. Most terms are such.

// chunkDocs is how many docs' values zap reads at a time.
const chunkDocs = 1024

// encoder appends the parts of a segment.
type encoder struct {
	out []byte
	// values is reused from one term to the next.
	values []byte
}

func (e *encoder) offset() uint64 { return uint64(len(e.out)) }

func (e *encoder) varints(numbers ...uint64) {
	for _, n := range numbers {
		e.out = binary.AppendUvarint(e.out, n)
	}
}

func (e *encoder) fixed(numbers ...uint64) {
	for _, n := range numbers {
		e.out = binary.BigEndian.AppendUint64(e.out, n)
	}
}

// encode puts last all that bleve reads to open a segment and to replace docs, so that few pages are mapped for it.
func (b *Batch) encode() (*zap.SegmentBase, error) {
	const bytesPerPosting, bytesPerTerm = 8, 16
	// An offset of 0 means none, so nothing may lie there.
	e := &encoder{out: make([]byte, 1, 1+bytesPerPosting*len(b.held)+bytesPerTerm*b.len())}
	text, err := e.invertedField(func(dictionary *vellum.Builder) error { return e.terms(b, dictionary) })
	if err != nil {
		return nil, err
	}
	stored := e.storedIDs(b.rows)
	ids, err := e.invertedField(func(dictionary *vellum.Builder) error {
		for doc, row := range b.rows {
			if err := dictionary.Insert(docID(row), zap.FSTValEncode1Hit(uint64(size(doc)), zap.NormBits1Hit)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	ids = e.field("_id", bleveindex.IndexField|bleveindex.StoreField, ids)
	text = e.field(Field, bleveindex.IndexField, text)
	fields := e.offset()
	e.varints(2)
	e.fixed(ids, text)
	return zap.InitSegmentBase(e.out, crc32.ChecksumIEEE(e.out), chunkDocs, uint64(len(b.rows)), stored, fields, nil, &segmentapi.Stats{})
}

// invertedField appends the dictionary that fill makes, and returns the offset of the section.
func (e *encoder) invertedField(fill func(*vellum.Builder) error) (section uint64, err error) {
	var encoded bytes.Buffer
	// As in zap, terms do not share their endings: finding them costs more than storing them.
	dictionary, err := vellum.New(&encoded, &vellum.BuilderOpts{Encoder: 1, RegistryMRUSize: 1})
	if err != nil {
		return 0, err
	}
	if err := fill(dictionary); err != nil {
		return 0, err
	}
	if err := dictionary.Close(); err != nil {
		return 0, err
	}
	const noDocValues = math.MaxUint64
	start := e.offset()
	e.varints(uint64(len(encoded.Bytes())))
	e.out = append(e.out, encoded.Bytes()...)
	section = e.offset()
	e.varints(noDocValues, noDocValues, start)
	return section, nil
}

func (e *encoder) terms(b *Batch, dictionary *vellum.Builder) error {
	for term, list := range b.byTerm {
		entry, err := e.postings(list)
		if err != nil {
			return err
		}
		if err := dictionary.Insert(term, entry); err != nil {
			return err
		}
	}
	return nil
}

// postings appends a term's list, and returns its entry for the dictionary.
func (e *encoder) postings(list []posting) (entry uint64, err error) {
	if len(list) == 1 {
		return zap.FSTValEncode1Hit(uint64(list[0].doc), uint64(list[0].value)), nil
	}
	const onceWithNoPlaces, noPlaces = 1 << 1, 0
	values, chunks := e.offset(), list[len(list)-1].doc/chunkDocs+1
	e.varints(uint64(chunks))
	e.values = e.values[:0]
	for chunk, rest := uint32(0), list; chunk < chunks; chunk++ {
		for ; len(rest) > 0 && rest[0].doc/chunkDocs == chunk; rest = rest[1:] {
			e.values = binary.AppendUvarint(append(e.values, onceWithNoPlaces), uint64(rest[0].value))
		}
		e.varints(uint64(len(e.values)))
	}
	e.out = append(e.out, e.values...)
	entry = e.offset()
	e.varints(values, noPlaces)
	return entry, e.bitmap(list)
}

// bitmap appends the docs of a list as a Roaring bitmap. The usual one is a single array, which takes no allocation to spell.
func (e *encoder) bitmap(list []posting) error {
	const maxArray = 4096
	if len(list) > maxArray || list[len(list)-1].doc > math.MaxUint16 {
		docs := roaring.New()
		for _, p := range list {
			docs.Add(p.doc)
		}
		encoded, err := docs.ToBytes()
		e.varints(uint64(len(encoded)))
		e.out = append(e.out, encoded...)
		return err
	}
	// The cookie 12347, one container, which is no run, and its key 0. Its size less one follows.
	const header = "\x3b\x30" + "\x00\x00" + "\x00" + "\x00\x00"
	e.varints(uint64(size(len(header) + 2 + 2*len(list))))
	e.out = binary.LittleEndian.AppendUint16(append(e.out, header...), uint16(size(len(list)-1)&math.MaxUint16))
	for _, p := range list {
		e.out = binary.LittleEndian.AppendUint16(e.out, uint16(p.doc&math.MaxUint16))
	}
	return nil
}

// storedIDs appends docs that store nothing but their ids, and returns the offset of their index.
func (e *encoder) storedIDs(rows []int64) (index uint64) {
	const metaBytes, emptySnappy, nestedDocs = 1, 0, 0
	offsets := make([]uint64, len(rows))
	for doc, row := range rows {
		id := docID(row)
		offsets[doc] = e.offset()
		e.varints(metaBytes, uint64(len(id))+1, uint64(len(id)))
		e.out = append(append(e.out, id...), emptySnappy)
	}
	index = e.offset()
	e.fixed(offsets...)
	e.varints(nestedDocs)
	return index
}

// field appends the record of a field that has one section, and returns its offset.
func (e *encoder) field(name string, options bleveindex.FieldIndexingOptions, section uint64) (record uint64) {
	record = e.offset()
	e.varints(uint64(len(name)))
	e.out = append(e.out, name...)
	e.varints(uint64(options), 1)
	e.out = binary.BigEndian.AppendUint16(e.out, zap.SectionInvertedTextIndex)
	e.fixed(section)
	return record
}

package segment

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/blevesearch/bleve/v2/index/scorch"
	bleveindex "github.com/blevesearch/bleve_index_api"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// mirrored is an index beside what it should hold: the value of each term, by row.
type mirrored struct {
	*testing.T
	path  string
	index *scorch.Scorch
	rows  Rows
	want  map[int64]map[string]uint32
}

func newMirrored(t *testing.T) *mirrored {
	t.Helper()
	m := &mirrored{T: t, path: filepath.Join(t.TempDir(), "store"), want: map[int64]map[string]uint32{}}
	m.open()
	t.Cleanup(func() { must(0, m.index.Close()) })
	return m
}

func (m *mirrored) open() {
	config, queue := Config(), bleveindex.NewAnalysisQueue(1)
	m.Cleanup(queue.Close)
	config["path"] = m.path
	m.index = must(scorch.NewScorch(scorch.Name, config, queue)).(*scorch.Scorch)
	must(0, m.index.Open())
}

// apply removes the rows that have nil.
func (m *mirrored) apply(docs map[int64]map[string]uint32) {
	batch := NewBatch(0, 0)
	batch.Add("in no doc")
	for _, row := range slices.Sorted(maps.Keys(docs)) {
		if m.want[row] = docs[row]; docs[row] == nil {
			delete(m.want, row)
			batch.Remove(row)
			continue
		}
		batch.Begin(row)
		for text, value := range docs[row] {
			term, _ := batch.Add(text)
			batch.Post(term, value)
		}
	}
	must(0, m.index.Batch(must(batch.Finish())))
}

func (m *mirrored) compare(when string) {
	m.Helper()
	want := map[string]map[int64]uint32{}
	for row, terms := range m.want {
		for term, value := range terms {
			if want[term] == nil {
				want[term] = map[int64]uint32{}
			}
			want[term][row] = value
		}
	}
	snapshot := must(m.index.Reader())
	defer func() { must(0, snapshot.Close()) }()
	if count := must(snapshot.DocCount()); int(count) != len(m.want) {
		m.Fatalf("%s: %d docs, want %d", when, count, len(m.want))
	}
	dictionary := must(snapshot.FieldDict(Field))
	for entry := must(dictionary.Next()); entry != nil; entry = must(dictionary.Next()) {
		if entry.Term == "in no doc" {
			m.Errorf("%s: a term without postings is listed", when)
		} else if want[entry.Term] == nil {
			want[entry.Term] = map[int64]uint32{}
		}
	}
	reader := must(m.rows.Reader(snapshot))
	for term, docs := range want {
		count, got := must(reader.Seek(term)), map[int64]uint32{}
		must(0, reader.Each(func(row int64, value uint32) { got[row] = value }))
		if count != len(docs) || !maps.Equal(got, docs) {
			m.Fatalf("%s: %q is in %d docs and %d were read, want %d, or their values differ", when, term, count, len(got), len(docs))
		}
	}
}

func (m *mirrored) compareThroughout() {
	m.Helper()
	m.compare("as written")
	must(0, m.index.Close())
	m.open()
	m.compare("opened again")
	must(0, m.index.ForceMerge(m.Context(), nil))
	m.compare("merged")
}

func TestBleveReadsAndMergesWhatWasWritten(t *testing.T) {
	t.Parallel()
	m, random := newMirrored(t), rand.New(rand.NewPCG(1, 2))
	for round := range 6 {
		docs := map[int64]map[string]uint32{}
		for range 1 + random.IntN(60) {
			var terms map[string]uint32
			if random.IntN(5) > 0 {
				terms = map[string]uint32{}
				for range random.IntN(30) {
					term := fmt.Sprint([]string{"", "é", "longer than eight"}[random.IntN(3)], random.IntN(1+random.IntN(300)))
					terms[term] = 1 + random.Uint32N(1<<31-1)>>random.IntN(31)
				}
			}
			docs[1+random.Int64N(80)<<random.IntN(3)*100] = terms
		}
		m.apply(docs)
		m.compare(fmt.Sprint("round ", round))
	}
	m.apply(map[int64]map[string]uint32{2: {}})
	m.compareThroughout()
}

func TestListsOfEveryShape(t *testing.T) {
	t.Parallel()
	m, docs := newMirrored(t), map[int64]map[string]uint32{}
	for doc := range uint32(5000) {
		terms := map[string]uint32{"too many for an array": doc + 1}
		for term, holds := range map[string]bool{"a full array": doc < 4096, "empty chunks": doc == 1024 || doc == 4095, "last": doc == 4999} {
			if holds {
				terms[term] = doc + 7
			}
		}
		docs[int64(doc)+1] = terms
	}
	m.apply(docs)
	m.apply(map[int64]map[string]uint32{3: nil, 1025: {"last": 1}})
	m.compareThroughout()
}

package index

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cce/engine/chat"
)

func applied(t *testing.T, docs []chat.Doc) *Index {
	t.Helper()
	x, err := OpenInMemory(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = x.Close() })
	if skipped, err := x.Apply(docs); err != nil || len(skipped) > 0 {
		t.Fatal(skipped, err)
	}
	return x
}

// postingsIn returns all that an index holds, by term.
func postingsIn(ctx context.Context, x *Index) (all map[string]postings, err error) {
	s := newSearch(nil, chat.AllFields)
	all = map[string]postings{}
	return all, x.read(s, func() error {
		terms, err := s.withPrefix("")
		for term := range terms {
			if err == nil {
				all[term], err = s.holding(ctx, term)
			}
		}
		return err
	})
}

// weighPlainly adds a doc's postings to all, tokenizing each field whole.
func weighPlainly(doc chat.Doc, all map[string]postings) {
	own := map[string]posting{}
	for field := range chat.FieldCount {
		counts := map[string]int{}
		length := new(tokenizer).indexTerms(doc.Text[field], func(term []byte, isToken bool) {
			if counts[string(term)]++; isToken {
				for _, part := range compoundParts(string(term)) {
					counts[partMark+part]++
				}
			}
		})
		shape := fieldShapes[field]
		each := shape.weight / (1 - lengthBias + lengthBias*float32(length)/shape.length)
		for term, count := range counts {
			own[term] = posting{weight: own[term].weight + each*float32(count), fields: own[term].fields | 1<<field}
		}
	}
	for term, p := range own {
		weight, fields := unpackPosting(packPosting(p.weight, p.fields))
		all[term] = append(all[term], posting{row: doc.Row, weight: weight, fields: fields})
	}
}

func TestKnownRunsWeighAsTheirText(t *testing.T) {
	t.Parallel()
	pieces := []string{
		"read", "Read", "HTTP", "timeout", "readtimeout", "42", "_", "é", "e\u0301", "住所", "—", strings.Repeat("aB3", 25),
		" ", " ", " ", ".", "\n",
	}
	random, want := rand.New(rand.NewPCG(3, 4)), map[string]postings{}
	docs := make([]chat.Doc, 60)
	for i := range docs {
		docs[i].Row, docs[i].Seq = int64(i+1), int64(i+1)
		for range 150 {
			docs[i].Text[random.IntN(int(chat.FieldCount))] += pieces[random.IntN(len(pieces))]
		}
		weighPlainly(docs[i], want)
	}
	got, err := postingsIn(t.Context(), applied(t, docs))
	if err != nil || len(got) != len(want) {
		t.Fatalf("%d terms, want %d: %v", len(got), len(want), err)
	}
	for term := range want {
		if !slices.Equal(got[term], want[term]) {
			t.Fatalf("%q: got %v, want %v", term, got[term], want[term])
		}
	}
}

func TestTheLastChangeOfARowCounts(t *testing.T) {
	t.Parallel()
	text := func(title string) [chat.FieldCount]string { return [chat.FieldCount]string{title} }
	x := applied(t, []chat.Doc{
		{Row: 9, Seq: 1, Text: text("old")}, {Row: 4, Seq: 2, Text: text("gone")}, {Row: 2, Seq: 3, Gone: true},
		{Row: 9, Seq: 4, Text: text("new")}, {Row: 4, Seq: 5, Gone: true}, {Row: 2, Seq: 6, Text: text("back")},
	})
	all, err := postingsIn(t.Context(), x)
	got := fmt.Sprint(slices.Sorted(maps.Keys(all)), all["back"].rows(), all["new"].rows(), x.Position().Seq, err)
	if got != "[back new] [2] [9] 6 <nil>" {
		t.Error(got)
	}
}

func TestABatchMayHaveNoTerms(t *testing.T) {
	t.Parallel()
	x := applied(t, []chat.Doc{{Row: 1, Seq: 1}, {Row: 2, Seq: 2, Text: [chat.FieldCount]string{"?!"}}})
	if all, err := postingsIn(t.Context(), x); len(all) > 0 || err != nil || x.Position().Seq != 2 {
		t.Error(all, err, x.Position())
	}
}

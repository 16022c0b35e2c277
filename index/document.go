package index

import (
	"github.com/blevesearch/bleve/v2/document"
	bleveindex "github.com/blevesearch/bleve_index_api"

	"cce/engine/chat"
)

// analyser counts the terms of a batch of docs. It keeps one copy of each term,
// since allocating them is most of what analysis costs.
type analyser struct {
	terms map[string]*termCount
	// found holds the terms of the field being counted.
	found []*termCount
}

type termCount struct {
	text  string
	bytes []byte
	count int
}

func newAnalyser() *analyser { return &analyser{terms: map[string]*termCount{}} }

func (a *analyser) document(id string, doc chat.Doc, totals *state) *document.Document {
	built := document.NewDocument(id)
	for field, text := range doc.Text {
		if length := indexTerms(text, a.count); length > 0 {
			built.AddField(&analysedField{chat.Field(field).String(), length, a.frequencies()})
			totals.Tokens[field] += int64(length)
			totals.Texts[field]++
		}
	}
	return built
}

func (a *analyser) count(term []byte) {
	counted := a.terms[string(term)]
	if counted == nil {
		counted = &termCount{text: string(term), bytes: append([]byte(nil), term...)}
		a.terms[counted.text] = counted
	}
	if counted.count++; counted.count == 1 {
		a.found = append(a.found, counted)
	}
}

// frequencies returns what has been counted, and starts again.
func (a *analyser) frequencies() bleveindex.TokenFrequencies {
	frequencies := make(bleveindex.TokenFrequencies, len(a.found))
	entries := make([]bleveindex.TokenFreq, len(a.found))
	for i, counted := range a.found {
		entries[i].Term = counted.bytes
		entries[i].SetFrequency(counted.count)
		frequencies[counted.text], counted.count = &entries[i], 0
	}
	a.found = a.found[:0]
	return frequencies
}

// analysedField is a bleve field that has only postings: no stored text, doc
// values or positions. Phrases are checked against the catalog's text instead.
type analysedField struct {
	name        string
	length      int
	frequencies bleveindex.TokenFrequencies
}

func (f *analysedField) Name() string                             { return f.name }
func (f *analysedField) Value() []byte                            { return nil }
func (f *analysedField) ArrayPositions() []uint64                 { return nil }
func (f *analysedField) EncodedFieldType() byte                   { return 't' }
func (f *analysedField) Analyze()                                 {}
func (f *analysedField) Options() bleveindex.FieldIndexingOptions { return bleveindex.IndexField }
func (f *analysedField) AnalyzedLength() int                      { return f.length }
func (f *analysedField) NumPlainTextBytes() uint64                { return 0 }
func (f *analysedField) Size() int                                { return 0 }
func (f *analysedField) GoString() string                         { return f.name }

func (f *analysedField) AnalyzedTokenFrequencies() bleveindex.TokenFrequencies { return f.frequencies }

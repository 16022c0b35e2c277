package index

import (
	"math"

	"github.com/blevesearch/bleve/v2/document"
	bleveindex "github.com/blevesearch/bleve_index_api"

	"cce/engine/chat"
)

// All of a doc's text goes in one bleve field, so that a term is stored and looked
// up once, not once for each kind of text. A posting's frequency carries the
// term's BM25F weight, in steps, above the set of fields that hold it.
const (
	textField   = "text"
	weightSteps = 32
	maxWeight   = 255
)

func packPosting(weight float32, fields chat.Fields) int {
	return int(math.Ceil(float64(min(weight, maxWeight))*weightSteps))<<chat.FieldCount | int(fields)
}

func unpackPosting(frequency uint64) (weight float32, fields chat.Fields) {
	return float32(frequency>>chat.FieldCount) / weightSteps, chat.Fields(frequency & uint64(chat.AllFields))
}

// lengthBias is BM25's b: how much a long text is held against its words.
const lengthBias = 0.6

// fieldShapes gives each field's weight, and its usual length in tokens. That is
// fixed, so that a doc's weights do not depend on what was indexed before it.
var fieldShapes = [chat.FieldCount]struct{ weight, length float32 }{
	chat.FieldTitle: {12, 6}, chat.FieldTag: {12, 3}, chat.FieldNote: {5, 15}, chat.FieldPrompt: {3, 40}, chat.FieldAnswer: {1, 250},
	chat.FieldEdit: {0.7, 250}, chat.FieldCommand: {0.8, 40}, chat.FieldFile: {0.8, 40},
	chat.FieldThinking: {0.3, 150}, chat.FieldOutput: {0.4, 250},
}

// analyser weighs the terms of a batch of docs. It keeps one copy of each term,
// since allocating them is most of what analysis costs.
type analyser struct {
	terms map[string]*termCount
	// entries holds one for each frequency.
	entries map[int]*bleveindex.TokenFreq
	// inField and inDoc hold the terms met so far in the present field and doc.
	inField, inDoc []*termCount
	// fresh counts the terms that the present doc has added.
	fresh int
}

// maxDocTerms is how many different terms a doc is sure to have indexed. Each takes half a kilobyte meanwhile.
const maxDocTerms = 500_000

type termCount struct {
	text string
	// count is for the present field; weight and fields are for the doc.
	count  int
	weight float32
	fields chat.Fields
	// parts holds the words that the term runs together, once it has been met as a token and split.
	parts []*termCount
	split bool
}

func newAnalyser() *analyser {
	return &analyser{terms: map[string]*termCount{}, entries: map[int]*bleveindex.TokenFreq{}}
}

func (a *analyser) document(id string, doc chat.Doc) *document.Document {
	for field := range chat.FieldCount {
		a.weigh(field, indexTerms(doc.Text[field], a.count))
	}
	frequencies := make(bleveindex.TokenFrequencies, len(a.inDoc))
	for _, term := range a.inDoc {
		frequencies[term.text], term.weight, term.fields = a.entry(packPosting(term.weight, term.fields)), 0, 0
	}
	a.inDoc, a.fresh = a.inDoc[:0], 0
	return document.NewDocument(id).AddField(analysedField(frequencies))
}

// entry is shared by all the postings of one frequency: bleve takes the term from
// the entry's key, and changes an entry only in a doc that repeats a field.
func (a *analyser) entry(frequency int) *bleveindex.TokenFreq {
	entry := a.entries[frequency]
	if entry == nil {
		entry = &bleveindex.TokenFreq{}
		entry.SetFrequency(frequency)
		a.entries[frequency] = entry
	}
	return entry
}

func (a *analyser) count(term []byte, isToken bool) {
	counted := a.terms[string(term)]
	if counted == nil && a.fresh >= maxDocTerms {
		return
	}
	if counted == nil {
		counted = a.add(string(term))
	}
	a.raise(counted)
	if !isToken {
		return
	}
	if !counted.split {
		counted.split = true
		for _, part := range compoundParts(counted.text) {
			counted.parts = append(counted.parts, a.add(partMark+part))
		}
	}
	for _, part := range counted.parts {
		a.raise(part)
	}
}

// add returns a term's count, which is new unless the batch has had the term.
func (a *analyser) add(term string) *termCount {
	if a.terms[term] == nil {
		a.fresh++
		a.terms[term] = &termCount{text: term}
	}
	return a.terms[term]
}

func (a *analyser) raise(counted *termCount) {
	if counted.count++; counted.count == 1 {
		a.inField = append(a.inField, counted)
	}
}

// weigh adds the counts of a field of so many tokens to the doc's weights.
func (a *analyser) weigh(field chat.Field, length int) {
	shape := fieldShapes[field]
	each := shape.weight / (1 - lengthBias + lengthBias*float32(length)/shape.length)
	for _, term := range a.inField {
		if term.fields == 0 {
			a.inDoc = append(a.inDoc, term)
		}
		term.weight, term.fields, term.count = term.weight+each*float32(term.count), term.fields|1<<field, 0
	}
	a.inField = a.inField[:0]
}

// analysedField is a bleve field that has only postings: no stored text, doc
// values or positions. Phrases are checked against the catalog's text instead.
type analysedField bleveindex.TokenFrequencies

func (analysedField) Name() string                             { return textField }
func (analysedField) Value() []byte                            { return nil }
func (analysedField) ArrayPositions() []uint64                 { return nil }
func (analysedField) EncodedFieldType() byte                   { return 't' }
func (analysedField) Analyze()                                 {}
func (analysedField) Options() bleveindex.FieldIndexingOptions { return bleveindex.IndexField }
func (analysedField) AnalyzedLength() int                      { return 1 }
func (analysedField) NumPlainTextBytes() uint64                { return 0 }
func (analysedField) Size() int                                { return 0 }
func (analysedField) GoString() string                         { return textField }

func (f analysedField) AnalyzedTokenFrequencies() bleveindex.TokenFrequencies {
	return bleveindex.TokenFrequencies(f)
}

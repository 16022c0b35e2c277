package index

import (
	"cmp"
	"math"
	"slices"
	"unicode/utf8"

	"cce/engine/chat"
	"cce/engine/contain"
	"cce/index/segment"
)

// All of a doc's text goes in one bleve field, so that a term is stored and looked
// up once, not once for each kind of text. A posting's value carries the
// term's BM25F weight, in steps, above the set of fields that hold it.
const (
	weightSteps = 32
	maxWeight   = 255
)

func packPosting(weight float32, fields chat.Fields) uint32 {
	return uint32(math.Ceil(float64(min(weight, maxWeight))*weightSteps))<<chat.FieldCount | uint32(fields)
}

func unpackPosting(value uint32) (weight float32, fields chat.Fields) {
	return float32(value>>chat.FieldCount) / weightSteps, chat.Fields(value & uint32(chat.AllFields))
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

// analyse returns the batch for the last change of each row among docs, and why it left out some, by row.
func analyse(docs []chat.Doc) (batch *segment.Batch, skipped map[int64]error) {
	byRow, bytes := make([]*chat.Doc, len(docs)), 0
	for i := range docs {
		byRow[i] = &docs[i]
		for _, text := range docs[i].Text {
			bytes += len(text)
		}
	}
	slices.SortFunc(byRow, func(a, b *chat.Doc) int { return cmp.Or(cmp.Compare(a.Row, b.Row), cmp.Compare(b.Seq, a.Seq)) })
	a, skipped := newAnalyser(bytes), map[int64]error{}
	for _, doc := range slices.CompactFunc(byRow, func(a, b *chat.Doc) bool { return a.Row == b.Row }) {
		if doc.Gone {
			a.batch.Remove(doc.Row)
		} else if panicked := contain.Panic(func() error { a.document(doc); return nil }); panicked != nil {
			a.batch.Remove(doc.Row)
			a.forgetDoc()
			skipped[doc.Row] = panicked
		}
	}
	return a.batch, skipped
}

// analyser weighs the terms of a batch of docs. Text is cut into runs at the ASCII characters that part
// tokens. Most runs recur, so each is tokenized once in a batch and then known by its spelling.
type analyser struct {
	tokenizer
	batch *segment.Batch
	// counts has one for each of the batch's terms, among which are the spellings of the runs.
	counts []termCount
	// runTerms has the terms of all the known runs in a row.
	runTerms []segment.Term
	// inField and inDoc hold the terms met so far in the present field and doc.
	inField, inDoc []segment.Term
	// fresh counts the terms that the present doc has added.
	fresh int
}

const (
	// maxDocTerms is how many different terms a doc is sure to have indexed.
	maxDocTerms = 500_000
	// maxKnownRun is the length above which a run, such as a blob or a Chinese sentence, is not expected again.
	maxKnownRun = 48
)

type termCount struct {
	// count is for the present field; weight and fields are for the doc.
	count  uint32
	weight float32
	fields chat.Fields
	// simple means that the term has been met as a token, and is no compound.
	simple bool
	// tokens is 0 until the text has been met as a run. The run's terms then lie from first to end in runTerms.
	tokens     uint8
	first, end uint32
}

// newAnalyser makes room for what so many bytes of prose and code usually hold.
func newAnalyser(bytes int) *analyser {
	const bytesPerTerm, bytesPerPosting, mostExpected = 32, 10, 4 << 20
	bytes = min(bytes, mostExpected)
	terms := bytes / bytesPerTerm
	return &analyser{
		batch:  segment.NewBatch(terms, bytes/bytesPerPosting),
		counts: make([]termCount, 0, terms), runTerms: make([]segment.Term, 0, 2*terms),
	}
}

func (a *analyser) document(doc *chat.Doc) {
	for field := range chat.FieldCount {
		a.weigh(field, a.countText(doc.Text[field]))
	}
	a.batch.Begin(doc.Row)
	for _, term := range a.inDoc {
		a.batch.Post(term, packPosting(a.counts[term].weight, a.counts[term].fields))
	}
	a.forgetDoc()
}

func (a *analyser) forgetDoc() {
	for _, term := range append(a.inDoc, a.inField...) {
		counted := &a.counts[term]
		counted.count, counted.weight, counted.fields = 0, 0, 0
	}
	a.inField, a.inDoc, a.fresh = a.inField[:0], a.inDoc[:0], 0
}

var partsRuns = func() (parts [256]bool) {
	for c := range utf8.RuneSelf {
		parts[c] = asciiClasses[c] == separator
	}
	return parts
}()

// countText counts the terms of a field, and returns its length in tokens.
func (a *analyser) countText(text string) (length int) {
	for at := 0; at < len(text); at++ {
		if partsRuns[text[at]] {
			continue
		}
		start := at
		for at < len(text) && !partsRuns[text[at]] {
			at++
		}
		length += a.countRun(text[start:at])
	}
	return length
}

func (a *analyser) countRun(text string) (tokens int) {
	if len(text) > maxKnownRun || a.fresh >= maxDocTerms {
		return a.indexTerms(text, func(term []byte, isToken bool) {
			if a.fresh < maxDocTerms || a.batch.Has(string(term)) {
				a.withParts(string(term), isToken, a.raise)
			}
		})
	}
	spelling, isNew := a.batch.Add(text)
	if isNew {
		a.counts = append(a.counts, termCount{})
	}
	if a.counts[spelling].tokens == 0 {
		a.learnRun(spelling, text, isNew)
	}
	run := &a.counts[spelling]
	for _, term := range a.runTerms[run.first:run.end] {
		a.raise(term)
	}
	return int(run.tokens)
}

//nolint:gosec // a known run is short, and a batch is a few megabytes and one doc
func (a *analyser) learnRun(spelling segment.Term, text string, isNew bool) {
	first := len(a.runTerms)
	keep := func(term segment.Term) { a.runTerms = append(a.runTerms, term) }
	tokens := a.indexTerms(text, func(term []byte, isToken bool) { a.withParts(string(term), isToken, keep) })
	if isNew && slices.Contains(a.runTerms[first:], spelling) {
		a.fresh++
	}
	run := &a.counts[spelling]
	run.tokens, run.first, run.end = uint8(tokens), uint32(first), uint32(len(a.runTerms))
}

// withParts visits a term and, if it is a token, the words that it runs together.
func (a *analyser) withParts(text string, isToken bool, visit func(segment.Term)) {
	term := a.add(text)
	visit(term)
	if !isToken || a.counts[term].simple {
		return
	}
	parts := compoundParts(text)
	a.counts[term].simple = parts == nil
	for _, part := range parts {
		visit(a.add(partMark + part))
	}
}

func (a *analyser) add(text string) segment.Term {
	term, isNew := a.batch.Add(text)
	if isNew {
		a.counts, a.fresh = append(a.counts, termCount{}), a.fresh+1
	}
	return term
}

func (a *analyser) raise(term segment.Term) {
	counted := &a.counts[term]
	if counted.count++; counted.count == 1 {
		a.inField = append(a.inField, term)
	}
}

// weigh adds the counts of a field of so many tokens to the doc's weights.
func (a *analyser) weigh(field chat.Field, length int) {
	shape := fieldShapes[field]
	each := shape.weight / (1 - lengthBias + lengthBias*float32(length)/shape.length)
	for _, term := range a.inField {
		counted := &a.counts[term]
		if counted.fields == 0 {
			a.inDoc = append(a.inDoc, term)
		}
		counted.weight, counted.fields, counted.count = counted.weight+each*float32(counted.count), counted.fields|1<<field, 0
	}
	a.inField = a.inField[:0]
}

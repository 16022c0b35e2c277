package index

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"cce/engine/chat"
)

// Pasted text has pieces that read as syntax: the -v of "pytest -v", or the file:vendor of a
// bundler's error. Such a piece is taken for text if a doc has it verbatim beside the same neighbour.
const (
	// maxDocsChecked is how many of the likeliest docs are read to find out.
	maxDocsChecked = 24
	// sentenceWords is the number of words from which a query may be a pasted message.
	sentenceWords = 3
)

// ambiguousPiece is a filter or an exclusion that may be pasted text.
type ambiguousPiece struct {
	Range
	// contexts holds the piece with the one before it, and with the one after.
	contexts []*word
	// seen is a context that some doc has.
	seen *word
}

// AsPasted returns q with those of its filters and exclusions that a doc has verbatim
// turned into text, or nil if there are none. If q as it stands has matches, the filters
// of a short query are beyond doubt.
func (x *Index) AsPasted(ctx context.Context, q *Query, corpus Corpus, hasMatches bool) (*Query, error) {
	if q.Regex != nil || !q.HasText() {
		return nil, nil
	}
	ambiguous := ambiguousIn(q.text, !hasMatches || q.typedWords >= sentenceWords)
	if len(ambiguous) == 0 {
		return nil, nil
	}
	s := newSearch(corpus, chat.AllFields)
	err := x.read(s, func() error { return s.findVerbatim(ctx, q.words, ambiguous) })
	ambiguous = slices.DeleteFunc(ambiguous, func(piece ambiguousPiece) bool { return piece.seen == nil })
	if err != nil || len(ambiguous) == 0 {
		return nil, err
	}
	return q.withText(ambiguous), nil
}

// ambiguousIn leaves out quoted values, which only a query has.
func ambiguousIn(text string, filtersToo bool) (ambiguous []ambiguousPiece) {
	places := filterOrPiece.FindAllStringIndex(text, -1)
	for i, at := range places {
		piece := text[at[0]:at[1]]
		_, isFilter := filterOf(piece)
		w := parseWord(piece)
		if w == nil || strings.Contains(piece, `"`) || (isFilter && !filtersToo) || (!isFilter && !w.not) || len(ambiguous) == maxWords {
			continue
		}
		found := ambiguousPiece{Range: Range{at[0], at[1]}}
		if i > 0 {
			found.contexts = append(found.contexts, verbatimWord(text[places[i-1][0]:at[1]]))
		}
		if i+1 < len(places) {
			found.contexts = append(found.contexts, verbatimWord(text[at[0]:places[i+1][1]]))
		}
		ambiguous = append(ambiguous, found)
	}
	return ambiguous
}

func verbatimWord(text string) *word {
	w := parseWord(`"` + text + `"`)
	w.verbatim = plainSpelling(text)
	return w
}

// findVerbatim sets what is seen of each piece, going by the docs that have most of the query.
func (s *search) findVerbatim(ctx context.Context, words []*word, ambiguous []ambiguousPiece) error {
	var candidates postings
	var scored []*word
	for _, piece := range ambiguous {
		for _, w := range piece.contexts {
			found, err := s.postings(ctx, w)
			if err != nil {
				return err
			}
			candidates, scored = either(candidates, found, former), append(scored, w)
		}
	}
	rows := candidates.rows()
	if len(rows) > maxDocsChecked {
		for _, w := range words {
			if _, err := s.postings(ctx, w); err != nil {
				return err
			}
		}
		scored = append(scored, slices.DeleteFunc(slices.Clone(words), (*word).required)...)
		matches := s.score(scored[:min(len(scored), maxWords)], rows, 0)
		slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.Score, a.Score) })
		rows = rows[:maxDocsChecked]
		for i := range rows {
			rows[i] = matches[i].Row
		}
	}
	return s.corpus.EachDoc(ctx, rows, func(doc chat.Doc) {
		text := plainSpelling(strings.Join(doc.Text[:], "\x00"))
		for i := range ambiguous {
			for _, w := range ambiguous[i].contexts {
				if ambiguous[i].seen == nil && holdsVerbatim(text, w.verbatim) {
					ambiguous[i].seen = w
				}
			}
		}
	})
}

// withText returns q with the pieces, which are in order, as text to be found verbatim.
func (q *Query) withText(pieces []ambiguousPiece) *Query {
	var rest strings.Builder
	var verbatim []*word
	var typed []string
	at := 0
	for _, piece := range pieces {
		rest.WriteString(q.text[at:piece.Start])
		at, verbatim, typed = piece.End, append(verbatim, piece.seen), append(typed, q.text[piece.Start:piece.End])
	}
	// The dash, which is no word, keeps what is left from reading as a /regular expression/.
	pasted := Parse(rest.String()+q.text[at:]+" -", q.now)
	pasted.words = append(verbatim, pasted.words...)
	pasted.words = pasted.words[:min(len(pasted.words), maxWords)]
	pasted.Notes = append(pasted.Notes, fmt.Sprintf("Searched as text, since a turn has it so: %s.", strings.Join(typed, " ")))
	return pasted
}

// plainSpelling drops the differences that copying a text makes.
func plainSpelling(text string) string {
	return strings.ToLower(chat.CollapseSpace(straightQuotes.Replace(text)))
}

// holdsVerbatim reports whether text has piece, and not as a part of longer words.
func holdsVerbatim(text, piece string) bool {
	inWord := func(r rune, _ int) bool { return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) }
	for from := 0; ; {
		at := strings.Index(text[from:], piece)
		if at < 0 {
			return false
		}
		start := from + at
		if !inWord(utf8.DecodeLastRuneInString(text[:start])) && !inWord(utf8.DecodeRuneInString(text[start+len(piece):])) {
			return true
		}
		from = start + 1
	}
}

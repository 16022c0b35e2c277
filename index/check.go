package index

import (
	"context"
	"slices"
	"strings"

	"cce/engine/chat"
)

// check reads the docs among rows, which are in order, that may hold a word, and
// settles whether they do. It reports whether there were any.
func (s *search) check(ctx context.Context, words []*word, rows []int64) (bool, error) {
	words = slices.DeleteFunc(slices.Clone(words), func(w *word) bool { return !w.needsCheck() })
	if len(words) == 0 {
		return false, nil
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(row int64) bool {
		return !slices.ContainsFunc(words, func(w *word) bool { return s.found[w].at(row).unchecked })
	})
	if len(rows) == 0 {
		return false, nil
	}
	var folded foldedText
	err := s.corpus.EachDoc(ctx, rows, func(doc chat.Doc) {
		for _, w := range words {
			if p := s.found[w].at(doc.Row); p.unchecked {
				s.found[w][s.found[w].place(doc.Row)] = settled(p, w, doc, &folded)
			}
		}
	})
	for _, w := range words {
		s.found[w] = slices.DeleteFunc(s.found[w], posting.absent)
	}
	return true, err
}

// gappedWeight is what a word counts for where it only stands across gaps.
const gappedWeight = 0.2

// settled returns an unchecked posting with the fields that do hold w.
func settled(p posting, w *word, doc chat.Doc, folded *foldedText) posting {
	var holding chat.Fields
	factor := float32(gappedWeight)
	for field := range chat.FieldCount {
		found := func(_ Range, gapped bool) bool {
			if holding |= 1 << field; !gapped {
				factor = 1
			}
			return gapped
		}
		switch {
		case !p.fields.Has(field):
		case w.verbatim == "":
			// Most docs that hold the word have it as it was typed, which spares folding the rest of them.
			folded.reset(aroundLiteral(doc.Text[field], strings.Trim(w.typed, `"`)))
			if folded.find(w, found); !holding.Has(field) {
				folded.reset(doc.Text[field])
				folded.find(w, found)
			}
		case holdsVerbatim(plainSpelling(doc.Text[field]), w.verbatim):
			found(Range{}, false)
		}
	}
	return posting{row: p.row, weight: p.weight * factor, fields: holding}
}

// aroundLiteral returns the first occurrence of literal in text, widened to the white space on either side.
func aroundLiteral(text, literal string) string {
	at := strings.Index(text, literal)
	if at < 0 {
		return ""
	}
	end := len(text)
	if space := strings.IndexAny(text[at+len(literal):], " \n"); space >= 0 {
		end = at + len(literal) + space
	}
	return text[strings.LastIndexAny(text[:at], " \n")+1 : end]
}

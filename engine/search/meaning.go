package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/meaning"
	"cce/engine/query"
	"cce/engine/result"
	"cce/index"
)

const (
	// wordsWeight is what the best match by words gains beside a likeness in meaning, which is up to 1.
	// It goes with the cube of the match's share of the words: most turns that have a few of them have them by chance.
	wordsWeight = 0.15
	// lead puts a match ahead of all that lack it.
	lead = 2
	// quotesTried is how many of the best matches are read to see whether the query was copied from them.
	quotesTried = 20
	// fewWords is the share of a query below which a hit that is close in meaning shows its passage.
	fewWords = 0.5
	// notablePending is how many turns may lack their vectors before a search says so.
	notablePending = 10
)

// addMeaning ranks the matches by their meaning as well as their words, and adds the turns that are close in meaning alone.
// Which turns those are does not depend on the filters, so the facets stay true. If the model fails, words are still searched.
func (s *searching) addMeaning(ctx context.Context) error {
	gist := s.typed.Gist()
	if gist == "" || s.query != s.typed {
		return nil
	}
	compared, err := s.service.Meaning.Compare(ctx, gist)
	if ctx.Err() != nil || !s.service.Catalog.Usable() {
		return err
	}
	if err != nil {
		s.found.Notes = append(s.found.Notes, meaning.Explain(err))
		return nil
	}
	if compared.Pending > notablePending {
		s.found.Notes = append(s.found.Notes,
			fmt.Sprintf("%s can be found only by their words until they are embedded.", result.Count(compared.Pending, "turn")))
	}
	if len(compared.Turns) == 0 {
		return nil
	}
	// Without the filters those matches would not be listed, so a facet has not counted them.
	if s.widened && slices.ContainsFunc(compared.Turns, s.admits) {
		s.matches = nil
	}
	quoted, err := s.quotedRows(ctx)
	s.weighWords(quoted)
	s.fuse(compared.Turns, len(strings.Fields(gist)) == 1)
	if s.query.Short() {
		putPartialLast(s.matches)
	}
	return err
}

// quotedRows returns those of the best matches that have all the words close together. A long turn may well have them all by chance.
func (s *searching) quotedRows(ctx context.Context) (quoted map[int64]bool, err error) {
	if s.query.Short() {
		return nil, nil
	}
	whole := slices.DeleteFunc(slices.Clone(s.matches), index.Match.Partial)
	var rows []int64
	byScore := func(a, b index.Match) int { return cmp.Compare(b.Score, a.Score) }
	for _, match := range sortedPage(whole, query.Page{Limit: quotesTried}, byScore) {
		rows = append(rows, match.Row)
	}
	quoted = map[int64]bool{}
	return quoted, s.EachDoc(ctx, rows, func(doc chat.Doc) { quoted[doc.Row] = s.query.Quotes(doc) })
}

// weighWords puts the matches' scores on the scale of a likeness. So that exact text loses nothing, the quoted
// ones lead, and no turn that lacks one of the query's names can pass a turn that has all the words.
func (s *searching) weighWords(quoted map[int64]bool) {
	var bestWhole, bestPartial float32
	for _, match := range s.matches {
		if match.Partial() {
			bestPartial = max(bestPartial, match.Score)
		} else {
			bestWhole = max(bestWhole, match.Score)
		}
	}
	names := s.query.Names()
	guardNames := names != 0 && bestWhole > 0 && !s.query.Short()
	for i := range s.matches {
		match, best := &s.matches[i], bestWhole
		if match.Partial() {
			best = bestPartial
		}
		if best > 0 {
			match.Score = match.Score / best * wordsWeight * match.Share * match.Share * match.Share
		}
		if quoted[match.Row] {
			match.Score += lead
		}
		if guardNames && match.Lacks&names == 0 {
			match.Score += lead
		}
	}
}

// fuse adds each turn's likeness to its score. The turns that have a query's only word keep their order.
func (s *searching) fuse(turns []meaning.Likeness, oneWord bool) {
	places := make(map[int64]int, len(s.matches))
	for i, match := range s.matches {
		places[match.Row] = i
	}
	s.passages = map[int64]int{}
	for _, turn := range turns {
		i, matched := places[turn.Row]
		if !matched {
			if !s.admits(turn) {
				continue
			}
			i, s.matches = len(s.matches), append(s.matches, index.Match{Row: turn.Row})
		}
		match := &s.matches[i]
		if match.Partial() || !oneWord {
			match.Score += max(turn.Score, 0)
		}
		if turn.Close && match.Share < fewWords {
			s.passages[turn.Row] = turn.Passage
		}
	}
	if len(s.matches) > len(places) && !slices.ContainsFunc(s.matches, isWhole) {
		s.found.Mode = string(index.AnyWord)
		s.found.Notes = append(slices.DeleteFunc(s.found.Notes, func(note string) bool { return note == someWordsNote }),
			"No turn has all the words, so these are the closest in words and meaning.")
	}
}

// admits reports whether a turn is a hit by its meaning.
func (s *searching) admits(turn meaning.Likeness) bool {
	return turn.Close && s.snapshot.At(turn.Row).Turn != nil && !s.excluded[turn.Row] && s.Accepts(turn.Row)
}

// byMeaning reports whether a match was not found by its words.
func byMeaning(match index.Match) bool { return match.Share == 0 }

// showPassage gives a hit its closest passage as the snippet, if that says more than its words do.
func (s *searching) showPassage(hit *result.Hit, doc chat.Doc) {
	place, shown := s.passages[doc.Row]
	if !shown {
		return
	}
	// The turn may have changed since it was embedded.
	if passages := meaning.OutlineOf(doc).Passages; len(passages) > 0 {
		passage := passages[min(place, len(passages)-1)]
		hit.Field = passage.Field.String()
		hit.Spans, _ = s.query.Snippet(passage.Text)
	}
}

package search_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/blevesearch/bleve/v2/analysis"
	"github.com/blevesearch/bleve/v2/analysis/lang/en"
	"github.com/blevesearch/bleve/v2/analysis/lang/ru"
	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/russian"

	"cce/engine/chat"
	. "cce/engine/enginetest"
)

func TestRelevanceOnCorpus(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	queries := w.ImportCorpus()
	stop := analysis.NewTokenMap()
	w.OK(stop.LoadBytes(slices.Concat(en.EnglishStopWords, ru.RussianStopWords)))
	for _, labelled := range queries {
		var shared []string
		for _, ref := range labelled.Turns {
			session, id, _ := strings.Cut(ref, "/")
			turns := w.Show(session).Turns
			turn := turns[slices.IndexFunc(turns, func(turn chat.Turn) bool { return turn.ID == id })]
			own := contentWords(turn.Prompt+"\n"+turn.Answer, stop)
			for word := range contentWords(labelled.Query, stop) {
				if own[word] {
					shared = append(shared, word)
				}
			}
		}
		if labelled.OtherWords != (len(shared) == 0) {
			t.Errorf("%q shares %q with its turns", labelled.Query, shared)
		}
	}
	if measured := w.MeasureSearch(queries); measured.OwnWords.FirstFive < measured.OwnWords.Queries*95/100 {
		t.Errorf("search has become worse:\n%s", measured)
	}
}

var (
	spacedWord  = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+|\d+|\p{Cyrillic}+`)
	japaneseRun = regexp.MustCompile(`\p{Han}+|[\p{Katakana}ー]+`)
)

// contentWords returns the stems of a text's words, but for stop words and single letters, and its pairs
// of neighbouring kanji or katakana. It shares no code with the index, so a change there does not move the labels.
func contentWords(text string, stop analysis.TokenMap) map[string]bool {
	words := map[string]bool{}
	for _, word := range spacedWord.FindAllString(text, -1) {
		if word = strings.ToLower(word); !stop[word] && len(word) > 1 {
			stemmed := snowballstem.NewEnv(word)
			english.Stem(stemmed)
			stemmed = snowballstem.NewEnv(stemmed.Current())
			russian.Stem(stemmed)
			words[stemmed.Current()] = true
		}
	}
	for _, run := range japaneseRun.FindAllString(text, -1) {
		for letters := []rune(run); len(letters) > 1; letters = letters[1:] {
			words[string(letters[:2])] = true
		}
	}
	return words
}

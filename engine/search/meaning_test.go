package search_test

import (
	"testing"
	"time"

	"cce/engine/demo"
	. "cce/engine/enginetest"
	"cce/engine/query"
	"cce/engine/result"
	"cce/engine/search"
)

func TestMeaningAddsHitsAndTakesNothingFromExactSearches(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Chat("word", "shop", time.Hour, Said("Where did the throbber go, and my cake?", "Nowhere."))
	w.Chat("like", "shop", 2*time.Hour, Said("It never ends.", "Hide the **spinner** on mobile."))
	w.Chat("also", "blog", 3*time.Hour, Said("Colour the spinner", "Done."), Said("Bake a cake", "Done."))
	find := func(text string) result.Search { return Must(w.Search.Find(t.Context(), text, search.Options{})) }
	sessions := func(text string) []string {
		return Each(find(text).Hits, func(hit result.Hit) string { return hit.SessionID })
	}
	w.Equal("with it off", sessions("throbber"), []string{"word"})
	w.MeaningOn()
	for text, want := range map[string][]string{
		"throbber": {"word", "like", "also"}, "throbber project:blog": {"also"}, "throbber -mobile": {"word", "also"},
		`"throbber"`: {"word"}, "throbber*": {"word"}, "/throbber/": {"word"}, "throbber in:prompt": {"word"},
		"automobile": nil, "qzxv wkjq": nil,
	} {
		w.Equal(text, sessions(text), want)
	}
	found := find("throbber")
	word, like := found.Hits[0], found.Hits[1]
	w.Equal("labels", []any{found.ByMeaning, word.ByMeaning, like.ByMeaning, like.Field, like.Snippet},
		[]any{2, false, true, "answer", "Hide the spinner on mobile."})
	for _, facets := range [][]result.Facet{found.Facets.Projects, found.Facets.Fields, found.Facets.Types, found.Facets.When} {
		for _, facet := range facets {
			w.Equal(facet.Query, len(find(facet.Query).Hits), facet.Count)
		}
	}
}

func TestAQuotedSentenceOrANameLeadsWhateverItsTurnIsAbout(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	run := func(output string) demo.Turn {
		return demo.Turn{Prompt: "Bake a cake", Steps: []demo.Step{{Run: "make", Output: output}, {Say: "Done."}}}
	}
	w.Chat("about", "shop", time.Hour, Said("A refund for the car", "The refund is made."))
	w.Chat("quote", "shop", time.Hour, run("the refund queue was stalled"))
	w.Chat("name", "shop", time.Hour, run("car "+longFiller+" hatchwayID "+longFiller+" polish"))
	w.MeaningOn()
	for text, want := range map[string]string{"refund queue was stalled": "quote", "polish car hatchwayID": "name"} {
		hits := Must(w.Search.Find(t.Context(), text, search.Options{})).Hits
		w.Equal(text, Each(hits, func(hit result.Hit) string { return hit.SessionID }), []string{want, "about"})
	}
}

const longFiller = "and so on and so forth, and so on and so forth, and so on and so forth, and so on and so forth, and so on and so forth"

func TestRelatedTurnsShareAnErrorOrASubject(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	const failure = "Error: the database refused the connection"
	failing := func(prompt string) demo.Turn {
		return demo.Turn{Prompt: prompt, Steps: []demo.Step{{Run: "make", Output: failure, Exit: 1}, {Say: "It does not start."}}}
	}
	w.Chat("now", "shop", time.Hour, failing("Make the spinner turn the other way"),
		Said("Stop the spinner too", "It is stopped for good."), Said("cake", "Yes."))
	w.Chat("march", "shop", 48*time.Hour, failing("Wash the car"), Said("cake", "Yes."))
	w.Chat("other", "shop", 72*time.Hour, Said("Pay the refund", "Paid."))
	original := w.Turn("throbber that keeps on turning and turning")
	w.Write(w.LogPath("first"), Opening("first", original))
	w.Write(w.LogPath("fork"), Opening("fork", original, w.Turn("more")))
	w.Sync()
	related := func(session, turn string) []string {
		found := Must(w.Search.Related(t.Context(), query.Ref{Session: session, Turn: turn}))
		return Each(found.Turns, func(turn result.RelatedTurn) string { return turn.SessionID + " " + turn.Error })
	}
	w.Equal("with it off", related("now", "1"), []string(nil))
	w.MeaningOn()
	w.Equal("of the failure", related("now", "1"), []string{"march " + failure, "first "})
	w.Equal("of a copy", related("fork", "1"), []string{"now "})
	w.Equal("of a turn too short to have a subject", related("now", "3"), []string(nil))
}

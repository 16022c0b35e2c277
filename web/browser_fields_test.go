package web_test

import (
	"net/http"
	"testing"

	"cce/engine/model/modeltest"
)

func TestBrowserAsksFromTheSearchBoxAtOnePress(t *testing.T) {
	t.Parallel()
	server := modeltest.Start(t, modeltest.Step{Text: "It is polled."}, modeltest.Step{Status: http.StatusBadRequest})
	b := newSiteWith(t, server.Env(), refundChat()).open("/sessions")
	b.click(".search .ask", "")
	b.sees("h1", "Ask")
	for _, asked := range [][2]string{{"Why so slow?", "It is polled."}, {"And now?", "400 Bad Request"}} {
		b.visit("/sessions")
		b.click("#query", "")
		b.write(asked[0])
		b.click(".search .ask", "")
		b.sees(".answer", asked[1])
	}
	b.sees("#earlier .bad", "failed")
}

func TestBrowserShowsWhatAnExclusionMatchesBeforeItIsSaved(t *testing.T) {
	t.Parallel()
	b := newSite(t, refundChat()).open("/settings")
	b.click("textarea[name=exclude]", "")
	b.write("billing\n\n tpyo")
	b.sees("#matches", "billing matches 1 workspace")
	b.sees("#matches", "tpyo matches no workspace")
	b.click("button", "Save settings")
	b.sees("#toasts", "Saved the settings.")
}

func TestBrowserLeavesTheProjectFilterReadableOnAPhone(t *testing.T) {
	t.Parallel()
	b := newSite(t, refundChat()).open("/")
	b.resize(390)
	for _, tab := range []string{"cards", "learnings", "suggestions", "projects"} {
		b.visit("/knowledge/" + tab)
		b.until(`document.querySelector(".tabs select").clientWidth > 140`)
	}
}

func TestBrowserKeepsTheSessionsMenuAndTheSaveBarInPlaceOnAPhone(t *testing.T) {
	t.Parallel()
	b := newSite(t, refundChat()).open("/sessions/last")
	b.resize(390)
	const box = `((selector) => document.querySelector(selector).getBoundingClientRect())`
	b.until(box + `("#session-head .buttons > .pop:last-child").top < ` + box + `("#session-head h1").bottom`)
	b.visit("/settings")
	b.click("textarea[name=exclude]", "")
	b.write("billing")
	b.until(box + `("#settings form[data-draft] > .primary").width === ` + box + `("#settings form").width`)
}

func TestTheListOfCardsCountsTheTagsThatItLeavesOut(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.api("/cards", `{"title":"Retry rules","tags":["a","b","c","d","e","f"]}`)
	s.get("/knowledge/cards").is(t, http.StatusOK, `title="e · f">+2<`)
}

package web_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"cce/engine/demo"
	"cce/engine/enginetest"
)

func TestBrowserTurnsOnSearchByMeaning(t *testing.T) {
	t.Parallel()
	published, serve := enginetest.Publish(enginetest.TinyModel(t))
	var up atomic.Bool
	proceed := make(chan struct{})
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !up.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		select {
		case <-proceed:
			serve(w, r)
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(hub.Close)
	chat := func(id, prompt string) demo.Chat {
		turn := enginetest.Said(prompt, "It is done, as you asked.")
		return demo.Chat{ID: id, Title: id, Project: "shop", Ago: time.Hour, Turns: []demo.Turn{turn}}
	}
	s := newSiteWith(t, map[string]string{"HF_ENDPOINT": hub.URL},
		chat("one", "Hide the spinner at the end"), chat("two", "Make the spinner blue"))
	s.engine.Meaning.Models.Published = published
	b := s.open("/search?q=throbber")
	b.sees(".meaning", "MB from Hugging Face")
	b.click(".meaning button", "Turn on search by meaning")
	b.sees(".meaning.bad", "502 Bad Gateway")
	up.Store(true)
	b.click(".meaning button", "Try again")
	b.sees(".meaning", "Fetching the model")
	// The tiny model is under the size from which every page has a banner.
	b.until(`(document.querySelector("#progress").hidden = false, !document.querySelector("#progress").checkVisibility())`)
	close(proceed)
	b.sees(".hit", "Found by meaning")
	b.click(".hit", "Hide the spinner")
	b.sees(".related a", "Make the spinner blue")
}

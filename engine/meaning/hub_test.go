package meaning_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	. "cce/engine/enginetest"
	"cce/engine/reply"
	"cce/engine/result"
)

// withHub returns a world whose hub serves the tiny model through front.
func withHub(t *testing.T, front func(http.ResponseWriter, *http.Request, http.HandlerFunc)) *World {
	published, serve := Publish(TinyModel(t))
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { front(w, r, serve) }))
	t.Cleanup(hub.Close)
	w := New(t, map[string]string{"HF_ENDPOINT": hub.URL + "/mirror/"})
	w.Meaning.Models.Published = published
	w.Save("s", "spinner stays")
	w.Sync()
	return w
}

func TestTheModelIsFetchedOnceAndOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	var served atomic.Int32
	w := withHub(t, func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if !strings.HasPrefix(r.URL.Path, "/mirror/some/tiny/resolve/main/") {
			http.NotFound(w, r)
			return
		}
		served.Add(1)
		serve(w, r)
	})
	w.WantHits("throbber")
	before := Must(w.Meaning.Status(t.Context()))
	w.Equal("before", []any{before.State, before.Fetched, before.Bytes > 0, served.Load()},
		[]any{result.MeaningOff, int64(0), true, int32(0)})
	for range 2 {
		status := Must(w.Meaning.On(t.Context(), ""))
		w.Equal("on", []any{status.State, status.Embedded, status.Fetched, served.Load()},
			[]any{result.MeaningReady, 1, status.Bytes, int32(3)})
		w.WantHits("throbber", "r-spinner")
		Must(w.Meaning.Off(t.Context()))
		w.WantHits("throbber")
		w.Equal("files of vectors", len(Must(filepath.Glob(vectorsOf(w)+"*"))), 0)
	}

	// A model that is damaged later is named, costs word search nothing, and is fetched again.
	weights := filepath.Join(Must(w.Meaning.On(t.Context(), "")).Folder, "model.safetensors")
	w.Flip(weights, 5000)
	w.WantHits("spinner", "r-spinner")
	w.Holds("the notes", strings.Join(find(w, "spinner").Notes, " "), "missing or damaged", "cce meaning on")
	w.Equal("state", Must(w.Meaning.Status(t.Context())).State, result.MeaningFailed)
	Must(w.Meaning.On(t.Context(), ""))
	w.Equal("requests", served.Load(), int32(4))
	w.WantHits("throbber", "r-spinner")
}

func TestAFailedDownloadSaysWhyAndLeavesWordSearch(t *testing.T) {
	t.Parallel()
	for want, answer := range map[string]http.HandlerFunc{
		"503 Service Unavailable": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		"404 Not Found":           http.NotFound,
		"the pinned checksum":     func(w http.ResponseWriter, _ *http.Request) { Must(w.Write([]byte("<h1>Log in</h1>"))) },
		"broke off after 3 of": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "1000")
			Must(w.Write([]byte("abc")))
		},
	} {
		w := withHub(t, func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			if strings.HasSuffix(r.URL.Path, ".safetensors") {
				serve = answer
			}
			serve(w, r)
		})
		w.Refused(reply.MeaningFailed, ErrOf(w.Meaning.On(t.Context(), "")),
			"model.safetensors from 127.0.0.1", want, "Search by words goes on")
		status := Must(w.Meaning.Status(t.Context()))
		w.Equal("state and files", []any{status.State, len(Must(os.ReadDir(status.Folder)))}, []any{result.MeaningOff, 1})
		w.WantHits("spinner", "r-spinner")
	}
}

func TestAWrongFolderOrMirrorIsRefused(t *testing.T) {
	t.Parallel()
	w := New(t, map[string]string{"HF_ENDPOINT": "mirror"})
	w.Refused(reply.MeaningFailed, ErrOf(w.Meaning.On(t.Context(), "")), "HF_ENDPOINT must be")
	w.Refused(reply.BadRequest, ErrOf(w.Meaning.On(t.Context(), "~/none")), w.Path("none"), "model.safetensors")
	w.Equal("on", w.Meaning.IsOn(), false)
}

package store_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cespare/xxhash/v2"

	"cce/engine"
	. "cce/engine/enginetest"
	"cce/engine/reply"
)

func picture(word string) string { return strings.Repeat(word+" ", 2000) }

func withPicture(w *World, word string) Obj {
	value := Obj{"$base64": base64.StdEncoding.EncodeToString([]byte(picture(word)))}
	return With(w.Turn(fmt.Sprint("picture ", len(word))), "variableData", Obj{"variables": []Obj{{"kind": "image", "name": "shot.png", "value": value}}})
}

func imageOf(w *World, word string) ([]byte, error) {
	return w.Sessions.Image(w.T.Context(), "s", fmt.Sprintf("%016x", xxhash.Sum64String(picture(word))))
}

func wantImages(w *World, words ...string) {
	w.T.Helper()
	for _, word := range words {
		w.Equal("the image "+word+" is right", string(Must(imageOf(w, word))) == picture(word), true)
	}
}

func TestEachByteOfASessionIsParsedOnceForItsImages(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	path := w.LogPath("s")
	w.Write(path, Opening("s", withPicture(w, "fig"), withPicture(w, "apple")))
	w.Extend(path, Push(withPicture(w, "banana")))
	w.Sync()
	wantImages(w, "apple", "banana", "fig", "apple")
	w.Refused(reply.NotFound, ErrOf(imageOf(w, "none")))
	w.Equal("bytes parsed", w.Sessions.Images.Parsed(), int64(len(w.Read(path))))

	w.Extend(path, Push(withPicture(w, "cherries")))
	w.Sync()
	wantImages(w, "cherries", "fig")
	w.Equal("bytes parsed after it grew", w.Sessions.Images.Parsed(), int64(len(w.Read(path))))
}

func TestImagesAreServedWithoutTheirCache(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Write(w.LogPath("s"), Opening("s", withPicture(w, "fig"), withPicture(w, "apple")))
	w.Sync()
	wantImages(w, "fig")
	scratch := w.InJournal("cache", "tmp")
	w.OK(os.RemoveAll(scratch))
	wantImages(w, "apple")
	w.OK(os.RemoveAll(scratch))
	w.Write(scratch, "no folder can be made here")
	wantImages(w, "fig", "apple")
}

func TestAnotherProcessThatForgetsRemovesTheImages(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Write(w.LogPath("s"), Opening("s", withPicture(w, "regretword")))
	w.Sync()
	wantImages(w, "regretword")
	packs := Must(filepath.Glob(w.InJournal("cache", "tmp", "*")))
	w.Holds("the pack", w.Read(packs[0]), "regretword")
	other := Must(engine.Open(t.Context(), w.Config()))
	Must(other.Forget.Session(t.Context(), "s", true))
	w.Refused(reply.NotFound, ErrOf(imageOf(w, "regretword")))
	w.OK(other.Close())
	w.Holds("the home", w.Stored(""), "!regretword")
}

package store_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "cce/engine/enginetest"
	"cce/engine/query"
)

func TestBlankedLogKeepsItsTurns(t *testing.T) {
	t.Parallel()
	for name, blank := range map[string]string{"no requests": Opening("s"), "no bytes": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := New(t, nil)
			path := w.Save("s", "apple", "banana")
			w.Sync()
			w.Write(path, blank)
			Must(w.Syncer.Sync(w.T.Context()))
			w.Always(func() {
				w.WantTurns("s", "apple", "banana")
				w.Equal("archive only", w.Show("s").ArchiveOnly, true)
				w.Equal("shrank", w.Show("s").Sources[0].Shrank, true)
			})
		})
	}
}

func TestDeletedSourceStaysInTheArchive(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	path := w.Save("s", "apple")
	w.Save("other", "banana")
	w.Sync()
	Must(w.Marks.Bookmark(w.T.Context(), query.Ref{Session: "s"}, nil, false))
	for _, gone := range []string{path, filepath.Join(w.User, ".config")} {
		w.OK(os.RemoveAll(gone))
		w.Sync()
		w.Always(func() {
			w.WantSessions("s", "other")
			w.WantHits("apple is:bookmarked", "r-apple")
			w.Equal("archive only", w.Show("s").ArchiveOnly, true)
			w.Equal("the other is archive only", w.Show("other").ArchiveOnly, gone != path)
		})
	}
}

func TestEditAndResendThenCompaction(t *testing.T) {
	t.Parallel()
	for _, seen := range []bool{true, false} {
		t.Run(fmt.Sprint("seen ", seen), func(t *testing.T) {
			t.Parallel()
			w := New(t, nil)
			turns, path := w.Turns("apple", "banana", "cherry"), w.LogPath("s")
			w.Write(path, Opening("s"), Push(turns[:2]...))
			if seen {
				w.Sync()
				Must(w.Marks.Tag(w.T.Context(), query.Ref{Session: "s", Turn: "2"}, "keep", false))
			}
			w.Extend(path, Resend(1, turns[2]))
			w.Sync()
			w.Write(path, Opening("s", turns[0], turns[2]))
			w.Sync()
			w.Always(func() {
				w.WantTurns("s", "apple", "cherry")
				w.WantSuperseded("banana")
				w.WantHits("banana is:superseded", "r-banana")
				if seen {
					w.WantHits("tag:keep", "r-banana")
				}
			})
		})
	}
}

func TestCopiesOfOneSessionAreOne(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	turns := w.Turns("apple", "banana", "cherry")
	w.Write(w.LogPath("s"), Opening("s", turns[0], turns[1]))
	w.Write(w.Storage("moved", "chatSessions", "s.json"), Line(Snapshot("s", turns[0])))
	w.Write(w.Storage("moved", "chatSessions", "s.jsonl"), Opening("s", turns[0], turns[2]))
	w.Sync()
	w.Always(func() {
		w.WantSessions("s")
		w.WantTurns("s", "apple", "cherry")
		w.WantSuperseded("banana")
		w.Equal("workspaces", len(w.Show("s").Workspaces), 2)
	})
}

func TestTornLineWaitsUntilItIsComplete(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	path, next := w.Save("s", "apple"), Push(w.Turn("banana"))
	for _, piece := range []string{next[:3], next[3:40]} {
		w.Extend(path, piece)
		w.Sync()
		w.Always(func() { w.WantTurns("s", "apple"); w.Equal("warnings", len(w.Show("s").Warnings), 0) })
	}
	w.Extend(path, next[40:])
	w.Sync()
	w.Always(func() { w.WantTurns("s", "apple", "banana") })
}

func TestDamagedLogGivesWhatIsReadable(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Write(w.LogPath("middle"), Opening("middle", w.Turn("apple")), "{\"kind\":2,\x00\n", Push(w.Turn("banana")))
	w.Write(w.LogPath("headless"), Push(w.Turn("cherry")))
	w.Sync()
	w.Always(func() {
		w.WantTurns("middle", "apple", "banana")
		w.WantTurns("headless", "cherry")
		w.Holds("warnings", fmt.Sprint(w.Show("middle").Warnings), "line 2")
		w.Holds("warnings", fmt.Sprint(w.Show("headless").Warnings), "line 1")
	})
}

func TestRewriteIsDetected(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	for _, version := range [][]string{{"first", "apple"}, {"first", "melon"}, {"first", "lemon", "grape"}} {
		w.Save("s", version...)
		w.Sync()
		w.Always(func() { w.WantTurns("s", version...) })
	}
	w.WantSuperseded("apple", "melon")
}

func TestScreenshotAndHugeLine(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	var pixels []string
	for i, b := range []byte("\x89PNG\r\n\x1a\n-pixels") {
		pixels = append(pixels, fmt.Sprintf(`"%d":%d`, i, b))
	}
	image := Obj{"kind": "image", "name": "shot", "mimeType": "image/png", "value": json.RawMessage("{" + strings.Join(pixels, ",") + "}")}
	w.Write(w.LogPath("s"), Opening("s", With(w.Turn("apple"), "variableData", Obj{"variables": []Obj{image}})),
		Push(With(w.Turn("banana"), "padding", strings.Repeat("x", 20<<20))))
	w.Sync()
	w.Always(func() {
		w.WantTurns("s", "apple", "banana")
		if attached := w.Show("s").Turns[0].Attachments; len(attached) != 1 || attached[0].Image == "" {
			t.Errorf("attachments = %+v, want one image", attached)
		}
	})
}

func TestIDsAreNeverPaths(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	ids := []string{"../../x", "CON", "a:b", "..", "Case", "case", strings.Repeat("long", 100)}
	w.Storage("shop")
	Must(w.Windows.Start(w.T.Context(), "", "all"))
	for i, id := range ids {
		w.Write(w.LogPath(fmt.Sprint("file", i)), Opening(id, w.Turn(fmt.Sprint("word", i))))
	}
	w.Equal("errors", len(Must(w.Windows.Close(w.T.Context(), "")).Errors), 0)
	w.Always(func() { w.WantSessions(ids...) })
	folders := Each(Must(os.ReadDir(w.InJournal("archive"))), func(entry os.DirEntry) string { return strings.ToLower(entry.Name()) })
	w.Equal("folders, ignoring case", len(slices.Compact(slices.Sorted(slices.Values(folders)))), len(ids))
	w.SameSet("the home", Each(Must(os.ReadDir(w.HomeDir)), os.DirEntry.Name), []string{"journals", "logs"})
}

func TestSpellingsOfAFileReadAlike(t *testing.T) {
	t.Parallel()
	indented := func(state Obj) string { return string(Must(json.MarshalIndent(state, "", "  "))) }
	log := func(state Obj) string { return Line(Obj{"kind": 0, "v": state}) + Set("Fruit", "customTitle") }
	for name, spell := range map[string]func(Obj) string{
		"bom.jsonl":       func(state Obj) string { return "\uFEFF" + log(state) },
		"utf16.jsonl":     func(state Obj) string { return UTF16LE(log(state)) },
		"utf16.json":      func(state Obj) string { return UTF16LE(indented(state)) },
		"crlf.jsonl":      func(state Obj) string { return strings.ReplaceAll(log(state), "\n", "\r\n") },
		"blank.jsonl":     func(state Obj) string { return "\n" + strings.ReplaceAll(log(state), "\n", "\n\n") },
		"indented.json":   indented,
		"upper.JSONL":     log,
		"surrogate.jsonl": func(state Obj) string { return strings.Replace(log(state), "About", `About \ud83d`, 1) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := New(t, nil)
			w.Write(w.Storage("shop", "chatSessions", name), spell(Snapshot("s", w.Turns("apple é😀", "banana")...)))
			w.Sync()
			w.Always(func() { w.WantTurns("s", "apple é😀", "banana"); w.Equal("warnings", len(w.Show("s").Warnings), 0) })
		})
	}
}

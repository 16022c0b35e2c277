package engine_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cce/engine/query"
)

func TestBlankedLogKeepsItsTurns(t *testing.T) {
	t.Parallel()
	for name, blank := range map[string]string{"no requests": opening("s"), "no bytes": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			path := w.save("s", "apple", "banana")
			w.sync()
			w.write(path, blank)
			must(w.Syncer.Sync(w.t.Context()))
			w.always(func() {
				w.wantTurns("s", "apple", "banana")
				w.equal("archive only", w.show("s").ArchiveOnly, true)
				w.equal("shrank", w.show("s").Sources[0].Shrank, true)
			})
		})
	}
}

func TestDeletedSourceStaysInTheArchive(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	path := w.save("s", "apple")
	w.save("other", "banana")
	w.sync()
	must(w.Marks.Bookmark(w.t.Context(), query.Ref{Session: "s"}, nil, false))
	for _, gone := range []string{path, filepath.Join(w.user, ".config")} {
		w.ok(os.RemoveAll(gone))
		w.sync()
		w.always(func() {
			w.wantSessions("s", "other")
			w.wantHits("apple is:bookmarked", "r-apple")
			w.equal("archive only", w.show("s").ArchiveOnly, true)
			w.equal("the other is archive only", w.show("other").ArchiveOnly, gone != path)
		})
	}
}

func TestEditAndResendThenCompaction(t *testing.T) {
	t.Parallel()
	for _, seen := range []bool{true, false} {
		t.Run(fmt.Sprint("seen ", seen), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			turns, path := w.turns("apple", "banana", "cherry"), w.log("s")
			w.write(path, opening("s"), push(turns[:2]...))
			if seen {
				w.sync()
				must(w.Marks.Tag(w.t.Context(), query.Ref{Session: "s", Turn: "2"}, "keep", false))
			}
			w.extend(path, resend(1, turns[2]))
			w.sync()
			w.write(path, opening("s", turns[0], turns[2]))
			w.sync()
			w.always(func() {
				w.wantTurns("s", "apple", "cherry")
				w.wantSuperseded("banana")
				w.wantHits("banana is:superseded", "r-banana")
				if seen {
					w.wantHits("tag:keep", "r-banana")
				}
			})
		})
	}
}

func TestCopiesOfOneSessionAreOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	turns := w.turns("apple", "banana", "cherry")
	w.write(w.log("s"), opening("s", turns[0], turns[1]))
	w.write(w.storage("moved", "chatSessions", "s.json"), line(snapshot("s", turns[0])))
	w.write(w.storage("moved", "chatSessions", "s.jsonl"), opening("s", turns[0], turns[2]))
	w.sync()
	w.always(func() {
		w.wantSessions("s")
		w.wantTurns("s", "apple", "cherry")
		w.wantSuperseded("banana")
		w.equal("workspaces", len(w.show("s").Workspaces), 2)
	})
}

func TestTornLineWaitsUntilItIsComplete(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	path, next := w.save("s", "apple"), push(w.turn("banana"))
	for _, piece := range []string{next[:3], next[3:40]} {
		w.extend(path, piece)
		w.sync()
		w.always(func() { w.wantTurns("s", "apple"); w.equal("warnings", len(w.show("s").Warnings), 0) })
	}
	w.extend(path, next[40:])
	w.sync()
	w.always(func() { w.wantTurns("s", "apple", "banana") })
}

func TestDamagedLogGivesWhatIsReadable(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.log("middle"), opening("middle", w.turn("apple")), "{\"kind\":2,\x00\n", push(w.turn("banana")))
	w.write(w.log("headless"), push(w.turn("cherry")))
	w.sync()
	w.always(func() {
		w.wantTurns("middle", "apple", "banana")
		w.wantTurns("headless", "cherry")
		w.contains("warnings", fmt.Sprint(w.show("middle").Warnings), "line 2")
		w.contains("warnings", fmt.Sprint(w.show("headless").Warnings), "line 1")
	})
}

func TestRewriteIsDetected(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, version := range [][]string{{"first", "apple"}, {"first", "melon"}, {"first", "lemon", "grape"}} {
		w.save("s", version...)
		w.sync()
		w.always(func() { w.wantTurns("s", version...) })
	}
	w.wantSuperseded("apple", "melon")
}

func TestScreenshotAndHugeLine(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var pixels []string
	for i, b := range []byte("\x89PNG\r\n\x1a\n-pixels") {
		pixels = append(pixels, fmt.Sprintf(`"%d":%d`, i, b))
	}
	image := obj{"kind": "image", "name": "shot", "mimeType": "image/png", "value": json.RawMessage("{" + strings.Join(pixels, ",") + "}")}
	w.write(w.log("s"), opening("s", with(w.turn("apple"), "variableData", obj{"variables": []obj{image}})),
		push(with(w.turn("banana"), "padding", strings.Repeat("x", 20<<20))))
	w.sync()
	w.always(func() {
		w.wantTurns("s", "apple", "banana")
		if attached := w.show("s").Turns[0].Attachments; len(attached) != 1 || attached[0].Image == "" {
			t.Errorf("attachments = %+v, want one image", attached)
		}
	})
}

func TestIDsAreNeverPaths(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ids := []string{"../../x", "CON", "a:b", "..", "Case", "case", strings.Repeat("long", 100)}
	w.storage("shop")
	must(w.Windows.Start(w.t.Context(), "", "all"))
	for i, id := range ids {
		w.write(w.log(fmt.Sprint("file", i)), opening(id, w.turn(fmt.Sprint("word", i))))
	}
	w.equal("errors", len(must(w.Windows.Close(w.t.Context(), "")).Errors), 0)
	w.always(func() { w.wantSessions(ids...) })
	folders := each(must(os.ReadDir(w.journal("archive"))), func(entry os.DirEntry) string { return strings.ToLower(entry.Name()) })
	w.equal("folders, ignoring case", len(slices.Compact(slices.Sorted(slices.Values(folders)))), len(ids))
	w.sameSet("the home", each(must(os.ReadDir(w.home)), os.DirEntry.Name), []string{"journals", "logs"})
}

func TestSpellingsOfAFileReadAlike(t *testing.T) {
	t.Parallel()
	indented := func(state obj) string { return string(must(json.MarshalIndent(state, "", "  "))) }
	log := func(state obj) string { return line(obj{"kind": 0, "v": state}) + set("Fruit", "customTitle") }
	for name, spell := range map[string]func(obj) string{
		"bom.jsonl":       func(state obj) string { return "\uFEFF" + log(state) },
		"utf16.jsonl":     func(state obj) string { return utf16LE(log(state)) },
		"utf16.json":      func(state obj) string { return utf16LE(indented(state)) },
		"crlf.jsonl":      func(state obj) string { return strings.ReplaceAll(log(state), "\n", "\r\n") },
		"blank.jsonl":     func(state obj) string { return "\n" + strings.ReplaceAll(log(state), "\n", "\n\n") },
		"indented.json":   indented,
		"upper.JSONL":     log,
		"surrogate.jsonl": func(state obj) string { return strings.Replace(log(state), "About", `About \ud83d`, 1) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.write(w.storage("shop", "chatSessions", name), spell(snapshot("s", w.turns("apple é😀", "banana")...)))
			w.sync()
			w.always(func() { w.wantTurns("s", "apple é😀", "banana"); w.equal("warnings", len(w.show("s").Warnings), 0) })
		})
	}
}

package engine_test

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cce/engine/chat"
	"cce/engine/config"
	"cce/engine/journal"
	"cce/engine/query"
	"cce/engine/repair"
	"cce/engine/result"
)

// restartAsFormat1 makes the journal one that release 1.0.0 could have left, and opens it.
func (w *world) restartAsFormat1() {
	w.t.Helper()
	w.shut()
	w.write(w.journal("journal.json"), strings.Replace(read(w.journal("journal.json")), `"format_version": 2`, `"format_version": 1`, 1))
	w.ok(os.Remove(w.journal("checksums.txt")))
	for _, cached := range must(filepath.Glob(w.journal("cache", "*"))) {
		if filepath.Base(cached) != "derived-3.1" {
			w.ok(os.RemoveAll(cached))
		}
	}
	w.open()
}

// storeAsIs archives a file with nothing removed, as release 1.0.0 did with all but closed tags in one text.
func (w *world) storeAsIs(id, path, content string) {
	w.t.Helper()
	staged := must(w.Journal.Stage())
	must(staged.Write([]byte(content)))
	w.ok(staged.Close())
	size := int64(len(content))
	w.ok(w.Journal.Frames.Commit([]*journal.Entry{{Staged: staged, Record: journal.Record{
		Event: journal.FrameEvent, At: w.Home.Now(), Session: id, Origin: journal.Origin{Path: path},
		Frame: journal.Frame{To: size, Size: size, Lines: strings.Count(content, "\n"), Hash: "0123456789abcdef", Appends: strings.HasSuffix(path, ".jsonl")},
	}}}))
}

func (w *world) splitTurn() obj {
	return with(w.turn("apple"), "message", obj{"text": "apple [REDACTED] pie", "parts": []obj{
		{"kind": "text", "text": "apple <private>hushhush "}, {"kind": "dynamic", "text": "#file:a.md"}, {"kind": "text", "text": " hushhush</private> pie"},
	}})
}

func TestAnUpgradeRemovesStrayCopiesAndOffersToRemoveMore(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t), t.Context()
	encoded := base64.StdEncoding.EncodeToString([]byte("date <private>hushhush</private> and more"))
	w.storeAsIs("log", w.log("log"), opening("log", w.splitTurn()))
	w.storeAsIs("doc", w.storage("shop", "chatSessions", "doc.json"), string(must(json.MarshalIndent(snapshot("doc", w.splitTurn()), "", "  "))))
	w.storeAsIs("coded", w.log("coded"), opening("coded", with(w.turn("date"), "result", obj{"metadata": obj{"renderedUserMessage": encoded}})))
	w.storeAsIs("open", w.log("open"), opening("open", w.turn("banana <private>openword")))
	w.write(w.storage("diary", "chatSessions", "diary.jsonl"), opening("diary", w.turn("diaryword")))
	w.sync()
	w.ok(w.Home.SaveSettings(config.Change{Exclude: []string{"diary"}}))
	w.restartAsFormat1()

	w.wantNowhere("hushhush")
	w.wantNowhere(encoded)
	w.wantTurns("doc", "apple [REDACTED] pie")
	w.wantHits("openword", "r-banana")
	w.contains("the offer", line(must(w.Syncer.Sync(ctx)).Warnings), "2 sessions", "cce scrub")
	w.contains("the status", must(w.Status.Get(ctx)).Offer, "cce scrub")
	listed := must(w.Scrubber.Run(ctx, nil, false)).Sessions
	w.sameSet("what is offered", each(listed, func(s result.Scrubbable) string { return fmt.Sprint(s.ID, " ", s.Private, s.Excluded) }), []string{"open true false", "diary false true"})
	w.contains("what would go", line(listed), "turn 1: the last 17 characters", "diary")
	w.equal("warnings once it has been seen", len(must(w.Syncer.Sync(ctx)).Warnings), 0)
	w.wantHits("diaryword", "r-diaryword")

	must(w.Scrubber.Run(ctx, []string{"open"}, true))
	w.wantNowhere("openword")
	w.wantHits("diaryword", "r-diaryword")
	must(w.Scrubber.Run(ctx, nil, true))
	w.wantNowhere("diaryword")
	w.always(func() {
		w.wantSessions("log", "doc", "coded", "open")
		w.wantTurns("open", "banana [REDACTED]")
	})
}

func TestScrubFindsRepeatsAndNotesAndSparesASessionThatMoved(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t), t.Context()
	turn := answered(w.turn("apple [REDACTED]"), "I used hushhush.")
	w.storeAsIs("s", w.log("s"), opening("s", turn))
	w.ok(w.Journal.Marks.Add("desk", chat.Mark{ID: "m", At: 1, Kind: chat.BookmarkMark, Session: "s", Note: "see <private>noteword"}))
	w.write(w.log("s"), opening("s", with(turn, "message", obj{"text": "apple " + secret})))
	w.ok(w.Home.SaveSettings(config.Change{Exclude: []string{"diary"}}))
	w.saveCLI("moved", w.project("shop"))
	w.restartAsFormat1()
	must(w.Importer.Import(ctx, []string{filepath.Join(w.user, ".copilot")}, false))
	w.ok(w.Journal.AddExcluded(journal.SessionFolders{"moved": {w.project("diary")}}))

	w.equal("sessions", len(must(w.Scrubber.Run(ctx, nil, true)).Sessions), 1)
	w.wantNowhere("hushhush")
	w.wantNowhere("noteword")
	w.always(func() { w.wantSessions("s", "moved") })
}

func TestAnUpgradeFindsTheTurnsThatCutRecordsHid(t *testing.T) {
	t.Parallel()
	for _, lines := range []int{0, 1} {
		w := newWorld(t)
		w.twoFrames()
		w.ok(os.Remove(w.log("s")))
		seen := w.journal("archive", "s", "seen.jsonl")
		w.write(seen, strings.SplitAfter(read(seen), "\n")[:lines]...)
		w.restartAsFormat1()
		w.always(func() { w.wantTurns("s", "apple", "banana") })
	}
}

func TestAnUpgradeRescuesWhatOnlyTheEarlierCatalogHas(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	window := w.startWindow("")
	file, _ := w.sixFrames()
	w.save("gone", "grape")
	w.closeWindow()
	must(w.Marks.Tag(t.Context(), query.Ref{Session: "s"}, "ripe", false))
	manifest := w.windowFile(window, "manifest.json")
	w.shut()
	w.flip(file, 40)
	w.write(w.journal("marks", "desk.jsonl"))
	w.ok(errors.Join(os.Remove(w.log("gone")), os.RemoveAll(w.journal("archive", "gone")), os.Remove(manifest)))
	w.ok(os.Rename(must(filepath.Glob(w.journal("cache", "derived-*")))[0], w.journal("cache", "derived-3.1")))
	w.restartAsFormat1()

	w.wantTurns("s", sixPrompts...)
	w.equal("tags", w.show("s").Tags, []string{"ripe"})
	w.contains("damage", line(must(w.Repair.Verify(t.Context())).Damage), "manifest.json", "0001.jsonl.zst", "seen.jsonl")
	w.repair(repair.Options{})
	w.wantTurns("gone", "grape")
}

func TestAnUpgradeFinishesAForgetThatWasKilled(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.save("s", "regretword")
	w.sync()
	file := w.generations("s")[0]
	stored := read(file)
	must(w.Forget.Session(t.Context(), "s", true))
	w.write(file, stored)
	w.restartAsFormat1()
	w.wantNowhere("regretword")
}

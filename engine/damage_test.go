package engine_test

import (
	"os"
	"strings"
	"testing"

	"cce/engine/config"
	"cce/engine/exporter"
	"cce/engine/query"
	"cce/engine/repair"
	"cce/engine/reply"
)

// twoFrames archives the session "s" in two steps, and returns its file and the size of its first frame.
func (w *world) twoFrames() (file string, first int64) {
	w.save("s", "apple")
	w.sync()
	file = w.generations("s")[0]
	first = int64(len(read(file)))
	w.extend(w.log("s"), push(w.turn("banana")))
	w.sync()
	return file, first
}

func TestAShortArchiveIsStoredAnew(t *testing.T) {
	t.Parallel()
	for name, frames := range map[string]int64{"empty": 0, "cut between frames": 1} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			window := w.startWindow("")
			file, first := w.twoFrames()
			w.closeWindow()
			w.ok(os.Truncate(file, frames*first))
			w.dropCache()
			w.extend(w.log("s"), set("Fruit", "customTitle"))
			w.sync()
			w.always(func() {
				w.wantTurns("s", "apple", "banana")
				w.wantMembers(window, "r-apple", "r-banana")
				w.equal("warnings", len(w.show("s").Warnings), 0)
			})
		})
	}
}

func TestABrokenArchiveShowsItsSoundFramesUntilItIsRestored(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	file, first := w.twoFrames()
	whole := read(file)
	w.ok(os.Remove(w.log("s")))
	w.ok(os.Truncate(file, first+5))
	w.dropCache()
	w.wantTurns("s", "apple")
	w.contains("warnings", line(w.show("s").Warnings), "archived copy is damaged")
	w.write(file, whole)
	w.restart()
	w.always(func() { w.wantTurns("s", "apple", "banana") })
}

func TestADamagedRecordCostsNoFurtherCopy(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.twoFrames()
	w.extend(w.journal("archive", "s", "seen.jsonl"), "garbage\n")
	for _, prompt := range []string{"cherry", "damson", "elder"} {
		w.extend(w.log("s"), push(w.turn(prompt)))
		w.sync()
	}
	w.equal("generations", len(w.generations("s")), 1)
	w.dropCache()
	w.wantTurns("s", "apple", "banana", "cherry", "damson", "elder")
	w.contains("what an import of it says", line(must(newWorld(t).Importer.Import(t.Context(), []string{w.home}, false)).Errors), "seen.jsonl", "line 3")
}

func TestAWindowThatCannotBeWrittenStopsNothingElse(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.startWindow("")
	w.save("s", "apple")
	index := w.journal(w.closeWindow().Window.WorkspaceKey, "index", "tags.jsonl")
	w.ok(os.MkdirAll(index, 0o700))
	must(w.Marks.Tag(t.Context(), query.Ref{Session: "s", Turn: "1"}, "keep", false))
	w.restart()
	w.save("later", "banana")
	w.contains("warnings", line(must(w.Syncer.Sync(t.Context())).Warnings), "could not be amended", "tags.jsonl")
	w.wantHits("banana", "r-banana")
	w.ok(os.Remove(index))
	w.restart()
	w.contains("the tag index", read(index), `"keep"`)
}

func TestForgetPassesADamagedManifest(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	window := w.startWindow("")
	w.save("s", "regretword *tag: regretword*")
	w.save("kept", "apple")
	w.closeWindow()
	w.write(w.windowFile(window, "manifest.json"), `{"manifest_version":"2.0", "wind`)
	must(w.Forget.Session(t.Context(), "s", true))
	w.wantNowhere("regretword")
	w.wantSessions("kept")
}

func TestAnOlderCopyOfAJournalRollsNothingBack(t *testing.T) {
	t.Parallel()
	w, laptop, backup := newWorld(t), newWorld(t), t.TempDir()
	laptop.save("s", "apple")
	laptop.sync()
	laptop.shut()
	w.ok(os.CopyFS(backup, os.DirFS(laptop.home)))
	laptop.open()
	laptop.extend(laptop.log("s"), push(laptop.turn("banana")))
	laptop.sync()
	w.importTwice(laptop.home)
	w.importTwice(backup)
	w.always(func() {
		w.wantTurns("s", "apple", "banana")
		w.contains("the raw export", w.export(exporter.Request{Session: "s", Format: "raw"}), "banana")
	})
}

func TestAJournalThatBecomesNewerIsLeftAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	path := w.save("s", "apple")
	w.sync()
	before := read(w.generations("s")[0])
	w.write(w.journal("journal.json"), strings.Replace(read(w.journal("journal.json")), `"format_version": 2`, `"format_version": 3`, 1))
	w.extend(path, push(w.turn("banana")))
	w.refused(reply.NewerJournal, errOf(w.Syncer.Sync(t.Context())))
	w.refused(reply.NewerJournal, errOf(w.Marks.Tag(t.Context(), query.Ref{Session: "s"}, "keep", false)))
	w.equal("the archive", read(w.generations("s")[0]), before)
}

func TestAnotherReleasesCacheStaysUntilAForget(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.save("s", "regretword")
	theirs := w.journal("cache", "derived-0.0", "catalog.db")
	w.write(theirs, "regretword")
	w.restart()
	w.sync()
	w.equal("their catalog", read(theirs), "regretword")
	must(w.Forget.Session(t.Context(), "s", true))
	w.wantNowhere("regretword")
}

func TestAnExcludedSessionIsReadOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.ok(w.Home.SaveSettings(config.Change{Exclude: []string{"diary"}}))
	w.saveCLI("s", w.project("diary"))
	w.sync()
	unread, _, err := w.Status.Lag(t.Context())
	w.ok(err)
	w.equal("files left to read", unread, 0)
	w.wantSessions()
	w.ok(w.Home.SaveSettings(config.Change{Exclude: []string{"other"}}))
	w.sync()
	w.wantSessions("s")
}

func TestRebuildRescuesTheLastCopyOfASession(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	file, _ := w.twoFrames()
	w.ok(os.Remove(w.log("s")))
	w.sync()
	w.write(file, "?"+read(file)[1:])
	w.contains("warnings", line(must(w.Repair.Rebuild(t.Context())).Warnings), "rescued.json")
	w.wantTurns("s", "apple", "banana")
	w.contains("the rescue for VS Code", read(w.journal("archive", "s", "rescued.chat.json")), "banana")
}

func TestASyncRescuesWhatOnlyTheCacheHas(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	file, first := w.twoFrames()
	w.save("s", "cherry")
	w.sync()
	w.ok(os.Truncate(file, first+5))
	w.extend(w.log("s"), push(w.turn("damson")))
	w.sync()
	w.wantTurns("s", "apple", "banana", "cherry", "damson")
	w.contains("the remedy", line(must(w.Repair.Rebuild(t.Context())).Warnings), "restore it", "rescued.json")
	w.repair(repair.Options{})
	w.always(func() { w.wantTurns("s", "apple", "banana", "cherry", "damson") })
}

func TestAWindowKeepsTheExportOfADamagedSession(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	window := w.startWindow("")
	w.save("s", "apple")
	w.sync()
	file := w.generations("s")[0]
	first := int64(len(read(file)))
	w.extend(w.log("s"), line(obj{"kind": 2, "k": []any{"requests", 0, "response"}, "v": []obj{{"value": " Finalwords."}}}))
	w.closeWindow()
	w.ok(os.Remove(w.log("s")))
	w.ok(os.Truncate(file, first+5))
	w.dropCache()
	w.wantTurns("s", "apple")
	w.contains("the export", read(w.windowFile(window, "s.md")), "Finalwords")
}

func TestADamagedLogWithPrivateTextIsStoredAnew(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.log("s"), opening("s", with(w.turn("apple"), "message", obj{"text": "apple <private>pip</private>"})))
	w.sync()
	w.ok(os.Truncate(w.generations("s")[0], 5))
	w.extend(w.log("s"), push(w.turn("banana")))
	w.dropCache()
	w.sync()
	w.always(func() { w.equal("turns", len(w.show("s").Turns), 2) })
}

func TestASessionOutsideEveryWindowIsStoredOnceAllAreWanted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.ok(w.Home.SaveSettings(config.Change{Capture: config.CaptureWindows, Exclude: []string{"diary"}}))
	w.startWindow("")
	w.closeWindow()
	w.save("s", "apple")
	w.sync()
	w.wantSessions()
	w.ok(w.Home.SaveSettings(config.Change{Capture: config.CaptureAll}))
	w.sync()
	w.wantSessions("s")
}

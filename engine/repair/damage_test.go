package repair_test

import (
	"os"
	"strings"
	"testing"

	"cce/engine/config"
	. "cce/engine/enginetest"
	"cce/engine/exporter"
	"cce/engine/query"
	"cce/engine/repair"
	"cce/engine/reply"
)

func TestAShortArchiveIsStoredAnew(t *testing.T) {
	t.Parallel()
	for name, frames := range map[string]int64{"empty": 0, "cut between frames": 1} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := New(t, nil)
			window := w.StartWindow("")
			file, first := w.TwoFrames()
			w.CloseWindow()
			w.OK(os.Truncate(file, frames*first))
			w.DropCache()
			w.Extend(w.LogPath("s"), Set("Fruit", "customTitle"))
			w.Sync()
			w.Always(func() {
				w.WantTurns("s", "apple", "banana")
				w.WantMembers(window, "r-apple", "r-banana")
				w.Equal("warnings", len(w.Show("s").Warnings), 0)
			})
		})
	}
}

func TestABrokenArchiveShowsItsSoundFramesUntilItIsRestored(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	file, first := w.TwoFrames()
	whole := w.Read(file)
	w.OK(os.Remove(w.LogPath("s")))
	w.OK(os.Truncate(file, first+5))
	w.DropCache()
	w.WantTurns("s", "apple")
	w.Holds("warnings", Line(w.Show("s").Warnings), "archived copy is damaged")
	w.Write(file, whole)
	w.Restart()
	w.Always(func() { w.WantTurns("s", "apple", "banana") })
}

func TestADamagedRecordCostsNoFurtherCopy(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.TwoFrames()
	w.Extend(w.InJournal("archive", "s", "seen.jsonl"), "garbage\n")
	for _, prompt := range []string{"cherry", "damson", "elder"} {
		w.Extend(w.LogPath("s"), Push(w.Turn(prompt)))
		w.Sync()
	}
	w.Equal("generations", len(w.Generations("s")), 1)
	w.DropCache()
	w.WantTurns("s", "apple", "banana", "cherry", "damson", "elder")
	w.Holds("what an import of it says", Line(Must(New(t, nil).Importer.Import(t.Context(), []string{w.HomeDir}, false)).Errors), "seen.jsonl", "line 3")
}

func TestAWindowThatCannotBeWrittenStopsNothingElse(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.StartWindow("")
	w.Save("s", "apple")
	index := w.InJournal(w.CloseWindow().Window.WorkspaceKey, "index", "tags.jsonl")
	w.OK(os.MkdirAll(index, 0o700))
	Must(w.Marks.Tag(t.Context(), query.Ref{Session: "s", Turn: "1"}, "keep", false))
	w.Restart()
	w.Save("later", "banana")
	w.Holds("warnings", Line(Must(w.Syncer.Sync(t.Context())).Warnings), "could not be amended", "tags.jsonl")
	w.WantHits("banana", "r-banana")
	w.OK(os.Remove(index))
	w.Restart()
	w.Holds("the tag index", w.Read(index), `"keep"`)
}

func TestForgetPassesADamagedManifest(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	window := w.StartWindow("")
	w.Save("s", "regretword *tag: regretword*")
	w.Save("kept", "apple")
	w.CloseWindow()
	w.Write(w.WindowFile(window, "manifest.json"), `{"manifest_version":"2.0", "wind`)
	Must(w.Forget.Session(t.Context(), "s", true))
	w.WantNowhere("regretword")
	w.WantSessions("kept")
}

func TestForgetLeavesNoTitleInADamagedManifestThatHasNoSpare(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	window := w.StartWindow("Orchard")
	w.Save("s", "regretword")
	w.Save("kept", "apple")
	w.CloseWindow()
	manifest := w.WindowFile(window, "manifest.json")
	w.Write(manifest, strings.TrimRight(w.Read(manifest), "}\n"))
	w.DropCache()
	Must(w.Forget.Session(t.Context(), "s", true))
	w.WantNowhere("regretword")
	w.RunRepair(repair.Options{AcceptLoss: true})
	w.WantMembers(window, "r-apple")
	w.Holds("the manifest", w.Read(manifest), "Orchard")
}

func TestAnOlderCopyOfAJournalRollsNothingBack(t *testing.T) {
	t.Parallel()
	w, laptop, backup := New(t, nil), New(t, nil), t.TempDir()
	laptop.Save("s", "apple")
	laptop.Sync()
	laptop.Shut()
	w.OK(os.CopyFS(backup, os.DirFS(laptop.HomeDir)))
	laptop.Open()
	laptop.Extend(laptop.LogPath("s"), Push(laptop.Turn("banana")))
	laptop.Sync()
	w.ImportTwice(laptop.HomeDir)
	w.ImportTwice(backup)
	w.Always(func() {
		w.WantTurns("s", "apple", "banana")
		w.Holds("the raw export", w.ExportText(exporter.Request{Session: "s", Format: "raw"}), "banana")
	})
}

func TestAJournalThatBecomesNewerIsLeftAlone(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	path := w.Save("s", "apple")
	w.Sync()
	before := w.Read(w.Generations("s")[0])
	w.Write(w.InJournal("journal.json"), strings.Replace(w.Read(w.InJournal("journal.json")), `"format_version": 2`, `"format_version": 3`, 1))
	w.Extend(path, Push(w.Turn("banana")))
	w.Refused(reply.NewerJournal, ErrOf(w.Syncer.Sync(t.Context())))
	w.Refused(reply.NewerJournal, ErrOf(w.Marks.Tag(t.Context(), query.Ref{Session: "s"}, "keep", false)))
	w.Equal("the archive", w.Read(w.Generations("s")[0]), before)
}

func TestAnotherReleasesCacheStaysUntilAForget(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Save("s", "regretword")
	theirs := w.InJournal("cache", "derived-0.0", "catalog.db")
	w.Write(theirs, "regretword")
	w.Restart()
	w.Sync()
	w.Equal("their catalog", w.Read(theirs), "regretword")
	Must(w.Forget.Session(t.Context(), "s", true))
	w.WantNowhere("regretword")
}

func TestAnExcludedSessionIsReadOnce(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.OK(w.Home.SaveSettings(config.Change{Exclude: []string{"diary"}}))
	w.SaveCLI("s", w.ProjectDir("diary"))
	w.Sync()
	unread, _, err := w.Status.Lag(t.Context())
	w.OK(err)
	w.Equal("files left to read", unread, 0)
	w.WantSessions()
	w.OK(w.Home.SaveSettings(config.Change{Exclude: []string{"other"}}))
	w.Sync()
	w.WantSessions("s")
}

func TestRebuildRescuesTheLastCopyOfASession(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	file, _ := w.TwoFrames()
	w.OK(os.Remove(w.LogPath("s")))
	w.Sync()
	w.Write(file, "?"+w.Read(file)[1:])
	w.Holds("warnings", Line(Must(w.Repair.Rebuild(t.Context())).Warnings), "rescued.json")
	w.WantTurns("s", "apple", "banana")
	w.Holds("the rescue for VS Code", w.Read(w.InJournal("archive", "s", "rescued.chat.json")), "banana")
}

func TestASyncRescuesWhatOnlyTheCacheHas(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	file, first := w.TwoFrames()
	w.Save("s", "cherry")
	w.Sync()
	w.OK(os.Truncate(file, first+5))
	w.Extend(w.LogPath("s"), Push(w.Turn("damson")))
	w.Sync()
	w.WantTurns("s", "apple", "banana", "cherry", "damson")
	w.Holds("the remedy", Line(Must(w.Repair.Rebuild(t.Context())).Warnings), "restore it", "rescued.json")
	w.RunRepair(repair.Options{})
	w.Always(func() { w.WantTurns("s", "apple", "banana", "cherry", "damson") })
}

func TestAWindowKeepsTheExportOfADamagedSession(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	window := w.StartWindow("")
	w.Save("s", "apple")
	w.Sync()
	file := w.Generations("s")[0]
	first := int64(len(w.Read(file)))
	w.Extend(w.LogPath("s"), Line(Obj{"kind": 2, "k": []any{"requests", 0, "response"}, "v": []Obj{{"value": " Finalwords."}}}))
	w.CloseWindow()
	w.OK(os.Remove(w.LogPath("s")))
	w.OK(os.Truncate(file, first+5))
	w.DropCache()
	w.WantTurns("s", "apple")
	w.Holds("the export", w.Read(w.WindowFile(window, "s.md")), "Finalwords")
}

func TestADamagedLogWithPrivateTextIsStoredAnew(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Write(w.LogPath("s"), Opening("s", With(w.Turn("apple"), "message", Obj{"text": "apple <private>pip</private>"})))
	w.Sync()
	w.OK(os.Truncate(w.Generations("s")[0], 5))
	w.Extend(w.LogPath("s"), Push(w.Turn("banana")))
	w.DropCache()
	w.Sync()
	w.Always(func() { w.Equal("turns", len(w.Show("s").Turns), 2) })
}

func TestASessionOutsideEveryWindowIsStoredOnceAllAreWanted(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.OK(w.Home.SaveSettings(config.Change{Capture: config.CaptureWindows, Exclude: []string{"diary"}}))
	w.StartWindow("")
	w.CloseWindow()
	w.Save("s", "apple")
	w.Sync()
	w.WantSessions()
	w.OK(w.Home.SaveSettings(config.Change{Capture: config.CaptureAll}))
	w.Sync()
	w.WantSessions("s")
}

package repair_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"cce/engine"
	. "cce/engine/enginetest"
	"cce/engine/exporter"
	"cce/engine/query"
	"cce/engine/repair"
	"cce/engine/reply"
)

func wantSound(w *World) {
	w.T.Helper()
	w.Equal("damage", fmt.Sprint(Must(w.Repair.Verify(w.T.Context())).Damage), "[]")
}

func TestADamagedFrameCostsOnlyItself(t *testing.T) {
	t.Parallel()
	for frame, prompt := range SixPrompts {
		w := New(t, nil)
		file, ends := w.SixFrames()
		w.Flip(file, append([]int{0}, ends...)[frame]+40)
		w.DropCache()
		rest := strings.Fields(strings.Replace(strings.Join(SixPrompts, " "), prompt, "", 1))
		w.WantTurns("s", rest...)

		merged := Must(w.Store.Revision(t.Context()))
		w.OK(w.Store.CatchUp(t.Context()))
		w.Equal("the revision after another catch-up", Must(w.Store.Revision(t.Context())), merged)

		w.Holds("what a repair leaves", w.RunRepair(repair.Options{}), fmt.Sprintf("frame %d", frame+1))
		w.RunRepair(repair.Options{AcceptLoss: true})
		w.Always(func() { w.WantTurns("s", rest...) })
	}
}

func TestASessionWithNoSoundFrameIsCalledDamaged(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	file, _ := w.SixFrames()
	w.Write(file)
	w.DropCache()
	w.Refused(reply.Damaged, ErrOf(w.Sessions.Show(t.Context(), "s")))
}

func TestTheStartOfAFrameThatIsCutIsRead(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Write(w.LogPath("s"), Opening("s", w.Turn("apple")), Push(Answered(w.Turn("banana"), strings.Repeat("A long answer. ", 40_000))))
	w.Sync()
	w.OK(os.Remove(w.LogPath("s")))
	file := w.Generations("s")[0]
	stored := w.Read(file)
	w.Write(file, stored[:strings.Index(stored, "\x5c\x2a\x4d\x18")-10])
	w.DropCache()
	w.WantTurns("s", "apple")
}

func TestMarksMadeAfterALossOutlastItsRepair(t *testing.T) {
	t.Parallel()
	w, backup, ref := New(t, nil), t.TempDir(), query.Ref{Session: "s"}
	w.Save("s", "apple")
	w.Save("gone", "regretword")
	w.Sync()
	Must(w.Marks.Tag(t.Context(), ref, "early", false))
	Must(w.Marks.Tag(t.Context(), query.Ref{Session: "gone"}, "regretword", false))
	w.OK(os.CopyFS(backup, os.DirFS(w.InJournal())))
	marks := w.InJournal("marks", "desk.jsonl")
	w.Write(marks, strings.Replace(w.Read(marks), "early", "earlx", 1))
	w.DropCache()
	Must(w.Marks.Tag(t.Context(), ref, "late", false))
	Must(w.Forget.Session(t.Context(), "gone", true))
	w.Holds("what a repair leaves", w.RunRepair(repair.Options{}), "desk.jsonl")
	w.RunRepair(repair.Options{From: backup})
	w.WantNowhere("regretword")
	w.Always(func() { w.SameSet("tags", w.Show("s").Tags, []string{"early", "late"}) })
}

func TestABackupRestoresTheFramesThatARescueStoodFor(t *testing.T) {
	t.Parallel()
	w, backup := New(t, nil), t.TempDir()
	file, ends := w.SixFrames()
	raw := w.ExportText(exporter.Request{Session: "s", Format: "raw"})
	w.OK(os.CopyFS(backup, os.DirFS(w.InJournal())))
	w.Flip(file, ends[1]+40)
	w.RunRepair(repair.Options{})
	w.Always(func() { w.WantTurns("s", SixPrompts...) })
	w.RunRepair(repair.Options{From: backup})
	w.Equal("the raw export", w.ExportText(exporter.Request{Session: "s", Format: "raw"}), raw)
}

func TestAnOlderBackupCopiedOverTheJournalLosesNothing(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Save("s", "apple")
	w.Sync()
	Must(w.Marks.Tag(t.Context(), query.Ref{Session: "s"}, "early", false))
	older := filesIn(w.InJournal())
	w.Extend(w.LogPath("s"), Push(w.Turn("banana")))
	w.Sync()
	Must(w.Marks.Tag(t.Context(), query.Ref{Session: "s"}, "late", false))
	w.OK(os.Remove(w.LogPath("s")))
	for name, content := range older {
		w.Write(w.InJournal(name), string(content))
	}
	w.Restart()
	w.Holds("damage", Line(Must(w.Repair.Verify(t.Context())).Damage), "desk.jsonl", "seen.jsonl")
	w.RunRepair(repair.Options{})
	w.Always(func() {
		w.WantTurns("s", "apple", "banana")
		w.SameSet("tags", w.Show("s").Tags, []string{"early", "late"})
	})
}

func TestAWindowsExportsGiveBackMarksAndTurns(t *testing.T) {
	t.Parallel()
	for _, format1 := range []bool{false, true} {
		w := New(t, nil)
		w.StartWindow("")
		w.Save("s", "apple")
		w.Save("lost", "banana")
		w.CloseWindow()
		ref := query.Ref{Session: "s", Turn: "1"}
		Must(w.Marks.Tag(t.Context(), ref, "ripe", false))
		Must(w.Marks.Bookmark(t.Context(), ref, new("my note"), false))
		marks := w.InJournal("marks", "desk.jsonl")
		w.Write(marks, strings.Repeat("\x00", len(w.Read(marks))))
		w.OK(errors.Join(os.Remove(w.LogPath("lost")), os.RemoveAll(w.InJournal("archive", "lost"))))
		if format1 {
			w.RestartAsFormat1()
		} else {
			w.DropCache()
		}
		w.Holds("what a repair leaves", w.RunRepair(repair.Options{}), "desk.jsonl")
		w.RunRepair(repair.Options{AcceptLoss: true})
		w.Always(func() {
			w.WantTurns("lost", "banana")
			w.Equal("marks", fmt.Sprint(w.Show("s").Turns[0].Tags, " ", w.Show("s").Turns[0].Note), "[ripe] my note")
		})
	}
}

func TestAnImportedFileMendsItsOwnCopy(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	path := filepath.Join(w.User, "saved.json")
	w.Write(path, Line(Snapshot("sample", w.Turn("apple"))))
	Must(w.Importer.Import(t.Context(), []string{path}, false))
	w.Flip(w.Generations("sample")[0], 40)
	w.DropCache()
	w.Refused(reply.Damaged, ErrOf(w.Sessions.Show(t.Context(), "sam")))
	w.RunRepair(repair.Options{})
	w.Always(func() { w.WantTurns("sample", "apple") })
}

func TestALostManifestIsMadeFromItsExports(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	window := w.StartWindow("")
	w.Save("s", "apple", "banana")
	w.CloseWindow()
	w.OK(os.Remove(w.WindowFile(window, "manifest.json")))
	w.DropCache()
	w.Holds("what a repair leaves", w.RunRepair(repair.Options{}), "manifest.json")
	w.WantMembers(window, "r-apple", "r-banana")
}

func TestFilesSavedByAnEditorAreSound(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.StartWindow("")
	w.Save("s", "apple")
	w.CloseWindow()
	Must(w.Marks.Tag(t.Context(), query.Ref{Session: "s"}, "early", false))
	for name, content := range filesIn(w.InJournal()) {
		if base := filepath.Base(name); base != "s.json" && base != "s.md" && !strings.HasSuffix(name, ".zst") {
			w.Write(w.InJournal(name), "\ufeff", strings.ReplaceAll(string(content), "\n", "\r\n"), "\r\n")
		}
	}
	w.DropCache()
	wantSound(w)
	Must(w.Marks.Tag(t.Context(), query.Ref{Session: "s"}, "late", false))
	w.Always(func() { w.SameSet("tags", w.Show("s").Tags, []string{"early", "late"}) })
}

func TestVerifyBesideForgetsFindsNoDamage(t *testing.T) {
	t.Parallel()
	const sessions = 8
	w := New(t, nil)
	w.StartWindow("")
	for i := range sessions {
		w.Save(fmt.Sprint("s", i), fmt.Sprint("apple", i))
	}
	w.CloseWindow()
	other := Must(engine.Open(t.Context(), w.Config()))
	defer func() { w.OK(other.Close()) }()
	forgetting, done := context.WithCancel(t.Context())
	go func() {
		defer done()
		for i := range sessions {
			Must(other.Marks.Tag(t.Context(), query.Ref{Session: fmt.Sprint("s", i)}, "ripe", false))
			Must(other.Forget.Session(t.Context(), fmt.Sprint("s", i), true))
		}
	}()
	for forgetting.Err() == nil {
		wantSound(w)
	}
}

func TestTheServerFindsDamageByItself(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	file, _ := w.SixFrames()
	w.Flip(file, 40)
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	var watching sync.WaitGroup
	watching.Go(func() { w.Repair.VerifySlowly(ctx) })
	for ctx.Err() == nil && len(Must(w.Status.Get(t.Context())).Damage) == 0 {
		time.Sleep(50 * time.Millisecond)
	}
	stop()
	watching.Wait()
	w.Holds("the status", Line(Must(w.Status.Get(t.Context())).Damage), filepath.Base(file))
}

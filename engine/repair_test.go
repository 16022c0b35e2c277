package engine_test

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
	"cce/engine/exporter"
	"cce/engine/query"
	"cce/engine/repair"
	"cce/engine/reply"
)

// sixFrames archives the session "s" turn by turn, and removes its source. It returns where each frame ends.
func (w *world) sixFrames() (file string, ends []int) {
	w.write(w.log("s"), opening("s"))
	for _, prompt := range sixPrompts {
		w.extend(w.log("s"), push(w.turn(prompt)))
		w.sync()
		file = w.generations("s")[0]
		ends = append(ends, len(read(file)))
	}
	w.ok(os.Remove(w.log("s")))
	w.sync()
	return file, ends
}

var sixPrompts = []string{"apple", "banana", "cherry", "damson", "elder", "fig"}

func (w *world) flip(file string, at int) {
	data := []byte(read(file))
	data[at] ^= 0xff
	w.write(file, string(data))
}

func (w *world) repair(options repair.Options) (left string) {
	return line(must(w.Repair.Run(w.t.Context(), options)).Damage)
}

func (w *world) wantSound() {
	w.t.Helper()
	w.equal("damage", fmt.Sprint(must(w.Repair.Verify(w.t.Context())).Damage), "[]")
}

func TestADamagedFrameCostsOnlyItself(t *testing.T) {
	t.Parallel()
	for frame, prompt := range sixPrompts {
		w := newWorld(t)
		file, ends := w.sixFrames()
		w.flip(file, append([]int{0}, ends...)[frame]+40)
		w.dropCache()
		rest := strings.Fields(strings.Replace(strings.Join(sixPrompts, " "), prompt, "", 1))
		w.wantTurns("s", rest...)

		merged := must(w.Store.Revision(t.Context()))
		w.ok(w.Store.CatchUp(t.Context()))
		w.equal("the revision after another catch-up", must(w.Store.Revision(t.Context())), merged)

		w.contains("what a repair leaves", w.repair(repair.Options{}), fmt.Sprintf("frame %d", frame+1))
		w.repair(repair.Options{AcceptLoss: true})
		w.always(func() { w.wantTurns("s", rest...) })
	}
}

func TestASessionWithNoSoundFrameIsCalledDamaged(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	file, _ := w.sixFrames()
	w.write(file)
	w.dropCache()
	w.refused(reply.Damaged, errOf(w.Sessions.Show(t.Context(), "s")))
}

func TestTheStartOfAFrameThatIsCutIsRead(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.log("s"), opening("s", w.turn("apple")), push(answered(w.turn("banana"), strings.Repeat("A long answer. ", 40_000))))
	w.sync()
	w.ok(os.Remove(w.log("s")))
	file := w.generations("s")[0]
	stored := read(file)
	w.write(file, stored[:strings.Index(stored, "\x5c\x2a\x4d\x18")-10])
	w.dropCache()
	w.wantTurns("s", "apple")
}

func TestMarksMadeAfterALossOutlastItsRepair(t *testing.T) {
	t.Parallel()
	w, backup, ref := newWorld(t), t.TempDir(), query.Ref{Session: "s"}
	w.save("s", "apple")
	w.save("gone", "regretword")
	w.sync()
	must(w.Marks.Tag(t.Context(), ref, "early", false))
	must(w.Marks.Tag(t.Context(), query.Ref{Session: "gone"}, "regretword", false))
	w.ok(os.CopyFS(backup, os.DirFS(w.journal())))
	marks := w.journal("marks", "desk.jsonl")
	w.write(marks, strings.Replace(read(marks), "early", "earlx", 1))
	w.dropCache()
	must(w.Marks.Tag(t.Context(), ref, "late", false))
	must(w.Forget.Session(t.Context(), "gone", true))
	w.contains("what a repair leaves", w.repair(repair.Options{}), "desk.jsonl")
	w.repair(repair.Options{From: backup})
	w.wantNowhere("regretword")
	w.always(func() { w.sameSet("tags", w.show("s").Tags, []string{"early", "late"}) })
}

func TestABackupRestoresTheFramesThatARescueStoodFor(t *testing.T) {
	t.Parallel()
	w, backup := newWorld(t), t.TempDir()
	file, ends := w.sixFrames()
	raw := w.export(exporter.Request{Session: "s", Format: "raw"})
	w.ok(os.CopyFS(backup, os.DirFS(w.journal())))
	w.flip(file, ends[1]+40)
	w.repair(repair.Options{})
	w.always(func() { w.wantTurns("s", sixPrompts...) })
	w.repair(repair.Options{From: backup})
	w.equal("the raw export", w.export(exporter.Request{Session: "s", Format: "raw"}), raw)
}

func TestAnOlderBackupCopiedOverTheJournalLosesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.save("s", "apple")
	w.sync()
	must(w.Marks.Tag(t.Context(), query.Ref{Session: "s"}, "early", false))
	older := filesIn(w.journal())
	w.extend(w.log("s"), push(w.turn("banana")))
	w.sync()
	must(w.Marks.Tag(t.Context(), query.Ref{Session: "s"}, "late", false))
	w.ok(os.Remove(w.log("s")))
	for name, content := range older {
		w.write(w.journal(name), string(content))
	}
	w.restart()
	w.contains("damage", line(must(w.Repair.Verify(t.Context())).Damage), "desk.jsonl", "seen.jsonl")
	w.repair(repair.Options{})
	w.always(func() {
		w.wantTurns("s", "apple", "banana")
		w.sameSet("tags", w.show("s").Tags, []string{"early", "late"})
	})
}

func TestAWindowsExportsGiveBackMarksAndTurns(t *testing.T) {
	t.Parallel()
	for _, format1 := range []bool{false, true} {
		w := newWorld(t)
		w.startWindow("")
		w.save("s", "apple")
		w.save("lost", "banana")
		w.closeWindow()
		ref := query.Ref{Session: "s", Turn: "1"}
		must(w.Marks.Tag(t.Context(), ref, "ripe", false))
		must(w.Marks.Bookmark(t.Context(), ref, new("my note"), false))
		marks := w.journal("marks", "desk.jsonl")
		w.write(marks, strings.Repeat("\x00", len(read(marks))))
		w.ok(errors.Join(os.Remove(w.log("lost")), os.RemoveAll(w.journal("archive", "lost"))))
		if format1 {
			w.restartAsFormat1()
		} else {
			w.dropCache()
		}
		w.contains("what a repair leaves", w.repair(repair.Options{}), "desk.jsonl")
		w.repair(repair.Options{AcceptLoss: true})
		w.always(func() {
			w.wantTurns("lost", "banana")
			w.equal("marks", fmt.Sprint(w.show("s").Turns[0].Tags, " ", w.show("s").Turns[0].Note), "[ripe] my note")
		})
	}
}

func TestAnImportedFileMendsItsOwnCopy(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	path := filepath.Join(w.user, "saved.json")
	w.write(path, line(snapshot("sample", w.turn("apple"))))
	must(w.Importer.Import(t.Context(), []string{path}, false))
	w.flip(w.generations("sample")[0], 40)
	w.dropCache()
	w.refused(reply.Damaged, errOf(w.Sessions.Show(t.Context(), "sam")))
	w.repair(repair.Options{})
	w.always(func() { w.wantTurns("sample", "apple") })
}

func TestALostManifestIsMadeFromItsExports(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	window := w.startWindow("")
	w.save("s", "apple", "banana")
	w.closeWindow()
	w.ok(os.Remove(w.windowFile(window, "manifest.json")))
	w.dropCache()
	w.contains("what a repair leaves", w.repair(repair.Options{}), "manifest.json")
	w.wantMembers(window, "r-apple", "r-banana")
}

func TestFilesSavedByAnEditorAreSound(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.startWindow("")
	w.save("s", "apple")
	w.closeWindow()
	must(w.Marks.Tag(t.Context(), query.Ref{Session: "s"}, "early", false))
	for name, content := range filesIn(w.journal()) {
		if base := filepath.Base(name); base != "s.json" && base != "s.md" && !strings.HasSuffix(name, ".zst") {
			w.write(w.journal(name), "\ufeff", strings.ReplaceAll(string(content), "\n", "\r\n"), "\r\n")
		}
	}
	w.dropCache()
	w.wantSound()
	must(w.Marks.Tag(t.Context(), query.Ref{Session: "s"}, "late", false))
	w.always(func() { w.sameSet("tags", w.show("s").Tags, []string{"early", "late"}) })
}

func TestVerifyBesideForgetsFindsNoDamage(t *testing.T) {
	t.Parallel()
	const sessions = 8
	w := newWorld(t)
	w.startWindow("")
	for i := range sessions {
		w.save(fmt.Sprint("s", i), fmt.Sprint("apple", i))
	}
	w.closeWindow()
	other := must(engine.Open(t.Context(), w.config()))
	defer func() { w.ok(other.Close()) }()
	forgetting, done := context.WithCancel(t.Context())
	go func() {
		defer done()
		for i := range sessions {
			must(other.Marks.Tag(t.Context(), query.Ref{Session: fmt.Sprint("s", i)}, "ripe", false))
			must(other.Forget.Session(t.Context(), fmt.Sprint("s", i), true))
		}
	}()
	for forgetting.Err() == nil {
		w.wantSound()
	}
}

func TestTheServerFindsDamageByItself(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	file, _ := w.sixFrames()
	w.flip(file, 40)
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	var watching sync.WaitGroup
	watching.Go(func() { w.Repair.VerifySlowly(ctx) })
	for ctx.Err() == nil && len(must(w.Status.Get(t.Context())).Damage) == 0 {
		time.Sleep(50 * time.Millisecond)
	}
	stop()
	watching.Wait()
	w.contains("the status", line(must(w.Status.Get(t.Context())).Damage), filepath.Base(file))
}

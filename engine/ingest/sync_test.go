package ingest_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"cce/engine"
	"cce/engine/config"
	. "cce/engine/enginetest"
	"cce/engine/journal"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/search"
)

func TestGrownLogGainsAFrame(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	path := w.Save("s", "apple")
	w.Sync()
	archive := w.Generations("s")[0]
	before := w.Read(archive)
	w.Equal("changed by an idle sync", len(Must(w.Syncer.Sync(w.T.Context())).Sessions), 0)
	w.Extend(path, Push(w.Turn("banana")))
	w.Equal("changed", len(Must(w.Syncer.Sync(w.T.Context())).Sessions), 1)
	w.Equal("the first frame stays", strings.HasPrefix(w.Read(archive), before), true)
	w.Equal("frames", Must(w.Repair.Verify(w.T.Context())).Frames, 2)
	w.Shut()
	w.Equal("decompressed", w.StoredFiles()[archive], w.Read(path))
}

func TestOnlyCoveredGenerationsArePruned(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	turns, path := w.Turns("apple", "banana", "cherry"), w.Storage("shop", "chatSessions", "s.json")
	for _, step := range []struct {
		requests []Obj
		kept     int
	}{{turns[:1], 1}, {turns[:2], 1}, {[]Obj{turns[0], turns[2]}, 2}} {
		w.Write(path, Line(Snapshot("s", step.requests...)))
		w.Sync()
		w.Equal("generations", len(w.Generations("s")), step.kept)
	}
	w.Always(func() { w.WantSuperseded("banana") })
}

func TestCorruptFileIsNamedAndCostsNoOther(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	bad := w.Storage("shop", "chatSessions", "bad.json")
	Must(w.Windows.Start(w.T.Context(), "", ""))
	w.Write(bad, `{"version":3,"requests":[{"mess`)
	w.Save("s", "apple")
	w.Always(func() { w.Holds("errors", Line(Must(w.Syncer.Sync(w.T.Context())).Errors), "bad.json") })
	manifest := w.CloseWindow()
	w.Holds("the manifest's errors", Line(manifest.Errors), "bad.json")
	w.WantMembers(manifest.Window.ID, "r-apple")
}

func TestCaptureSettings(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.OK(w.Home.SaveSettings(config.Change{Capture: config.CaptureWindows, Exclude: []string{"diary"}}))
	w.Save("idle", "idleword")
	w.StateDB(Titled("idle", "idleword"))
	path := w.Save("s", "apple")
	w.Sync()
	w.WantSessions()
	id := Must(w.Windows.Start(w.T.Context(), "", "all")).Window.ID
	w.Extend(path, Push(w.Turn("banana")))
	w.Write(w.Storage("diary", "chatSessions", "d.jsonl"), Opening("d", w.Turn("diaryword")))
	w.CloseWindow()
	w.Pass(time.Hour)
	w.Save("after", "idleword")
	w.Always(func() { w.Sync(); w.WantSessions("s"); w.WantMembers(id, "r-banana") })
	w.WantNowhere("idleword")
	w.WantNowhere("diaryword")
	w.OK(w.Home.SaveSettings(config.Change{Capture: config.CaptureAll, Exclude: []string{}}))
	w.Sync()
	w.WantSessions("s", "idle", "after", "d")
}

func TestHomeIsTheUsersAloneAndLogsHoldNoChat(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Storage("shop")
	Must(w.Windows.Start(w.T.Context(), "", ""))
	w.Save("s", "apple *tag: fruit*")
	w.CloseWindow()
	marked, err := w.Marks.Tag(w.T.Context(), query.Ref{Session: "s"}, "ripe", false)
	w.Home.Reply(w.T.Context(), marked, err)
	w.Equal("reply", w.Home.Reply(w.T.Context(), nil, ErrOf(w.Sessions.Show(w.T.Context(), "../x"))).Type, reply.Denied)
	w.Home.Reply(w.T.Context(), nil, &journal.LockedError{Path: w.InJournal()})
	log := w.Read(filepath.Join(w.HomeDir, "logs", "ck3raven-ext.log"))
	w.Holds("the log", log, "ext.journal.window_start", "ext.journal.window_end", "ext.journal.discovery", "ext.journal.access_denied", "ext.journal.storage_locked")
	w.Equal("chat text in the log", strings.Contains(log, "apple"), false)
	w.Shut()
	w.OK(filepath.Walk(w.HomeDir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %s", path, info.Mode())
		}
		return err
	}))
}

func TestNewerJournalIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Shut()
	w.Write(w.InJournal("journal.json"), `{"version":99,"format":99,"format_version":99}`)
	before := w.StoredFiles()
	w.Equal("refused", ErrOf(engine.Open(w.T.Context(), w.Config())) != nil, true)
	w.Equal("files", w.StoredFiles(), before)
}

func TestDamagedCacheIsRebuilt(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Save("s", "apple")
	w.Sync()
	for _, damage := range []func(string) string{
		func(content string) string { return strings.Repeat("?", len(content)) },
		func(content string) string { return content[:len(content)/2] },
		func(string) string { return "" },
	} {
		w.Shut()
		for path, content := range w.StoredFiles() {
			if strings.HasPrefix(path, w.InJournal("cache")) {
				w.OK(os.WriteFile(path, []byte(damage(content)), 0o600))
			}
		}
		w.Open()
		w.WantHits("apple", "r-apple")
	}
	w.Equal("rebuilt turns", Must(w.Repair.Rebuild(w.T.Context())).Turns, 1)
	w.WantHits("apple", "r-apple")
}

func TestWatchSeesNewWorkspacesAndSavedTurns(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	ctx, stop := context.WithCancel(w.T.Context())
	var watching sync.WaitGroup
	watching.Go(func() { w.Syncer.Watch(ctx) })
	defer watching.Wait()
	defer stop()
	arrives := func(word string) {
		for deadline := time.Now().Add(3 * time.Minute); Must(w.Search.Find(ctx, word, search.Options{})).Total == 0; time.Sleep(50 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%s never arrived", word)
			}
		}
	}
	path := w.Save("s", "apple")
	arrives("apple")
	w.Extend(path, Push(w.Turn("banana")))
	arrives("banana")
	w.Write(w.Storage("fresh", "chatSessions", "n.jsonl"), Opening("n", w.Turn("cherry")))
	arrives("cherry")
}

func TestCacheDeletedUnderARunningEngineIsRebuilt(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("open files cannot be deleted")
	}
	w := New(t, nil)
	path := w.Save("s", "apple")
	w.Sync()
	w.OK(os.RemoveAll(w.InJournal("cache")))
	w.Extend(path, Push(w.Turn("banana")))
	w.Sync()
	w.Always(func() { w.WantHits("about", "r-apple", "r-banana") })
}

package engine_test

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
	"cce/engine/journal"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/search"
)

func TestGrownLogGainsAFrame(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	path := w.save("s", "apple")
	w.sync()
	archive := w.generations("s")[0]
	before := read(archive)
	w.equal("changed by an idle sync", len(must(w.Syncer.Sync(w.t.Context())).Sessions), 0)
	w.extend(path, push(w.turn("banana")))
	w.equal("changed", len(must(w.Syncer.Sync(w.t.Context())).Sessions), 1)
	w.equal("the first frame stays", strings.HasPrefix(read(archive), before), true)
	w.equal("frames", must(w.Repair.Verify(w.t.Context())).Frames, 2)
	w.shut()
	w.equal("decompressed", w.stored()[archive], read(path))
}

func TestOnlyCoveredGenerationsArePruned(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	turns, path := w.turns("apple", "banana", "cherry"), w.storage("shop", "chatSessions", "s.json")
	for _, step := range []struct {
		requests []obj
		kept     int
	}{{turns[:1], 1}, {turns[:2], 1}, {[]obj{turns[0], turns[2]}, 2}} {
		w.write(path, line(snapshot("s", step.requests...)))
		w.sync()
		w.equal("generations", len(w.generations("s")), step.kept)
	}
	w.always(func() { w.wantSuperseded("banana") })
}

func TestCorruptFileIsNamedAndCostsNoOther(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	bad := w.storage("shop", "chatSessions", "bad.json")
	must(w.Windows.Start(w.t.Context(), "", ""))
	w.write(bad, `{"version":3,"requests":[{"mess`)
	w.save("s", "apple")
	w.always(func() { w.contains("errors", line(must(w.Syncer.Sync(w.t.Context())).Errors), "bad.json") })
	manifest := w.closeWindow()
	w.contains("the manifest's errors", line(manifest.Errors), "bad.json")
	w.wantMembers(manifest.Window.ID, "r-apple")
}

func TestCaptureSettings(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.ok(w.Home.SaveSettings(config.Change{Capture: config.CaptureWindows, Exclude: []string{"diary"}}))
	w.save("idle", "idleword")
	w.stateDB(titled("idle", "idleword"))
	path := w.save("s", "apple")
	w.sync()
	w.wantSessions()
	id := must(w.Windows.Start(w.t.Context(), "", "all")).Window.ID
	w.extend(path, push(w.turn("banana")))
	w.write(w.storage("diary", "chatSessions", "d.jsonl"), opening("d", w.turn("diaryword")))
	w.closeWindow()
	w.pass(time.Hour)
	w.save("after", "idleword")
	w.always(func() { w.sync(); w.wantSessions("s"); w.wantMembers(id, "r-banana") })
	w.wantNowhere("idleword")
	w.wantNowhere("diaryword")
	w.ok(w.Home.SaveSettings(config.Change{Capture: config.CaptureAll, Exclude: []string{}}))
	w.sync()
	w.wantSessions("s", "idle", "after", "d")
}

func TestHomeIsTheUsersAloneAndLogsHoldNoChat(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.storage("shop")
	must(w.Windows.Start(w.t.Context(), "", ""))
	w.save("s", "apple *tag: fruit*")
	w.closeWindow()
	marked, err := w.Marks.Tag(w.t.Context(), query.Ref{Session: "s"}, "ripe", false)
	w.Home.Reply(w.t.Context(), marked, err)
	w.equal("reply", w.Home.Reply(w.t.Context(), nil, errOf(w.Sessions.Show(w.t.Context(), "../x"))).Type, reply.Denied)
	w.Home.Reply(w.t.Context(), nil, &journal.LockedError{Path: w.journal()})
	log := read(filepath.Join(w.home, "logs", "ck3raven-ext.log"))
	w.contains("the log", log, "ext.journal.window_start", "ext.journal.window_end", "ext.journal.discovery", "ext.journal.access_denied", "ext.journal.storage_locked")
	w.equal("chat text in the log", strings.Contains(log, "apple"), false)
	w.shut()
	w.ok(filepath.Walk(w.home, func(path string, info fs.FileInfo, err error) error {
		if err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %s", path, info.Mode())
		}
		return err
	}))
}

func TestNewerJournalIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.shut()
	w.write(w.journal("journal.json"), `{"version":99,"format":99,"format_version":99}`)
	before := w.stored()
	w.equal("refused", errOf(engine.Open(w.t.Context(), w.config())) != nil, true)
	w.equal("files", w.stored(), before)
}

func TestDamagedCacheIsRebuilt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.save("s", "apple")
	w.sync()
	for _, damage := range []func(string) string{
		func(content string) string { return strings.Repeat("?", len(content)) },
		func(content string) string { return content[:len(content)/2] },
		func(string) string { return "" },
	} {
		w.shut()
		for path, content := range w.stored() {
			if strings.HasPrefix(path, w.journal("cache")) {
				w.ok(os.WriteFile(path, []byte(damage(content)), 0o600))
			}
		}
		w.open()
		w.wantHits("apple", "r-apple")
	}
	w.equal("rebuilt turns", must(w.Repair.Rebuild(w.t.Context())).Turns, 1)
	w.wantHits("apple", "r-apple")
}

func TestWatchSeesNewWorkspacesAndSavedTurns(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ctx, stop := context.WithCancel(w.t.Context())
	var watching sync.WaitGroup
	watching.Go(func() { w.Syncer.Watch(ctx) })
	defer watching.Wait()
	defer stop()
	arrives := func(word string) {
		for deadline := time.Now().Add(3 * time.Minute); must(w.Search.Find(ctx, word, search.Options{})).Total == 0; time.Sleep(50 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%s never arrived", word)
			}
		}
	}
	path := w.save("s", "apple")
	arrives("apple")
	w.extend(path, push(w.turn("banana")))
	arrives("banana")
	w.write(w.storage("fresh", "chatSessions", "n.jsonl"), opening("n", w.turn("cherry")))
	arrives("cherry")
}

func TestCacheDeletedUnderARunningEngineIsRebuilt(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("open files cannot be deleted")
	}
	w := newWorld(t)
	path := w.save("s", "apple")
	w.sync()
	w.ok(os.RemoveAll(w.journal("cache")))
	w.extend(path, push(w.turn("banana")))
	w.sync()
	w.always(func() { w.wantHits("about", "r-apple", "r-banana") })
}

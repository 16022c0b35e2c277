package window_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"cce/engine"
	"cce/engine/chat"
	. "cce/engine/enginetest"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/window"
)

func TestWindowHoldsTurnsByTimeAndByAppearance(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	path, unsaved, history := w.Save("s", "old"), w.Turn("unsaved"), w.Turns("imported", "newroot")
	id := w.StartWindow("work")
	w.Restart()
	w.Extend(path, Push(unsaved, w.Turn("inside *tag: Big Idea*"), With(w.Turn("timeless"), "timestamp", 0)))
	w.Write(w.Storage("other", "chatSessions", "o.jsonl"), Opening("o", w.Turn("elsewhere")))
	w.Write(filepath.Join(w.User, "i.jsonl"), Opening("i", history[0]))
	Must(w.Importer.Import(w.T.Context(), []string{"i.jsonl"}, false))
	added := filepath.Join(w.User, ".config", "VSCodium", "User", "workspaceStorage", "x")
	w.Write(filepath.Join(added, "workspace.json"), w.Read(w.Storage("shop", "workspace.json")))
	w.Write(filepath.Join(added, "chatSessions", "n.jsonl"), Opening("n", history[1]))
	manifest := w.CloseWindow()
	w.Extend(path, Push(w.Turn("afterwards")))
	w.Sync()
	w.Always(func() { w.WantMembers(id, "r-unsaved", "r-inside", "r-timeless") })
	w.Equal("reason", manifest.Window.Reason, chat.ClosedByUser)
	w.Equal("tags", manifest.Exports[0].Tags, []string{"big idea"})
	w.Holds("manifest", w.Read(w.WindowFile(id, "manifest.json")), `"manifest_version"`, `"workspace_key"`, `"telemetry"`, `"fingerprint"`, `"errors": []`)
	w.Holds("export", w.Read(w.WindowFile(id, "s.json")), "About inside.", "archive/s")
	w.Holds("tag index", w.Read(w.InJournal(manifest.Window.WorkspaceKey, "index", "tags.jsonl")), `"big idea"`, id, "r-inside")
}

func TestSecondWindowClosesTheFirstWhichGetsItsLateTurns(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	first := w.StartWindow("first")
	path := w.LogPath("s")
	w.Write(path, Opening("s", With(Answered(w.Turn("apple"), "Half"), "modelState", Obj{"value": 0})))
	late := w.Turn("late")
	second := w.StartWindow("second")
	w.Equal("reason", w.Manifest(first).Window.Reason, chat.ClosedByOverlap)
	w.Extend(path, Set([]Obj{{"value": "Half and whole"}}, "requests", 0, "response"), Set(Obj{"value": 1}, "requests", 0, "modelState"), Push(late, w.Turn("banana")))
	w.CloseWindow()
	w.Always(func() {
		w.WantMembers(first, "r-apple", "r-late")
		w.WantMembers(second, "r-banana")
		w.Holds("export", w.Read(w.WindowFile(first, "s.md")), "Half and whole", "About late.")
	})
	w.Refused(reply.NoOpenWindow, ErrOf(w.Windows.Close(w.T.Context(), "")))
}

func TestWindowKeepsBothVersionsOfARetriedTurn(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	id, turn := w.StartWindow(""), w.Turn("apple")
	w.Write(w.LogPath("s"), Opening("s", Answered(turn, "Firstdraft")))
	w.CloseWindow()
	w.Pass(time.Hour)
	w.Extend(w.LogPath("s"), Resend(0, Answered(w.Turn("apple"), "Replacement")))
	w.Sync()
	w.Always(func() { w.Holds("export", w.Read(w.WindowFile(id, "s.json")), "Firstdraft") })
}

func TestManifestIsWrittenWhenExportsFail(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	id := w.StartWindow("")
	w.Save("s", "apple")
	obstacle := w.WindowFile(id, "s.md")
	w.Write(filepath.Join(obstacle, "file"), "in the way")
	w.Equal("errors", len(w.CloseWindow().Errors), 1)
	w.OK(os.RemoveAll(obstacle))
	w.Restart()
	w.Equal("errors once it is gone", len(w.Manifest(id).Errors), 0)
	w.Holds("export", w.Read(obstacle), "About apple.")
}

func TestCrashedCloseIsFinishedAtTheNextStart(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	id := w.StartWindow("")
	path := w.Save("s", "apple")
	interruptClose(w)
	w.Pass(24 * time.Hour)
	w.Extend(path, Push(w.Turn("tomorrow")))
	w.Open()
	w.Always(func() { w.WantMembers(id, "r-apple") })
}

func TestPastWindowIsMadeEditedAndDeleted(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	path, from := w.Save("s", "before"), w.Pass(time.Hour).Format(time.RFC3339)
	w.Extend(path, Push(w.Turn("apple *tag: fruit*")))
	to := w.Pass(time.Hour).Format(time.RFC3339)
	w.Extend(path, Push(w.Turn("after")))
	w.Refused(reply.BadRequest, ErrOf(w.Windows.Add(w.T.Context(), window.PastWindow{From: to, To: from})))
	id := Must(w.Windows.Add(w.T.Context(), window.PastWindow{From: from, To: to})).Window.ID
	Must(w.Windows.Edit(w.T.Context(), id, window.Changes{Name: new("Harvest"), Note: new("went well")}))
	w.Always(func() {
		w.WantMembers(id, "r-apple")
		w.WantHits("window:harvest", "r-apple")
		w.Equal("note", Must(w.Windows.List(w.T.Context())).Windows[0].Note, "went well")
	})
	Must(w.Windows.Delete(w.T.Context(), id))
	w.Always(func() {
		w.Equal("windows", len(Must(w.Windows.List(w.T.Context())).Windows), 0)
		w.WantHits("tag:fruit", "r-apple")
	})
	w.WantNowhere(`"window_id":"` + id)
}

func TestMarksAmendAClosedWindow(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	id := w.StartWindow("")
	w.Save("s", "apple")
	index := w.InJournal(w.CloseWindow().Window.WorkspaceKey, "index", "tags.jsonl")
	Must(w.Marks.Tag(w.T.Context(), query.Ref{Session: "last"}, "ripe", false))
	w.Always(func() {
		w.Equal("tags", w.Manifest(id).Exports[0].Tags, []string{"ripe"})
		w.Holds("tag index", w.Read(index), "ripe")
	})
	Must(w.Marks.Tag(w.T.Context(), query.Ref{Session: "last"}, "ripe", true))
	w.Equal("tags", len(w.Manifest(id).Exports[0].Tags), 0)
	w.WantNowhere(`"tag":"ripe"`)
}

func TestRewrittenFileRepeatsNoOlderTurn(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	old, path := With(w.Turn("old"), "timestamp", 0), w.Storage("shop", "chatSessions", "s.json")
	w.Write(path, Line(Snapshot("s", old)))
	id := w.StartWindow("")
	w.Write(path, Line(Snapshot("s", old, With(w.Turn("apple"), "timestamp", 0))))
	w.Sync()
	w.DropCache()
	w.CloseWindow()
	w.Always(func() { w.WantMembers(id, "r-apple") })
}

func TestWindowStartsInTheWorkspaceOfTheCurrentFolder(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Storage("quiet")
	w.Save("s", "apple")
	w.Equal("the best ranked", Must(w.Windows.Start(w.T.Context(), "", "")).Window.Workspace.Name, "shop")
	w.Shut()
	config := w.Config()
	config.Dir = filepath.Join(w.ProjectDir("quiet"), "docs")
	w.Engine = Must(engine.Open(w.T.Context(), config))
	started := Must(w.Windows.Start(w.T.Context(), "", ""))
	w.Equal("the current folder's", started.Window.Workspace.Name, "quiet")
	w.Equal("closed", w.CloseWindow().Window.ID, started.Window.ID)
}

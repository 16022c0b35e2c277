package engine_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"cce/engine"
	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/window"
)

func (w *world) windowFile(id, name string) string {
	w.t.Helper()
	dirs := must(filepath.Glob(w.journal("*", "windows", id)))
	if len(dirs) != 1 {
		w.t.Fatalf("window %s has the folders %v", id, dirs)
	}
	return filepath.Join(dirs[0], name)
}

func (w *world) manifest(id string) (manifest journal.Manifest) {
	w.t.Helper()
	w.ok(json.Unmarshal([]byte(read(w.windowFile(id, "manifest.json"))), &manifest))
	return manifest
}

func (w *world) startWindow(name string) string {
	w.storage("shop")
	return must(w.Windows.Start(w.t.Context(), name, "shop")).Window.ID
}

func (w *world) closeWindow() journal.Manifest {
	w.t.Helper()
	return w.manifest(must(w.Windows.Close(w.t.Context(), "")).Window.ID)
}

// wantMembers checks a closed window's turns, in its manifest and by search.
func (w *world) wantMembers(id string, want ...string) {
	w.t.Helper()
	var got []string
	for _, export := range w.manifest(id).Exports {
		got = append(got, export.TurnIDs...)
	}
	w.sameSet("the manifest's turns", got, want)
	w.wantHits("window:"+id, want...)
}

func TestWindowHoldsTurnsByTimeAndByAppearance(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	path, unsaved, history := w.save("s", "old"), w.turn("unsaved"), w.turns("imported", "newroot")
	id := w.startWindow("work")
	w.restart()
	w.extend(path, push(unsaved, w.turn("inside *tag: Big Idea*"), with(w.turn("timeless"), "timestamp", 0)))
	w.write(w.storage("other", "chatSessions", "o.jsonl"), opening("o", w.turn("elsewhere")))
	w.write(filepath.Join(w.user, "i.jsonl"), opening("i", history[0]))
	must(w.Importer.Import(w.t.Context(), []string{"i.jsonl"}, false))
	added := filepath.Join(w.user, ".config", "VSCodium", "User", "workspaceStorage", "x")
	w.write(filepath.Join(added, "workspace.json"), read(w.storage("shop", "workspace.json")))
	w.write(filepath.Join(added, "chatSessions", "n.jsonl"), opening("n", history[1]))
	manifest := w.closeWindow()
	w.extend(path, push(w.turn("afterwards")))
	w.sync()
	w.always(func() { w.wantMembers(id, "r-unsaved", "r-inside", "r-timeless") })
	w.equal("reason", manifest.Window.Reason, chat.ClosedByUser)
	w.equal("tags", manifest.Exports[0].Tags, []string{"big idea"})
	w.contains("manifest", read(w.windowFile(id, "manifest.json")), `"manifest_version"`, `"workspace_key"`, `"telemetry"`, `"fingerprint"`, `"errors": []`)
	w.contains("export", read(w.windowFile(id, "s.json")), "About inside.", "archive/s")
	w.contains("tag index", read(w.journal(manifest.Window.WorkspaceKey, "index", "tags.jsonl")), `"big idea"`, id, "r-inside")
}

func TestSecondWindowClosesTheFirstWhichGetsItsLateTurns(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := w.startWindow("first")
	path := w.log("s")
	w.write(path, opening("s", with(answered(w.turn("apple"), "Half"), "modelState", obj{"value": 0})))
	late := w.turn("late")
	second := w.startWindow("second")
	w.equal("reason", w.manifest(first).Window.Reason, chat.ClosedByOverlap)
	w.extend(path, set([]obj{{"value": "Half and whole"}}, "requests", 0, "response"), set(obj{"value": 1}, "requests", 0, "modelState"), push(late, w.turn("banana")))
	w.closeWindow()
	w.always(func() {
		w.wantMembers(first, "r-apple", "r-late")
		w.wantMembers(second, "r-banana")
		w.contains("export", read(w.windowFile(first, "s.md")), "Half and whole", "About late.")
	})
	w.refused(reply.NoOpenWindow, errOf(w.Windows.Close(w.t.Context(), "")))
}

func TestWindowKeepsBothVersionsOfARetriedTurn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id, turn := w.startWindow(""), w.turn("apple")
	w.write(w.log("s"), opening("s", answered(turn, "Firstdraft")))
	w.closeWindow()
	w.pass(time.Hour)
	w.extend(w.log("s"), resend(0, answered(w.turn("apple"), "Replacement")))
	w.sync()
	w.always(func() { w.contains("export", read(w.windowFile(id, "s.json")), "Firstdraft") })
}

func TestManifestIsWrittenWhenExportsFail(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.startWindow("")
	w.save("s", "apple")
	obstacle := w.windowFile(id, "s.md")
	w.write(filepath.Join(obstacle, "file"), "in the way")
	w.equal("errors", len(w.closeWindow().Errors), 1)
	w.ok(os.RemoveAll(obstacle))
	w.restart()
	w.equal("errors once it is gone", len(w.manifest(id).Errors), 0)
	w.contains("export", read(obstacle), "About apple.")
}

func TestCrashedCloseIsFinishedAtTheNextStart(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.startWindow("")
	path := w.save("s", "apple")
	w.interruptClose()
	w.pass(24 * time.Hour)
	w.extend(path, push(w.turn("tomorrow")))
	w.open()
	w.always(func() { w.wantMembers(id, "r-apple") })
}

func TestPastWindowIsMadeEditedAndDeleted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	path, from := w.save("s", "before"), w.pass(time.Hour).Format(time.RFC3339)
	w.extend(path, push(w.turn("apple *tag: fruit*")))
	to := w.pass(time.Hour).Format(time.RFC3339)
	w.extend(path, push(w.turn("after")))
	w.refused(reply.BadRequest, errOf(w.Windows.Add(w.t.Context(), window.PastWindow{From: to, To: from})))
	id := must(w.Windows.Add(w.t.Context(), window.PastWindow{From: from, To: to})).Window.ID
	must(w.Windows.Edit(w.t.Context(), id, new("Harvest"), new("went well")))
	w.always(func() {
		w.wantMembers(id, "r-apple")
		w.wantHits("window:harvest", "r-apple")
		w.equal("note", must(w.Windows.List(w.t.Context())).Windows[0].Note, "went well")
	})
	must(w.Windows.Delete(w.t.Context(), id))
	w.always(func() {
		w.equal("windows", len(must(w.Windows.List(w.t.Context())).Windows), 0)
		w.wantHits("tag:fruit", "r-apple")
	})
	w.wantNowhere(`"window_id":"` + id)
}

func TestMarksAmendAClosedWindow(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.startWindow("")
	w.save("s", "apple")
	index := w.journal(w.closeWindow().Window.WorkspaceKey, "index", "tags.jsonl")
	must(w.Marks.Tag(w.t.Context(), query.Ref{Session: "last"}, "ripe", false))
	w.always(func() {
		w.equal("tags", w.manifest(id).Exports[0].Tags, []string{"ripe"})
		w.contains("tag index", read(index), "ripe")
	})
	must(w.Marks.Tag(w.t.Context(), query.Ref{Session: "last"}, "ripe", true))
	w.equal("tags", len(w.manifest(id).Exports[0].Tags), 0)
	w.wantNowhere(`"tag":"ripe"`)
}

func TestRewrittenFileRepeatsNoOlderTurn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	old, path := with(w.turn("old"), "timestamp", 0), w.storage("shop", "chatSessions", "s.json")
	w.write(path, line(snapshot("s", old)))
	id := w.startWindow("")
	w.write(path, line(snapshot("s", old, with(w.turn("apple"), "timestamp", 0))))
	w.sync()
	w.dropCache()
	w.closeWindow()
	w.always(func() { w.wantMembers(id, "r-apple") })
}

func TestWindowStartsInTheWorkspaceOfTheCurrentFolder(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.storage("quiet")
	w.save("s", "apple")
	w.equal("the best ranked", must(w.Windows.Start(w.t.Context(), "", "")).Window.Workspace.Name, "shop")
	w.shut()
	config := w.config()
	config.Dir = filepath.Join(w.project("quiet"), "docs")
	w.Engine = must(engine.Open(w.t.Context(), config))
	started := must(w.Windows.Start(w.t.Context(), "", ""))
	w.equal("the current folder's", started.Window.Workspace.Name, "quiet")
	w.equal("closed", w.closeWindow().Window.ID, started.Window.ID)
}

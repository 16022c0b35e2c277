package engine_test

import (
	"os"
	"path/filepath"
	"testing"

	"cce/engine/exporter"
	"cce/engine/marks"
	"cce/engine/query"
	"cce/engine/reply"
)

// exportFile saves the session "s" as VS Code would export it, and returns the path.
func (w *world) exportFile() string {
	path := filepath.Join(w.user, "chat.json")
	w.write(path, w.export(exporter.Request{Session: "s", Format: "vscode"}))
	return path
}

func TestForgetLeavesNoByte(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	window := w.startWindow("")
	path := w.save("s", "regretword *tag: regretword*")
	w.save("kept", "apple")
	w.write(w.transcript("s"), w.events("s", "regretword *tag: regretword*", "regretword"))
	w.stateDB(titled("s", "regretword"))
	w.closeWindow()
	ref := query.Ref{Session: "s", Turn: "1"}
	must(w.Marks.Bookmark(w.t.Context(), ref, new("regretword"), false))
	must(w.Marks.AddAction(w.t.Context(), ref, marks.ActionChange{Title: new("regretword")}))
	w.wantHits("regretword", "r-regretword")

	w.refused(reply.Unconfirmed, errOf(w.Forget.Session(w.t.Context(), "s", false)))
	must(w.Forget.Session(w.t.Context(), "s", true))
	w.wantNowhere("regretword")
	w.always(func() {
		w.extend(path, push(w.turn("more regretword")))
		w.stateDB(titled("s", "regretword again"))
		w.sync()
		w.wantSessions("kept")
		w.wantMembers(window, "r-apple")
	})
	w.wantNowhere("regretword")
}

func TestForgetTakesTheExportsThatJoinedTheSession(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.save("s", "regretword")
	w.sync()
	path := w.exportFile()
	must(w.Importer.Import(w.t.Context(), []string{path}, false))
	must(w.Forget.Session(w.t.Context(), "s", true))
	must(w.Importer.Import(w.t.Context(), []string{path}, false))
	w.always(func() { w.wantSessions() })
	w.wantNowhere("regretword")
}

func TestForgetTakesATranscriptUnderAnotherID(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := with(w.turn("regretword"), "result", obj{"metadata": obj{"sessionId": "conversation"}})
	w.write(w.log("s"), opening("s", first))
	w.write(w.log("fork"), opening("fork", with(first, "requestId", "r-copy")))
	w.write(w.transcript("conversation"), w.events("conversation", "regretword", "About regretword."))
	w.sync()
	w.wantSessions("s", "fork")
	must(w.Forget.Session(w.t.Context(), "s", true))
	w.always(func() { w.sync(); w.wantSessions("fork") })
	must(w.Forget.Session(w.t.Context(), "fork", true))
	w.always(func() { w.sync(); w.wantSessions() })
	w.wantNowhere("regretword")
}

func TestForgettingAForkLeavesTheOriginal(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := with(w.turn("apple"), "result", obj{"metadata": obj{"sessionId": "s"}})
	w.write(w.log("s"), opening("s", first))
	w.write(w.log("fork"), opening("fork", with(first, "requestId", "r-copy"), w.turn("regretword")))
	w.write(w.transcript("s"), w.events("s", "apple", "About apple."))
	w.sync()
	must(w.Forget.Session(w.t.Context(), "fork", true))
	w.always(func() { w.wantSessions("s"); w.equal("sources", len(w.show("s").Sources), 2) })
	w.wantNowhere("regretword")
}

func TestForgettingTheOriginalLeavesItsFork(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := with(w.turn("apple"), "result", obj{"metadata": obj{"sessionId": "s"}})
	w.write(w.log("s"), opening("s", first, w.turn("regretword")))
	w.write(w.log("fork"), opening("fork", with(first, "requestId", "r-copy")))
	w.write(w.transcript("s"), w.events("s", "apple", "About apple.", "regretword", "About regretword."))
	w.sync()
	must(w.Forget.Session(w.t.Context(), "s", true))
	w.always(func() { w.wantSessions("fork"); w.equal("sources", len(w.show("fork").Sources), 1) })
	w.wantNowhere("regretword")
}

func TestAForgottenSessionDoesNotReturnAsItsExport(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.save("s", "regretword")
	w.sync()
	path := w.exportFile()
	must(w.Forget.Session(t.Context(), "s", true))
	w.contains("the import's errors", line(must(w.Importer.Import(t.Context(), []string{path}, false)).Errors), "was forgotten")
	w.wantNowhere("regretword")
}

func TestAFileThatCannotBeParsedCanBeForgotten(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.storage("shop", "chatSessions", "bad.json"), `{"version":3,"requests":({"message":{"text":"regretword"}}]}`)
	w.equal("errors", len(must(w.Syncer.Sync(t.Context())).Errors), 1)
	must(w.Forget.Session(t.Context(), "bad", true))
	unread, _, err := w.Status.Lag(t.Context())
	w.ok(err)
	w.equal("files left to read", unread, 0)
	w.sync()
	w.wantNowhere("regretword")
}

func TestForgettingAForkLeavesTheOriginalsExportAlone(t *testing.T) {
	t.Parallel()
	w, laptop := newWorld(t), newWorld(t)
	first := w.turn("apple")
	w.write(w.log("s"), opening("s", first, w.turn("banana")))
	w.write(w.log("fork"), opening("fork", first, w.turn("regretword")))
	w.sync()
	path := w.exportFile()
	must(w.Forget.Session(t.Context(), "fork", true))
	w.equal("errors", len(must(w.Importer.Import(t.Context(), []string{path}, false)).Errors), 0)

	must(laptop.Importer.Import(t.Context(), []string{path}, false))
	other := newWorld(t)
	other.write(other.log("fork"), read(w.log("fork")))
	other.sync()
	must(other.Forget.Session(t.Context(), "fork", true))
	must(laptop.Importer.Import(t.Context(), []string{other.home}, true))
	laptop.wantHits("banana", "r-banana")
}

func TestVerifyNamesAForgetThatCouldNotFinish(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	window := w.startWindow("")
	w.save("s", "regretword")
	w.closeWindow()
	manifest := w.windowFile(window, "manifest.json")
	whole := read(manifest)
	w.ok(os.Remove(manifest))
	w.ok(os.Mkdir(manifest, 0o700))
	w.equal("forget failed", errOf(w.Forget.Session(t.Context(), "s", true)) != nil, true)
	w.contains("damage", line(must(w.Repair.Verify(t.Context())).Damage), "forgotten but still stored")
	w.ok(os.Remove(manifest))
	w.write(manifest, whole)
	w.restart()
	w.wantNowhere("regretword")
}

package forget_test

import (
	"os"
	"path/filepath"
	"testing"

	"cce/engine/catalog"
	. "cce/engine/enginetest"
	"cce/engine/exporter"
	"cce/engine/marks"
	"cce/engine/query"
	"cce/engine/reply"
)

// exportFile saves the session "s" as VS Code would export it, and returns the path.
func exportFile(w *World) string {
	path := filepath.Join(w.User, "chat.json")
	w.Write(path, w.ExportText(exporter.Request{Session: "s", Format: "vscode"}))
	return path
}

func TestForgetLeavesNoByte(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	window := w.StartWindow("")
	path := w.Save("s", "regretword *tag: regretword*")
	w.Save("kept", "apple")
	w.Write(w.TranscriptPath("s"), w.Events("s", "regretword *tag: regretword*", "regretword"))
	w.StateDB(Titled("s", "regretword"))
	w.CloseWindow()
	ref := query.Ref{Session: "s", Turn: "1"}
	Must(w.Marks.Bookmark(w.T.Context(), ref, new("regretword"), false))
	Must(w.Marks.AddAction(w.T.Context(), ref, marks.ActionChange{Title: new("regretword")}))
	w.WantHits("regretword", "r-regretword")

	w.Refused(reply.Unconfirmed, ErrOf(w.Forget.Session(w.T.Context(), "s", false)))
	Must(w.Forget.Session(w.T.Context(), "s", true))
	w.WantNowhere("regretword")
	w.Always(func() {
		w.Extend(path, Push(w.Turn("more regretword")))
		w.StateDB(Titled("s", "regretword again"))
		w.Sync()
		w.WantSessions("kept")
		w.WantMembers(window, "r-apple")
	})
	w.WantNowhere("regretword")
}

func TestForgetTakesTheExportsThatJoinedTheSession(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Save("s", "regretword")
	w.Sync()
	path := exportFile(w)
	Must(w.Importer.Import(w.T.Context(), []string{path}, false))
	Must(w.Forget.Session(w.T.Context(), "s", true))
	Must(w.Importer.Import(w.T.Context(), []string{path}, false))
	w.Always(func() { w.WantSessions() })
	w.WantNowhere("regretword")
}

func TestForgetTakesThoseExportsWhileAnotherProcessRebuilds(t *testing.T) {
	t.Parallel()
	w, ctx := New(t, nil), t.Context()
	w.Save("s", "regretword")
	w.Sync()
	Must(w.Importer.Import(ctx, []string{exportFile(w)}, false))
	w.OK(w.Store.Update(ctx, (*catalog.Tx).Clear))
	w.OK(w.Store.Retry(ctx, func() error { return ErrOf(w.Forget.Session(ctx, "s", true)) }))
	w.WantNowhere("regretword")
}

func TestForgetTakesATranscriptUnderAnotherID(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	first := With(w.Turn("regretword"), "result", Obj{"metadata": Obj{"sessionId": "conversation"}})
	w.Write(w.LogPath("s"), Opening("s", first))
	w.Write(w.LogPath("fork"), Opening("fork", With(first, "requestId", "r-copy")))
	w.Write(w.TranscriptPath("conversation"), w.Events("conversation", "regretword", "About regretword."))
	w.Sync()
	w.WantSessions("s", "fork")
	Must(w.Forget.Session(w.T.Context(), "s", true))
	w.Always(func() { w.Sync(); w.WantSessions("fork") })
	Must(w.Forget.Session(w.T.Context(), "fork", true))
	w.Always(func() { w.Sync(); w.WantSessions() })
	w.WantNowhere("regretword")
}

func TestForgettingAForkLeavesTheOriginal(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	first := With(w.Turn("apple"), "result", Obj{"metadata": Obj{"sessionId": "s"}})
	w.Write(w.LogPath("s"), Opening("s", first))
	w.Write(w.LogPath("fork"), Opening("fork", With(first, "requestId", "r-copy"), w.Turn("regretword")))
	w.Write(w.TranscriptPath("s"), w.Events("s", "apple", "About apple."))
	w.Sync()
	Must(w.Forget.Session(w.T.Context(), "fork", true))
	w.Always(func() { w.WantSessions("s"); w.Equal("sources", len(w.Show("s").Sources), 2) })
	w.WantNowhere("regretword")
}

func TestForgettingTheOriginalLeavesItsFork(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	first := With(w.Turn("apple"), "result", Obj{"metadata": Obj{"sessionId": "s"}})
	w.Write(w.LogPath("s"), Opening("s", first, w.Turn("regretword")))
	w.Write(w.LogPath("fork"), Opening("fork", With(first, "requestId", "r-copy")))
	w.Write(w.TranscriptPath("s"), w.Events("s", "apple", "About apple.", "regretword", "About regretword."))
	w.Sync()
	Must(w.Forget.Session(w.T.Context(), "s", true))
	w.Always(func() { w.WantSessions("fork"); w.Equal("sources", len(w.Show("fork").Sources), 1) })
	w.WantNowhere("regretword")
}

func TestAForgottenSessionDoesNotReturnAsItsExport(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Save("s", "regretword")
	w.Sync()
	path := exportFile(w)
	Must(w.Forget.Session(t.Context(), "s", true))
	w.Holds("the import's errors", Line(Must(w.Importer.Import(t.Context(), []string{path}, false)).Errors), "was forgotten")
	w.WantNowhere("regretword")
}

func TestAFileThatCannotBeParsedCanBeForgotten(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Write(w.Storage("shop", "chatSessions", "bad.json"), `{"version":3,"requests":({"message":{"text":"regretword"}}]}`)
	w.Equal("errors", len(Must(w.Syncer.Sync(t.Context())).Errors), 1)
	Must(w.Forget.Session(t.Context(), "bad", true))
	unread, _, err := w.Status.Lag(t.Context())
	w.OK(err)
	w.Equal("files left to read", unread, 0)
	w.Sync()
	w.WantNowhere("regretword")
}

func TestForgettingAForkLeavesTheOriginalsExportAlone(t *testing.T) {
	t.Parallel()
	w, laptop := New(t, nil), New(t, nil)
	first := w.Turn("apple")
	w.Write(w.LogPath("s"), Opening("s", first, w.Turn("banana")))
	w.Write(w.LogPath("fork"), Opening("fork", first, w.Turn("regretword")))
	w.Sync()
	path := exportFile(w)
	Must(w.Forget.Session(t.Context(), "fork", true))
	w.Equal("errors", len(Must(w.Importer.Import(t.Context(), []string{path}, false)).Errors), 0)

	Must(laptop.Importer.Import(t.Context(), []string{path}, false))
	other := New(t, nil)
	other.Write(other.LogPath("fork"), w.Read(w.LogPath("fork")))
	other.Sync()
	Must(other.Forget.Session(t.Context(), "fork", true))
	Must(laptop.Importer.Import(t.Context(), []string{other.HomeDir}, true))
	laptop.WantHits("banana", "r-banana")
}

func TestVerifyNamesAForgetThatCouldNotFinish(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	window := w.StartWindow("")
	w.Save("s", "regretword")
	w.CloseWindow()
	manifest := w.WindowFile(window, "manifest.json")
	whole := w.Read(manifest)
	w.OK(os.Remove(manifest))
	w.OK(os.Mkdir(manifest, 0o700))
	w.Equal("forget failed", ErrOf(w.Forget.Session(t.Context(), "s", true)) != nil, true)
	w.Holds("damage", Line(Must(w.Repair.Verify(t.Context())).Damage), "forgotten but still stored")
	w.OK(os.Remove(manifest))
	w.Write(manifest, whole)
	w.Restart()
	w.WantNowhere("regretword")
}

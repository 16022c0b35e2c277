package ingest_test

import (
	"path/filepath"
	"strings"
	"testing"

	. "cce/engine/enginetest"
	"cce/engine/ingest"
	"cce/engine/query"
	"cce/engine/reply"
)

func TestImportOfAFolder(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	dir := filepath.Join(w.User, "backup")
	w.Write(filepath.Join(dir, "deep", "a.jsonl"), Opening("a", w.Turn("apple")))
	w.Write(filepath.Join(dir, "b.json"), Line(Snapshot("b", w.Turn("banana"))))
	w.Write(filepath.Join(dir, "package.json"), `{"name":"shop"}`)
	w.ImportTwice(dir)
	w.Always(func() { w.WantSessions("a", "b") })
	w.Refused(reply.NotFound, ErrOf(w.Importer.Import(w.T.Context(), []string{"absent"}, false)))
}

func TestImportOfAnotherJournal(t *testing.T) {
	t.Parallel()
	w, laptop := New(t, nil), New(t, nil)
	window := laptop.StartWindow("trip")
	laptop.Save("s", "apple")
	laptop.Save("regret", "regretword")
	laptop.CloseWindow()
	Must(laptop.Marks.Tag(w.T.Context(), query.Ref{Session: "s", Turn: "1"}, "keep", false))
	w.ImportTwice(laptop.HomeDir)
	w.Always(func() { w.WantMembers(window, "r-apple", "r-regretword"); w.WantHits("tag:keep", "r-apple") })

	Must(laptop.Forget.Session(w.T.Context(), "regret", true))
	w.Equal("pending", Must(w.Importer.Import(w.T.Context(), []string{laptop.HomeDir}, false)).PendingForgets, []string{"regret"})
	w.WantSessions("s", "regret")
	w.Equal("forgotten", Must(w.Importer.Import(w.T.Context(), []string{laptop.HomeDir}, true)).Forgotten, 1)
	w.Always(func() { w.WantSessions("s") })
	w.WantNowhere("regretword")
}

func TestImportBringsWhatTheOtherJournalGainedSince(t *testing.T) {
	t.Parallel()
	w, laptop := New(t, nil), New(t, nil)
	turns, path := laptop.Turns("apple", "banana"), laptop.Storage("shop", "chatSessions", "s.json")
	laptop.Write(path, Line(Snapshot("s", turns[0])))
	laptop.StartWindow("keeps the first generation")
	w.ImportTwice(laptop.HomeDir)
	laptop.Write(path, Line(Snapshot("s", turns...)))
	laptop.Sync()
	w.ImportTwice(laptop.HomeDir)
	w.Always(func() { w.WantTurns("s", "apple", "banana") })
}

func TestExportsIDBecomesAnAliasOfTheSessionThatArrivesLater(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	window, turns := Must(w.Windows.Start(w.T.Context(), "", "all")).Window.ID, w.Turns("apple", "banana")
	content := Line(Obj{"responderUsername": "GitHub Copilot", "requests": turns[:1]})
	former := Must(w.Importer.ImportUploads(w.T.Context(), []ingest.Upload{{Name: "chat.json", Content: strings.NewReader(content), Size: int64(len(content))}})).Sessions[0].ID
	Must(w.Marks.Tag(w.T.Context(), query.Ref{Session: former, Turn: "1"}, "keep", false))
	w.CloseWindow()
	w.Write(w.LogPath("s"), Opening("s", turns...))
	w.Sync()
	w.Always(func() {
		w.WantSessions("s")
		w.WantTurns(former, "apple", "banana")
		w.WantHits("tag:keep", "r-apple")
		w.WantMembers(window, "r-apple", "r-banana")
	})
	Must(w.Forget.Session(w.T.Context(), "s", true))
	w.WantNowhere("apple")
}

func TestLinesThatEndInABareCRAreRead(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Write(w.LogPath("log"), strings.ReplaceAll(Opening("log", w.Turn("one"))+Push(w.Turn("two")), "\n", "\r"))
	w.Write(w.TranscriptPath("events"), strings.ReplaceAll(w.Events("events", "three", "Yes"), "\n", "\r\r"))
	w.Sync()
	w.Always(func() {
		w.WantTurns("log", "one", "two")
		w.WantTurns("events", "three")
	})
}

package engine_test

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"cce/engine/ingest"
	"cce/engine/query"
	"cce/engine/reply"
)

// durable returns the journal's files, without the cache.
func (w *world) durable() map[string]string {
	w.t.Helper()
	w.shut()
	files := w.stored()
	w.open()
	maps.DeleteFunc(files, func(path, _ string) bool {
		return !strings.HasPrefix(path, w.journal()) || strings.HasPrefix(path, w.journal("cache"))
	})
	return files
}

func (w *world) importTwice(path string) {
	w.t.Helper()
	w.equal("errors", len(must(w.Importer.Import(w.t.Context(), []string{path}, false)).Errors), 0)
	before := w.durable()
	again := must(w.Importer.Import(w.t.Context(), []string{path}, false))
	w.equal("changes the second time", len(again.Sessions)+again.Marks+again.Windows, 0)
	w.equal("the journal is unchanged", maps.Equal(w.durable(), before), true)
}

func TestImportOfAFolder(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	dir := filepath.Join(w.user, "backup")
	w.write(filepath.Join(dir, "deep", "a.jsonl"), opening("a", w.turn("apple")))
	w.write(filepath.Join(dir, "b.json"), line(snapshot("b", w.turn("banana"))))
	w.write(filepath.Join(dir, "package.json"), `{"name":"shop"}`)
	w.importTwice(dir)
	w.always(func() { w.wantSessions("a", "b") })
	w.refused(reply.NotFound, errOf(w.Importer.Import(w.t.Context(), []string{"absent"}, false)))
}

func TestImportOfAnotherJournal(t *testing.T) {
	t.Parallel()
	w, laptop := newWorld(t), newWorld(t)
	window := laptop.startWindow("trip")
	laptop.save("s", "apple")
	laptop.save("regret", "regretword")
	laptop.closeWindow()
	must(laptop.Marks.Tag(w.t.Context(), query.Ref{Session: "s", Turn: "1"}, "keep", false))
	w.importTwice(laptop.home)
	w.always(func() { w.wantMembers(window, "r-apple", "r-regretword"); w.wantHits("tag:keep", "r-apple") })

	must(laptop.Forget.Session(w.t.Context(), "regret", true))
	w.equal("pending", must(w.Importer.Import(w.t.Context(), []string{laptop.home}, false)).PendingForgets, []string{"regret"})
	w.wantSessions("s", "regret")
	w.equal("forgotten", must(w.Importer.Import(w.t.Context(), []string{laptop.home}, true)).Forgotten, 1)
	w.always(func() { w.wantSessions("s") })
	w.wantNowhere("regretword")
}

func TestImportBringsWhatTheOtherJournalGainedSince(t *testing.T) {
	t.Parallel()
	w, laptop := newWorld(t), newWorld(t)
	turns, path := laptop.turns("apple", "banana"), laptop.storage("shop", "chatSessions", "s.json")
	laptop.write(path, line(snapshot("s", turns[0])))
	laptop.startWindow("keeps the first generation")
	w.importTwice(laptop.home)
	laptop.write(path, line(snapshot("s", turns...)))
	laptop.sync()
	w.importTwice(laptop.home)
	w.always(func() { w.wantTurns("s", "apple", "banana") })
}

func TestExportsIDBecomesAnAliasOfTheSessionThatArrivesLater(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	window, turns := must(w.Windows.Start(w.t.Context(), "", "all")).Window.ID, w.turns("apple", "banana")
	content := line(obj{"responderUsername": "GitHub Copilot", "requests": turns[:1]})
	former := must(w.Importer.ImportUploads(w.t.Context(), []ingest.Upload{{Name: "chat.json", Content: strings.NewReader(content), Size: int64(len(content))}})).Sessions[0].ID
	must(w.Marks.Tag(w.t.Context(), query.Ref{Session: former, Turn: "1"}, "keep", false))
	w.closeWindow()
	w.write(w.log("s"), opening("s", turns...))
	w.sync()
	w.always(func() {
		w.wantSessions("s")
		w.wantTurns(former, "apple", "banana")
		w.wantHits("tag:keep", "r-apple")
		w.wantMembers(window, "r-apple", "r-banana")
	})
	must(w.Forget.Session(w.t.Context(), "s", true))
	w.wantNowhere("apple")
}

func TestLinesThatEndInABareCRAreRead(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.log("log"), strings.ReplaceAll(opening("log", w.turn("one"))+push(w.turn("two")), "\n", "\r"))
	w.write(w.transcript("events"), strings.ReplaceAll(w.events("events", "three", "Yes"), "\n", "\r\r"))
	w.sync()
	w.always(func() {
		w.wantTurns("log", "one", "two")
		w.wantTurns("events", "three")
	})
}

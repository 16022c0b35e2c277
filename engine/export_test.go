package engine_test

import (
	"archive/zip"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"cce/engine/chat"
	"cce/engine/exporter"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/search"
)

func (w *world) export(request exporter.Request) string {
	w.t.Helper()
	var document strings.Builder
	w.ok(must(w.Exporter.Export(w.t.Context(), request)).Write(&document))
	return document.String()
}

func TestExportFormatsAndMasking(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	token, window := "ghp_"+strings.Repeat("aB3", 12), w.startWindow("work")
	path := w.save("s", "apple "+token, "banana")
	w.save("other", "cherry")
	w.closeWindow()
	for format, masks := range map[string]bool{"md": true, "html": true, "json": true, "vscode": true, "raw": false} {
		document := w.export(exporter.Request{Session: "s", Format: format})
		w.contains(format, document, "About apple.", "About banana.")
		w.equal(format+" is masked", !strings.Contains(document, token), masks)
		w.contains(format+" with secrets", w.export(exporter.Request{Session: "s", Format: format, KeepSecrets: true}), token)
	}
	w.equal("raw", w.export(exporter.Request{Session: "s", Format: "raw"}), read(path))
	w.refused(reply.BadRequest, errOf(w.Exporter.Export(t.Context(), exporter.Request{Session: "s/1", Format: "raw"})))
	found := w.export(exporter.Request{Search: "banana", Format: "md"})
	w.equal("a search holds just its hits", strings.Contains(found, "About banana.") && !strings.Contains(found, "About apple."), true)
	zipped := w.export(exporter.Request{Window: window, Format: "raw"})
	files := must(zip.NewReader(strings.NewReader(zipped), int64(len(zipped)))).File
	w.sameSet("zipped", each(files, func(file *zip.File) string { return file.Name }), []string{"s.jsonl", "other.jsonl"})
}

func TestVSCodeExportImportsAsTheSameChat(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.save("log", "apple", "banana")
	w.write(w.transcript("events"), w.events("events", "", "No prompt.", "cherry", "```go\nx := 1\n```"))
	w.sync()
	exchange := func(turn chat.Turn) string { return turn.Prompt + " → " + turn.Answer }
	for _, id := range []string{"log", "events"} {
		fresh := newWorld(t)
		path := filepath.Join(fresh.user, "chat.json")
		fresh.write(path, w.export(exporter.Request{Session: id, Format: "vscode"}))
		must(fresh.Importer.Import(w.t.Context(), []string{path}, false))
		w.equal(id, each(fresh.show("last").Turns, exchange), each(w.show(id).Turns, exchange))
	}
}

func TestVSCodeExportJoinsTheSessionThatItCameFrom(t *testing.T) {
	t.Parallel()
	for name, create := range map[string]func(*world){
		"log":        func(w *world) { w.save("s", "apple") },
		"transcript": func(w *world) { w.write(w.transcript("s"), w.events("s", "apple", "Red.")) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			create(w)
			w.sync()
			w.write(filepath.Join(w.user, "chat.json"), w.export(exporter.Request{Session: "s", Format: "vscode"}))
			must(w.Importer.Import(w.t.Context(), []string{"chat.json"}, false))
			w.always(func() { w.wantSessions("s"); w.wantTurns("s", "apple"); w.wantSuperseded() })
		})
	}
}

func TestImportingAnExportBackLosesNoEdit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	edit := obj{"kind": "textEditGroup", "uri": obj{"scheme": "file", "path": "/a.go"}, "edits": [][]obj{{{"text": "quokka"}}}}
	original := filepath.Join(w.user, "original.json")
	w.write(original, line(obj{"requests": []obj{with(w.turn("apple"), "response", []obj{{"value": "Editing."}, edit})}}))
	must(w.Importer.Import(t.Context(), []string{original}, false))
	exported := must(must(w.Exporter.Export(t.Context(), exporter.Request{Session: query.Last, Format: "vscode"})).Inline()).Document
	// The second is the chat after it was continued in the editor and exported there.
	for i, text := range []string{exported, strings.TrimSuffix(strings.TrimSpace(exported), "]\n}") + "," + line(w.turn("banana")) + "]}"} {
		again := filepath.Join(w.user, "again"+strconv.Itoa(i)+".json")
		w.write(again, text)
		must(w.Importer.Import(t.Context(), []string{again}, false))
		w.equal("turns", len(w.show(query.Last).AllTurns()), i+1)
		w.equal("edits found", must(w.Search.Find(t.Context(), "in:edit quokka", search.Options{})).Total, 1)
	}
}

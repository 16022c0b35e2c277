package exporter_test

import (
	"archive/zip"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"cce/engine/chat"
	. "cce/engine/enginetest"
	"cce/engine/exporter"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/search"
)

func TestExportFormatsAndMasking(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	token, window := "ghp_"+strings.Repeat("aB3", 12), w.StartWindow("work")
	path := w.Save("s", "apple "+token, "banana")
	w.Save("other", "cherry")
	w.CloseWindow()
	for format, masks := range map[string]bool{"md": true, "html": true, "json": true, "vscode": true, "raw": false} {
		document := w.ExportText(exporter.Request{Session: "s", Format: format})
		w.Holds(format, document, "About apple.", "About banana.")
		w.Equal(format+" is masked", !strings.Contains(document, token), masks)
		w.Holds(format+" with secrets", w.ExportText(exporter.Request{Session: "s", Format: format, KeepSecrets: true}), token)
	}
	w.Equal("raw", w.ExportText(exporter.Request{Session: "s", Format: "raw"}), w.Read(path))
	w.Refused(reply.BadRequest, ErrOf(w.Exporter.Export(t.Context(), exporter.Request{Session: "s/1", Format: "raw"})))
	found := w.ExportText(exporter.Request{Search: "banana", Format: "md"})
	w.Equal("a search holds just its hits", strings.Contains(found, "About banana.") && !strings.Contains(found, "About apple."), true)
	zipped := w.ExportText(exporter.Request{Window: window, Format: "raw"})
	files := Must(zip.NewReader(strings.NewReader(zipped), int64(len(zipped)))).File
	w.SameSet("zipped", Each(files, func(file *zip.File) string { return file.Name }), []string{"s.jsonl", "other.jsonl"})
}

func TestVSCodeExportImportsAsTheSameChat(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Save("log", "apple", "banana")
	w.Write(w.TranscriptPath("events"), w.Events("events", "", "No prompt.", "cherry", "```go\nx := 1\n```"))
	w.Sync()
	exchange := func(turn chat.Turn) string { return turn.Prompt + " → " + turn.Answer }
	for _, id := range []string{"log", "events"} {
		fresh := New(t, nil)
		path := filepath.Join(fresh.User, "chat.json")
		fresh.Write(path, w.ExportText(exporter.Request{Session: id, Format: "vscode"}))
		Must(fresh.Importer.Import(w.T.Context(), []string{path}, false))
		w.Equal(id, Each(fresh.Show("last").Turns, exchange), Each(w.Show(id).Turns, exchange))
	}
}

func TestVSCodeExportJoinsTheSessionThatItCameFrom(t *testing.T) {
	t.Parallel()
	for name, create := range map[string]func(*World){
		"log":        func(w *World) { w.Save("s", "apple") },
		"transcript": func(w *World) { w.Write(w.TranscriptPath("s"), w.Events("s", "apple", "Red.")) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := New(t, nil)
			create(w)
			w.Sync()
			w.Write(filepath.Join(w.User, "chat.json"), w.ExportText(exporter.Request{Session: "s", Format: "vscode"}))
			Must(w.Importer.Import(w.T.Context(), []string{"chat.json"}, false))
			w.Always(func() { w.WantSessions("s"); w.WantTurns("s", "apple"); w.WantSuperseded() })
		})
	}
}

func TestImportingAnExportBackLosesNoEdit(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	edit := Obj{"kind": "textEditGroup", "uri": Obj{"scheme": "file", "path": "/a.go"}, "edits": [][]Obj{{{"text": "quokka"}}}}
	original := filepath.Join(w.User, "original.json")
	w.Write(original, Line(Obj{"requests": []Obj{With(w.Turn("apple"), "response", []Obj{{"value": "Editing."}, edit})}}))
	Must(w.Importer.Import(t.Context(), []string{original}, false))
	exported := Must(Must(w.Exporter.Export(t.Context(), exporter.Request{Session: query.Last, Format: "vscode"})).Inline()).Document
	// The second is the chat after it was continued in the editor and exported there.
	for i, text := range []string{exported, strings.TrimSuffix(strings.TrimSpace(exported), "]\n}") + "," + Line(w.Turn("banana")) + "]}"} {
		again := filepath.Join(w.User, "again"+strconv.Itoa(i)+".json")
		w.Write(again, text)
		Must(w.Importer.Import(t.Context(), []string{again}, false))
		w.Equal("turns", len(w.Show(query.Last).AllTurns()), i+1)
		w.Equal("edits found", Must(w.Search.Find(t.Context(), "in:edit quokka", search.Options{})).Total, 1)
	}
}

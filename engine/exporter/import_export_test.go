package exporter_test

import (
	"path/filepath"
	"strings"
	"testing"

	"cce/engine/chat"
	. "cce/engine/enginetest"
	"cce/engine/exporter"
	"cce/engine/query"
)

func importDocument(w *World, name, document string) {
	w.T.Helper()
	w.Write(filepath.Join(w.User, name), document)
	w.Equal("problems", len(Must(w.Importer.Import(w.T.Context(), []string{name}, false)).Errors), 0)
}

func TestJSONExportImportsAsTheSameChat(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	window := w.StartWindow("work")
	first := With(w.Turn("apple"), "result", Obj{"metadata": Obj{"responseId": "answer-1"}})
	w.Write(w.LogPath("s"), Opening("s", first, ran(w.Turn("banana"), "make test", 2)))
	w.Save("other", "cherry")
	w.CloseWindow()
	for name, request := range map[string]exporter.Request{
		"session": {Session: "s", Format: "json"}, "window": {Window: window, Format: "json"}, "vscode": {Session: "s", Format: "vscode"},
	} {
		fresh := New(t, nil)
		importDocument(fresh, "saved.json", "\ufeff"+strings.ReplaceAll(w.ExportText(request), "\n", "\r\n"))
		id := map[bool]string{true: "s", false: query.Last}[request.Format == "json"]
		identity := func(turn chat.Turn) string {
			return turn.ID + turn.Time.String() + turn.Trace.Response + turn.Prompt + turn.Answer
		}
		fresh.Always(func() {
			got := fresh.Show(id)
			w.Equal(name, Each(got.Turns, identity), Each(w.Show("s").Turns, identity))
			w.Equal(name+" response id", got.Turns[0].Trace.Response, "answer-1")
			if request.Format == "json" {
				w.Equal(name+" parts", Line(got.Turns[1].Parts), Line(w.Show("s").Turns[1].Parts))
				w.Equal(name+" format", got.Format, chat.FormatExport)
			}
		})
		if name == "window" {
			fresh.WantTurns("other", "cherry")
		}
	}
}

func TestAPartialExportTakesNothingFromItsSession(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	prompts := []string{"apple " + madeUpToken, "banana " + madeUpToken, "cherry"}
	w.Write(w.LogPath("s"), Opening("s", w.Turns(prompts...)...))
	w.Sync()
	for name, request := range map[string]exporter.Request{"first": {Session: "s/1"}, "last": {Session: "s/3"}, "found": {Search: "banana"}} {
		request.Format = "json"
		importDocument(w, name+".json", w.ExportText(request))
	}
	w.Always(func() { w.WantSessions("s"); w.WantTurns("s", prompts...); w.WantSuperseded() })
	w.Equal("title", w.Show("s").Title, prompts[0])
}

func TestAMaskedExportJoinsTheSessionThatItCameFrom(t *testing.T) {
	t.Parallel()
	prompt := "use " + madeUpToken
	for name, create := range map[string]func(*World){
		"log": func(w *World) {
			w.Write(w.LogPath("s"), Opening("s", Answered(w.Turn(prompt), "Is "+madeUpToken+" new?")))
		},
		"transcript": func(w *World) { w.Write(w.TranscriptPath("s"), w.Events("s", prompt, "Done.")) },
	} {
		for _, format := range []string{"json", "vscode"} {
			t.Run(name+" "+format, func(t *testing.T) {
				t.Parallel()
				w := New(t, nil)
				create(w)
				w.Sync()
				importDocument(w, "saved.json", w.ExportText(exporter.Request{Session: "s", Format: format}))
				w.Always(func() { w.WantSessions("s"); w.WantTurns("s", prompt); w.WantSuperseded() })
			})
		}
	}
}

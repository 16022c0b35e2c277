package engine_test

import (
	"path/filepath"
	"strings"
	"testing"

	"cce/engine/chat"
	"cce/engine/exporter"
	"cce/engine/query"
)

func (w *world) importDocument(name, document string) {
	w.t.Helper()
	w.write(filepath.Join(w.user, name), document)
	w.equal("problems", len(must(w.Importer.Import(w.t.Context(), []string{name}, false)).Errors), 0)
}

func TestJSONExportImportsAsTheSameChat(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	window := w.startWindow("work")
	first := with(w.turn("apple"), "result", obj{"metadata": obj{"responseId": "answer-1"}})
	w.write(w.log("s"), opening("s", first, ran(w.turn("banana"), "make test", 2)))
	w.save("other", "cherry")
	w.closeWindow()
	for name, request := range map[string]exporter.Request{
		"session": {Session: "s", Format: "json"}, "window": {Window: window, Format: "json"}, "vscode": {Session: "s", Format: "vscode"},
	} {
		fresh := newWorld(t)
		fresh.importDocument("saved.json", "\ufeff"+strings.ReplaceAll(w.export(request), "\n", "\r\n"))
		id := map[bool]string{true: "s", false: query.Last}[request.Format == "json"]
		identity := func(turn chat.Turn) string {
			return turn.ID + turn.Time.String() + turn.Trace.Response + turn.Prompt + turn.Answer
		}
		fresh.always(func() {
			got := fresh.show(id)
			w.equal(name, each(got.Turns, identity), each(w.show("s").Turns, identity))
			w.equal(name+" response id", got.Turns[0].Trace.Response, "answer-1")
			if request.Format == "json" {
				w.equal(name+" parts", line(got.Turns[1].Parts), line(w.show("s").Turns[1].Parts))
				w.equal(name+" format", got.Format, chat.FormatExport)
			}
		})
		if name == "window" {
			fresh.wantTurns("other", "cherry")
		}
	}
}

func TestAPartialExportTakesNothingFromItsSession(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	prompts := []string{"apple " + madeUpToken, "banana " + madeUpToken, "cherry"}
	w.write(w.log("s"), opening("s", w.turns(prompts...)...))
	w.sync()
	for name, request := range map[string]exporter.Request{"first": {Session: "s/1"}, "last": {Session: "s/3"}, "found": {Search: "banana"}} {
		request.Format = "json"
		w.importDocument(name+".json", w.export(request))
	}
	w.always(func() { w.wantSessions("s"); w.wantTurns("s", prompts...); w.wantSuperseded() })
	w.equal("title", w.show("s").Title, prompts[0])
}

func TestAMaskedExportJoinsTheSessionThatItCameFrom(t *testing.T) {
	t.Parallel()
	prompt := "use " + madeUpToken
	for name, create := range map[string]func(*world){
		"log":        func(w *world) { w.write(w.log("s"), opening("s", answered(w.turn(prompt), "Is "+madeUpToken+" new?"))) },
		"transcript": func(w *world) { w.write(w.transcript("s"), w.events("s", prompt, "Done.")) },
	} {
		for _, format := range []string{"json", "vscode"} {
			t.Run(name+" "+format, func(t *testing.T) {
				t.Parallel()
				w := newWorld(t)
				create(w)
				w.sync()
				w.importDocument("saved.json", w.export(exporter.Request{Session: "s", Format: format}))
				w.always(func() { w.wantSessions("s"); w.wantTurns("s", prompt); w.wantSuperseded() })
			})
		}
	}
}

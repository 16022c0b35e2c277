package engine_test

import (
	"path/filepath"
	"strings"
	"testing"

	"cce/engine/exporter"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/search"
)

var (
	madeUpToken   = "dop_v1_" + strings.Repeat("9f8e", 16)
	sharedFormats = []string{"md", "html", "json", "vscode"}
)

func (w *world) lacksAll(what, text string, unwanted ...string) {
	w.t.Helper()
	for _, piece := range unwanted {
		if strings.Contains(text, piece) {
			w.t.Errorf("%s holds %q:\n%s", what, piece, text)
		}
	}
}

func ran(request obj, command string, exit int) obj {
	return with(request, "response", []obj{{"value": "Running it."}, {
		"kind": "toolInvocationSerialized", "toolId": "run_in_terminal", "toolCallId": "c1", "isComplete": true, "isConfirmed": true,
		"toolSpecificData": obj{"kind": "terminal", "commandLine": obj{"original": command}, "terminalCommandState": obj{"exitCode": exit}},
	}})
}

func TestExportsHoldOnlyTheConversation(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	window := w.startWindow("work")
	w.write(w.log("s"), opening("s", w.turns("apple fruit", "regretted fruit *tag: withdrawn*")...)+resend(1, w.turn("cherry fruit *tag: kept*")))
	w.sync()
	for _, ref := range []query.Ref{{Session: "s"}, {Session: "s", Turn: "1"}} {
		must(w.Marks.Bookmark(t.Context(), ref, new("my own aside"), false))
	}
	w.closeWindow()
	for _, format := range sharedFormats {
		for _, request := range []exporter.Request{{Session: "s"}, {Session: "s", KeepSecrets: true}, {Window: window}, {Search: "fruit"}} {
			request.Format = format
			document := w.export(request)
			w.contains(format, document, "About apple.", "About cherry.")
			w.lacksAll(format, document, "regretted", "withdrawn", "aside")
		}
	}
	w.refused(reply.NotFound, errOf(w.Exporter.Export(t.Context(), exporter.Request{Search: "regretted", Format: "md"})))
	log := must(w.Windows.WorkLog(t.Context(), window))
	w.contains("the log", log.Markdown, "**kept**")
	w.lacksAll("the log", log.Markdown, "regretted", "withdrawn")
	for _, name := range []string{"s.json", "s.md"} {
		w.contains("the window's own "+name, read(filepath.Join(filepath.Dir(log.ManifestPath), name)), "regretted", "my own aside")
	}
}

func TestNoCutLeavesHalfASecret(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	window := w.startWindow("work")
	padded := func(word string, size int) string { return word + strings.Repeat(" x", size/2) + " " + madeUpToken }
	w.write(w.log("s"), opening("s", w.turn(padded("title", 170)), w.turn(padded("headline", 110)), w.turn(padded("moment", 170)+" *tag: key*"), ran(w.turn("run"), padded("echo", 130), 1)))
	w.closeWindow()
	half := madeUpToken[:12]
	for _, format := range sharedFormats {
		for _, ref := range []string{"s", "s/2"} {
			document := must(w.Exporter.Export(t.Context(), exporter.Request{Session: ref, Format: format}))
			w.lacksAll(format, must(document.Inline()).Document, half)
		}
	}
	log := must(w.Windows.WorkLog(t.Context(), window)).Markdown
	w.contains("the log", log, "headline x", "**key**: moment x", "echo x")
	w.lacksAll("the log", log, half[len("dop_v1_"):])
}

func TestColourCodesAreNeitherExportedNorIndexed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	terminal := obj{"kind": "terminalCommand", "command": "make", "output": "a \x1b[31mmismatch\x1b[0m here"}
	w.write(w.log("s"), opening("s", with(w.turn("why \x1b[1mtimeout\x1b[0m"), "variableData", obj{"variables": []obj{terminal}})))
	w.sync()
	document := w.export(exporter.Request{Session: "s", Format: "md"})
	w.contains("md", document, "a mismatch here", "why timeout")
	w.lacksAll("md", document, "\x1b", "[1m")
	w.equal("hits", must(w.Search.Find(t.Context(), `"mismatch" "timeout"`, search.Options{})).Total, 1)
	shown := w.show("s")
	w.equal("title and headline", []string{shown.Title, shown.Turns[0].Headline()}, []string{"why timeout", "why timeout"})
}

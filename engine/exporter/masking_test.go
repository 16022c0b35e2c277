package exporter_test

import (
	"path/filepath"
	"strings"
	"testing"

	. "cce/engine/enginetest"
	"cce/engine/exporter"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/search"
)

var (
	madeUpToken   = "dop_v1_" + strings.Repeat("9f8e", 16)
	sharedFormats = []string{"md", "html", "json", "vscode"}
)

func lacksAll(w *World, what, text string, unwanted ...string) {
	w.T.Helper()
	for _, piece := range unwanted {
		if strings.Contains(text, piece) {
			w.T.Errorf("%s holds %q:\n%s", what, piece, text)
		}
	}
}

func ran(request Obj, command string, exit int) Obj {
	return With(request, "response", []Obj{{"value": "Running it."}, {
		"kind": "toolInvocationSerialized", "toolId": "run_in_terminal", "toolCallId": "c1", "isComplete": true, "isConfirmed": true,
		"toolSpecificData": Obj{"kind": "terminal", "commandLine": Obj{"original": command}, "terminalCommandState": Obj{"exitCode": exit}},
	}})
}

func TestExportsHoldOnlyTheConversation(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	window := w.StartWindow("work")
	w.Write(w.LogPath("s"), Opening("s", w.Turns("apple fruit", "regretted fruit *tag: withdrawn*")...)+Resend(1, w.Turn("cherry fruit *tag: kept*")))
	w.Sync()
	for _, ref := range []query.Ref{{Session: "s"}, {Session: "s", Turn: "1"}} {
		Must(w.Marks.Bookmark(t.Context(), ref, new("my own aside"), false))
	}
	w.CloseWindow()
	for _, format := range sharedFormats {
		for _, request := range []exporter.Request{{Session: "s"}, {Session: "s", KeepSecrets: true}, {Window: window}, {Search: "fruit"}} {
			request.Format = format
			document := w.ExportText(request)
			w.Holds(format, document, "About apple.", "About cherry.")
			lacksAll(w, format, document, "regretted", "withdrawn", "aside")
		}
	}
	w.Refused(reply.NotFound, ErrOf(w.Exporter.Export(t.Context(), exporter.Request{Search: "regretted", Format: "md"})))
	log := Must(w.Windows.WorkLog(t.Context(), window))
	w.Holds("the log", log.Markdown, "**kept**")
	lacksAll(w, "the log", log.Markdown, "regretted", "withdrawn")
	for _, name := range []string{"s.json", "s.md"} {
		w.Holds("the window's own "+name, w.Read(filepath.Join(filepath.Dir(log.ManifestPath), name)), "regretted", "my own aside")
	}
}

func TestNoCutLeavesHalfASecret(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	window := w.StartWindow("work")
	padded := func(word string, size int) string { return word + strings.Repeat(" x", size/2) + " " + madeUpToken }
	w.Write(w.LogPath("s"), Opening("s", w.Turn(padded("title", 170)), w.Turn(padded("headline", 110)), w.Turn(padded("moment", 170)+" *tag: key*"), ran(w.Turn("run"), padded("echo", 130), 1)))
	w.CloseWindow()
	half := madeUpToken[:12]
	for _, format := range sharedFormats {
		for _, ref := range []string{"s", "s/2"} {
			document := Must(w.Exporter.Export(t.Context(), exporter.Request{Session: ref, Format: format}))
			lacksAll(w, format, Must(document.Inline()).Document, half)
		}
	}
	log := Must(w.Windows.WorkLog(t.Context(), window)).Markdown
	w.Holds("the log", log, "headline x", "**key**: moment x", "echo x")
	lacksAll(w, "the log", log, half[len("dop_v1_"):])
}

func TestColourCodesAreNeitherExportedNorIndexed(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	terminal := Obj{"kind": "terminalCommand", "command": "make", "output": "a \x1b[31mmismatch\x1b[0m here"}
	w.Write(w.LogPath("s"), Opening("s", With(w.Turn("why \x1b[1mtimeout\x1b[0m"), "variableData", Obj{"variables": []Obj{terminal}})))
	w.Sync()
	document := w.ExportText(exporter.Request{Session: "s", Format: "md"})
	w.Holds("md", document, "a mismatch here", "why timeout")
	lacksAll(w, "md", document, "\x1b", "[1m")
	w.Equal("hits", Must(w.Search.Find(t.Context(), `"mismatch" "timeout"`, search.Options{})).Total, 1)
	shown := w.Show("s")
	w.Equal("title and headline", []string{shown.Title, shown.Turns[0].Headline()}, []string{"why timeout", "why timeout"})
}

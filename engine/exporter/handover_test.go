package exporter_test

import (
	"bytes"
	"encoding/base64"
	"strings"
	"testing"

	"cce/engine/chat"
	. "cce/engine/enginetest"
	"cce/engine/exporter"
	"cce/engine/ingest"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/usage"
)

func asJSON(w *World, ref string) string {
	w.T.Helper()
	return w.ExportText(exporter.Request{Session: ref, Format: "json"})
}

func upload(w *World, documents ...string) result.Sync {
	w.T.Helper()
	var uploads []ingest.Upload
	for _, document := range documents {
		uploads = append(uploads, ingest.Upload{Name: "chat.json", Content: strings.NewReader(document), Size: int64(len(document))})
	}
	report := Must(w.Importer.ImportUploads(w.T.Context(), uploads))
	w.Equal("problems", len(report.Errors)+len(report.Warnings), 0)
	return report
}

// wantSameText names the first line on which two documents differ.
func wantSameText(w *World, what, got, want string) {
	w.T.Helper()
	wanted := strings.Split(want, "\n")
	for i, line := range strings.Split(got, "\n") {
		if line != wanted[min(i, len(wanted)-1)] {
			w.T.Errorf("%s, line %d: got %.300s, want %.300s", what, i+1, line, wanted[min(i, len(wanted)-1)])
			return
		}
	}
	w.Equal(what+": length", len(got), len(want))
}

func TestTheCorpusIsHandedOverWhole(t *testing.T) {
	t.Parallel()
	w, colleague := New(t, nil), New(t, nil)
	w.ImportCorpus()
	sessions := Must(w.Snapshots.Current(t.Context())).Sessions
	conversation := func(id string) string {
		session := w.Show(id)
		return strings.ReplaceAll(Line([]any{session.Title, session.Usage, session.AllTurns()}), `,"`, "\n")
	}
	total := func(of *World) string {
		return Line(Must(of.Usage.Report(t.Context(), usage.Request{})).Total.OutputTokens)
	}
	var documents, conversations []string
	for _, session := range sessions {
		documents, conversations = append(documents, asJSON(w, session.ID)), append(conversations, conversation(session.ID))
	}
	before := total(w)
	upload(colleague, documents...)
	upload(w, documents...)
	w.Equal("changes the second time", len(upload(colleague, documents...).Sessions), 0)
	w.Equal("sessions", len(Must(w.Snapshots.Current(t.Context())).Sessions), len(sessions))
	w.Equal("tokens beside the originals", total(w), before)
	for i, session := range sessions {
		wantSameText(w, session.ID+" exported again", asJSON(colleague, session.ID), documents[i])
		wantSameText(w, session.ID+" beside its export", conversation(session.ID), conversations[i])
	}
}

func TestAnExportCarriesImagesTagsAndTitle(t *testing.T) {
	t.Parallel()
	w, colleague, ctx := New(t, nil), New(t, nil), t.Context()
	png := []byte("\x89PNG\r\n\x1a\n a small picture")
	pasted := With(w.Turn("apple *tag: kept* *tag: dropped*"), "variableData", Obj{"variables": []Obj{
		{"kind": "image", "name": "shot.png", "value": Obj{"$base64": base64.StdEncoding.EncodeToString(png)}},
	}})
	w.Write(w.LogPath("s"), Opening("s", pasted, w.Turn("banana")))
	w.Sync()
	first := query.Ref{Session: "s", Turn: "1"}
	Must(w.Marks.Tag(ctx, first, "added", false))
	Must(w.Marks.Tag(ctx, first, "dropped", true))
	Must(w.Marks.Tag(ctx, query.Ref{Session: "s"}, "whole", false))
	Must(w.Marks.Rename(ctx, "s", "Fruit"))
	document := asJSON(w, "s")
	shown := Line(reply.Of(ctx, result.Export{Document: document}, nil))
	upload(colleague, shown)
	colleague.Always(func() {
		got := colleague.Show("s")
		w.Equal("title and tags", []any{got.Title, got.Tags, got.Turns[0].Tags}, []any{"Fruit", []string{"whole"}, []string{"added", "kept"}})
		if image := Must(colleague.Sessions.Image(ctx, "s", got.Turns[0].Attachments[0].Image)); !bytes.Equal(image, png) {
			t.Errorf("the image is %q", image)
		}
		wantSameText(w, "exported again", asJSON(colleague, "s"), document)
	})
}

func TestExportsOfPartsAddUpAndTakeNothingAway(t *testing.T) {
	t.Parallel()
	w, colleague := New(t, nil), New(t, nil)
	turns := w.Turns("apple pie", "banana", "cherry", "date pie")
	w.Write(w.LogPath("s"), Opening("s", turns[0], turns[1], w.Turn("edited away")))
	w.Sync()
	w.Write(w.LogPath("s"), Opening("s", turns[:3]...))
	w.Sync()
	earlier, replaced := asJSON(w, "s"), asJSON(w, "s/"+w.Show("s").Superseded[0].ID)
	w.Write(w.LogPath("s"), Opening("s", turns...))
	w.Sync()

	upload(colleague, replaced)
	colleague.WantTurns("s", "edited away")
	for _, document := range []string{earlier, w.ExportText(exporter.Request{Search: "pie", Format: "json"}), asJSON(w, "s/1")} {
		upload(colleague, document)
	}
	colleague.Always(func() {
		colleague.WantTurns("s", "apple pie", "banana", "cherry", "date pie")
		colleague.WantSuperseded("edited away")
	})
	w.Holds("passed on", asJSON(colleague, "s"), `"partial": true`)
}

func TestAnExportThatNamesNoAgentIsThatOfItsFormat(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	upload(w, `{"id":"s","aliases":[],"format":"`+string(chat.FormatCLI)+`","turns":[{"id":"a","prompt":"Why?","answer":"Because."}]}`)
	w.Equal("agent", w.Show(query.Last).Agent, "copilot-cli")
}

package ingest_test

import (
	"path/filepath"
	"strings"
	"testing"

	. "cce/engine/enginetest"
	"cce/engine/query"
	"cce/engine/result"
	"cce/engine/usage"
)

func TestStateDatabaseGivesLegacySessionsAndTitles(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Save("s", "apple")
	w.StateDB(Titled("s", "Orchard"))
	w.StateDB(Obj{"interactive.sessions": []Obj{Snapshot("old", w.Turn("banana"))}, "other.extension": "unrelatedvalue"})
	w.Sync()
	w.Always(func() { w.WantTurns("old", "banana"); w.Equal("title", w.Show("s").Title, "Orchard") })
	w.WantNowhere("unrelatedvalue")
}

func TestCLISessionHasItsFolderAndTitle(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	dir := filepath.Join(w.User, ".copilot", "session-state", "s")
	w.Write(filepath.Join(dir, "workspace.yaml"), "id: s\nname: Orchard\n")
	w.Write(filepath.Join(dir, "events.jsonl"), strings.Replace(w.Events("s", "apple", "Red."), `"vscodeVersion":"1.110.0"`, `"context":`+strings.TrimSpace(Line(Obj{"cwd": w.ProjectDir("tool")})), 1))
	w.Sync()
	w.Always(func() {
		w.WantTurns("s", "apple")
		w.Equal("workspace", w.Show("s").Workspace.Name, "tool")
		w.Equal("title", w.Show("s").Title, "Orchard")
		w.Equal("recovered", w.Show("s").Recovered, false)
	})
}

func TestTranscriptRecoversAStubAndKeepsItsMarks(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	first := w.Turn("apple")
	w.Write(w.LogPath("s"), Opening("s"))
	w.Write(w.TranscriptPath("s"), w.Events("s", "apple", "About apple."))
	w.Sync()
	w.Always(func() { w.WantTurns("s", "apple"); w.Equal("recovered", w.Show("s").Recovered, true) })
	former := Must(w.Marks.Tag(w.T.Context(), query.Ref{Session: "s", Turn: "1"}, "keep", false)).TurnID
	w.Extend(w.LogPath("s"), Push(first))
	w.Sync()
	w.Always(func() {
		w.WantTurns("s", "apple")
		w.WantHits("tag:keep", "r-apple")
		w.Equal("recovered", w.Show("s").Recovered, false)
		w.Equal("the former id's turn", Must(w.Sessions.Passage(w.T.Context(), query.Ref{Session: "s", Turn: former}, 1)).Target, "r-apple")
	})
}

func TestTranscriptWithoutItsFirstPromptIsNotDoubled(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	first := w.Turn("apple")
	w.Write(w.TranscriptPath("s"), w.Events("s", "", "About apple.", "banana", "About banana."))
	w.Sync()
	w.Always(func() { w.WantTurns("s", "", "banana") })
	w.Write(w.LogPath("s"), Opening("s", first, w.Turn("banana")))
	w.Sync()
	w.Always(func() { w.WantTurns("s", "apple", "banana"); w.WantSuperseded() })
}

func TestForkStaysSeparateAndCostsOnce(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	first := With(With(w.Turn("apple"), "completionTokens", 100), "result", Obj{"metadata": Obj{"sessionId": "s", "responseId": "answer-1"}})
	w.Write(w.LogPath("s"), Opening("s", first))
	w.Write(w.LogPath("fork"), Opening("fork", With(first, "requestId", "r-copy"), w.Turn("banana")))
	w.Sync()
	w.Always(func() {
		w.WantSessions("s", "fork")
		w.Equal("usage", result.Cost(Must(w.Usage.Report(w.T.Context(), usage.Request{})).Total.Usage), []string{"100 tokens out"})
	})
}

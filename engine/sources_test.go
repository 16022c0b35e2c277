package engine_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cce/engine/query"
)

func (w *world) stateDB(values obj) {
	w.t.Helper()
	path := w.storage("shop", "state.vscdb")
	db := must(sql.Open("sqlite", path))
	must(db.ExecContext(w.t.Context(), "CREATE TABLE IF NOT EXISTS ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)"))
	for key, value := range values {
		must(db.ExecContext(w.t.Context(), "INSERT INTO ItemTable VALUES (?, ?)", key, line(value)))
	}
	w.ok(db.Close())
	now := w.pass(time.Second)
	w.ok(os.Chtimes(path, now, now))
}

func titled(id, title string) obj {
	return obj{"chat.ChatSessionStore.index": obj{"version": 1, "entries": obj{id: obj{"sessionId": id, "title": title}}}}
}

func TestStateDatabaseGivesLegacySessionsAndTitles(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.save("s", "apple")
	w.stateDB(titled("s", "Orchard"))
	w.stateDB(obj{"interactive.sessions": []obj{snapshot("old", w.turn("banana"))}, "other.extension": "unrelatedvalue"})
	w.sync()
	w.always(func() { w.wantTurns("old", "banana"); w.equal("title", w.show("s").Title, "Orchard") })
	w.wantNowhere("unrelatedvalue")
}

func TestCLISessionHasItsFolderAndTitle(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	dir := filepath.Join(w.user, ".copilot", "session-state", "s")
	w.write(filepath.Join(dir, "workspace.yaml"), "id: s\nname: Orchard\n")
	w.write(filepath.Join(dir, "events.jsonl"), strings.Replace(w.events("s", "apple", "Red."), `"vscodeVersion":"1.110.0"`, `"context":`+strings.TrimSpace(line(obj{"cwd": w.project("tool")})), 1))
	w.sync()
	w.always(func() {
		w.wantTurns("s", "apple")
		w.equal("workspace", w.show("s").Workspace.Name, "tool")
		w.equal("title", w.show("s").Title, "Orchard")
		w.equal("recovered", w.show("s").Recovered, false)
	})
}

func TestTranscriptRecoversAStubAndKeepsItsMarks(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := w.turn("apple")
	w.write(w.log("s"), opening("s"))
	w.write(w.transcript("s"), w.events("s", "apple", "About apple."))
	w.sync()
	w.always(func() { w.wantTurns("s", "apple"); w.equal("recovered", w.show("s").Recovered, true) })
	former := must(w.Marks.Tag(w.t.Context(), query.Ref{Session: "s", Turn: "1"}, "keep", false)).TurnID
	w.extend(w.log("s"), push(first))
	w.sync()
	w.always(func() {
		w.wantTurns("s", "apple")
		w.wantHits("tag:keep", "r-apple")
		w.equal("recovered", w.show("s").Recovered, false)
		w.equal("the former id's turn", must(w.Sessions.Passage(w.t.Context(), query.Ref{Session: "s", Turn: former}, 1)).Target, "r-apple")
	})
}

func TestTranscriptWithoutItsFirstPromptIsNotDoubled(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := w.turn("apple")
	w.write(w.transcript("s"), w.events("s", "", "About apple.", "banana", "About banana."))
	w.sync()
	w.always(func() { w.wantTurns("s", "", "banana") })
	w.write(w.log("s"), opening("s", first, w.turn("banana")))
	w.sync()
	w.always(func() { w.wantTurns("s", "apple", "banana"); w.wantSuperseded() })
}

func TestForkStaysSeparateAndCostsOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := with(with(w.turn("apple"), "completionTokens", 100), "result", obj{"metadata": obj{"sessionId": "s", "responseId": "answer-1"}})
	w.write(w.log("s"), opening("s", first))
	w.write(w.log("fork"), opening("fork", with(first, "requestId", "r-copy"), w.turn("banana")))
	w.sync()
	w.always(func() {
		w.wantSessions("s", "fork")
		w.equal("usage", must(w.Timeline.Usage(w.t.Context(), "", 0)).Total.Figures(), []string{"2", "unknown", "100", "unknown"})
	})
}

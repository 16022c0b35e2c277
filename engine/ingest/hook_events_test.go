package ingest_test

import (
	"path/filepath"
	"strings"
	"testing"

	"cce/engine/chat"
	"cce/engine/config"
	. "cce/engine/enginetest"
)

func queueEvent(session, transcript, folder string) string {
	return Line(Obj{"at": "2026-03-10T12:00:00Z", "event": chat.Stop, "session_id": session, "transcript_path": transcript, "cwd": folder})
}

func TestAnEventBringsItsTranscriptAndFolder(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	queue, elsewhere := w.InJournal("hook-queue.jsonl"), func(name string) string { return filepath.Join(w.User, "elsewhere", "transcripts", name) }
	w.OK(w.Home.SaveSettings(config.Change{Exclude: []string{"diary"}}))
	w.Save("known", "one")
	w.Write(elsewhere("known.jsonl"), w.Events("known", "one", "Answer to one"))
	w.Write(elsewhere("far.jsonl"), w.Events("far", "two", "Yes"))
	w.Write(elsewhere("secret.jsonl"), w.Events("secret", "walrus", "Yes"))
	w.Write(elsewhere("keys.json"), `{"password": "narwhal"}`)
	w.Write(filepath.Join(w.User, ".vscode-server", "data", "User", "workspaceStorage", "abc", "GitHub.copilot-chat", "transcripts", "remote.jsonl"), w.Events("remote", "three", "Yes"))
	half := queueEvent("far", elsewhere("far.jsonl"), w.ProjectDir("blog"))
	w.Write(queue, "not an event\n", queueEvent("known", elsewhere("known.jsonl"), w.ProjectDir("other")), queueEvent("remote", "", w.ProjectDir("blog")),
		queueEvent("secret", elsewhere("secret.jsonl"), w.ProjectDir("diary")), queueEvent("keys", elsewhere("keys.json"), ""), queueEvent("gone", elsewhere("gone.jsonl"), ""), half[:40])
	Must(w.Syncer.Sync(t.Context()))
	w.WantProject("", "known", "remote")

	w.Extend(queue, half[40:])
	w.Restart()
	w.Sync()
	w.Extend(queue, half)
	w.Sync()
	w.Always(func() {
		w.WantProject("shop", "known")
		w.WantProject("blog", "far", "remote")
		w.WantTurns("known", "one")
		w.WantTurns("far", "two")
		w.Equal("the folder", w.Show("remote").Workspace.Name, "blog")
	})
	w.WantNowhere("walrus")
	w.WantNowhere("narwhal")
}

func TestTheQueueIsTrimmedOnceWorkedOff(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	queue := w.InJournal("hook-queue.jsonl")
	w.Write(queue, strings.Repeat(queueEvent("s", "", ""), 1000), `{"event":"Sto`)
	w.Sync()
	w.Equal("what is left", w.Read(queue), `{"event":"Sto`)
	w.Extend(queue, "p\"}\n")
	backlog := Must(w.Journal.HookQueue.Backlog(t.Context()))
	w.Equal("the backlog", len(backlog.Events), 1)
	w.Equal("last seen", backlog.LastSeen.String(), "2026-03-10T12:00:00.000Z")
}

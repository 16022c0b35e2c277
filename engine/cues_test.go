package engine_test

import (
	"path/filepath"
	"strings"
	"testing"

	"cce/engine/chat"
	"cce/engine/config"
)

func (w *world) cue(session, transcript, folder string) string {
	return line(obj{"at": "2026-03-10T12:00:00Z", "event": chat.Stop, "session_id": session, "transcript_path": transcript, "cwd": folder})
}

func TestAnEventBringsItsTranscriptAndFolder(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	queue, elsewhere := w.journal("hook-queue.jsonl"), func(name string) string { return filepath.Join(w.user, "elsewhere", "transcripts", name) }
	w.ok(w.Home.SaveSettings(config.Change{Exclude: []string{"diary"}}))
	w.save("known", "one")
	w.write(elsewhere("known.jsonl"), w.events("known", "one", "Answer to one"))
	w.write(elsewhere("far.jsonl"), w.events("far", "two", "Yes"))
	w.write(elsewhere("secret.jsonl"), w.events("secret", "walrus", "Yes"))
	w.write(elsewhere("keys.json"), `{"password": "narwhal"}`)
	w.write(filepath.Join(w.user, ".vscode-server", "data", "User", "workspaceStorage", "abc", "GitHub.copilot-chat", "transcripts", "remote.jsonl"), w.events("remote", "three", "Yes"))
	half := w.cue("far", elsewhere("far.jsonl"), w.project("blog"))
	w.write(queue, "not an event\n", w.cue("known", elsewhere("known.jsonl"), w.project("other")), w.cue("remote", "", w.project("blog")),
		w.cue("secret", elsewhere("secret.jsonl"), w.project("diary")), w.cue("keys", elsewhere("keys.json"), ""), w.cue("gone", elsewhere("gone.jsonl"), ""), half[:40])
	must(w.Syncer.Sync(t.Context()))
	w.wantProject("", "known", "remote")

	w.extend(queue, half[40:])
	w.restart()
	w.sync()
	w.extend(queue, half)
	w.sync()
	w.always(func() {
		w.wantProject("shop", "known")
		w.wantProject("blog", "far", "remote")
		w.wantTurns("known", "one")
		w.wantTurns("far", "two")
		w.equal("the folder", w.show("remote").Workspace.Name, "blog")
	})
	w.wantNowhere("walrus")
	w.wantNowhere("narwhal")
}

func TestTheQueueIsTrimmedOnceWorkedOff(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	queue := w.journal("hook-queue.jsonl")
	w.write(queue, strings.Repeat(w.cue("s", "", ""), 1000), `{"event":"Sto`)
	w.sync()
	w.equal("what is left", read(queue), `{"event":"Sto`)
	w.extend(queue, "p\"}\n")
	backlog := must(w.Journal.HookQueue.Backlog(t.Context()))
	w.equal("the backlog", len(backlog.Events), 1)
	w.equal("last seen", backlog.LastSeen.String(), "2026-03-10T12:00:00.000Z")
}

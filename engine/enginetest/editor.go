package enginetest

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"time"

	"cce/engine/demo"
)

// ProjectDir returns the folder of a project.
func (w *World) ProjectDir(name string) string { return filepath.Join(w.User, "src", name) }

// Storage returns a path in the editor's storage for a project, which it sets up.
func (w *World) Storage(project string, names ...string) string {
	w.T.Helper()
	dir := filepath.Join(w.User, ".config", "Code", "User", "workspaceStorage", "id-"+project)
	if _, err := os.Stat(dir); err != nil {
		w.OK(os.MkdirAll(w.ProjectDir(project), 0o700))
		w.Write(filepath.Join(dir, "workspace.json"), Line(Obj{"folder": FileURI(w.ProjectDir(project))}))
	}
	return filepath.Join(dir, filepath.Join(names...))
}

// FileURI spells a path as the editor does.
func FileURI(path string) string { return "file:///" + strings.TrimPrefix(filepath.ToSlash(path), "/") }

// LogPath returns the path of a session's log in the project "shop".
func (w *World) LogPath(id string) string { return w.Storage("shop", "chatSessions", id+".jsonl") }

// TranscriptPath returns the path of a session's transcript in the project "shop".
func (w *World) TranscriptPath(id string) string {
	return w.Storage("shop", "GitHub.copilot-chat", "transcripts", id+".jsonl")
}

// Save writes a log of finished turns, one for each prompt, and returns its path.
func (w *World) Save(id string, prompts ...string) string {
	w.T.Helper()
	w.Write(w.LogPath(id), Opening(id, w.Turns(prompts...)...))
	return w.LogPath(id)
}

// SaveCLI writes a Copilot CLI session that was started in a folder.
func (w *World) SaveCLI(id, folder string) {
	w.Write(filepath.Join(w.User, ".copilot", "session-state", id, "events.jsonl"),
		Line(Obj{"type": "session.start", "data": Obj{"sessionId": id, "context": Obj{"cwd": folder}}}),
		Line(Obj{"type": "user.message", "id": id + "-1", "data": Obj{"content": "about " + id}}))
}

// Chat saves a chat as the editor would, in a project whose folder exists, and syncs.
func (w *World) Chat(id, project string, ago time.Duration, turns ...demo.Turn) {
	w.T.Helper()
	w.OK(os.MkdirAll(w.Path("src/"+project), 0o700))
	saved := demo.Chat{ID: id, Title: "About " + id, Project: project, Sources: filepath.ToSlash(w.Path("src")), Ago: ago, Turns: turns}
	Must(saved.Write(w.Path(".config/Code/User"), w.began))
	Must(w.Syncer.Sync(w.T.Context()))
}

// Said is a turn of only a prompt and an answer.
func Said(prompt, answer string) demo.Turn {
	return demo.Turn{Prompt: prompt, Steps: []demo.Step{{Say: answer}}}
}

// StateDB sets values in the state database of the project "shop".
func (w *World) StateDB(values Obj) {
	w.T.Helper()
	path := w.Storage("shop", "state.vscdb")
	db := Must(sql.Open("sqlite", path))
	Must(db.ExecContext(w.T.Context(), "CREATE TABLE IF NOT EXISTS ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)"))
	for key, value := range values {
		Must(db.ExecContext(w.T.Context(), "INSERT INTO ItemTable VALUES (?, ?)", key, Line(value)))
	}
	w.OK(db.Close())
	now := w.Pass(time.Second)
	w.OK(os.Chtimes(path, now, now))
}

// Titled is the value of a state database that gives a session a title.
func Titled(id, title string) Obj {
	return Obj{"chat.ChatSessionStore.index": Obj{"version": 1, "entries": Obj{id: Obj{"sessionId": id, "title": title}}}}
}

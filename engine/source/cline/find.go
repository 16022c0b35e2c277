package cline

import (
	"bytes"
	"io"
	"path/filepath"
	"strings"

	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/lazyregexp"
	"cce/engine/source/internal/wire"
	"cce/engine/textfile"
)

const (
	tasksName    = "tasks"
	sessionsName = "sessions"
	// In a task's folder lie what the screen showed, what the model saw and, for Roo, what is listed of it.
	messagesName = "ui_messages.json"
	requestsName = "api_conversation_history.json"
	itemName     = "history_item.json"
	// historyName lists all of Cline's tasks.
	historyName   = "taskHistory.json"
	sessionSuffix = ".messages.json"
)

func exists(path string) bool {
	_, err := discover.StampOf(path)
	return err == nil
}

// FindTasks adds the tasks in the folder of Cline's extension, or of Roo's. Only Roo needs its requests to the model read.
func FindTasks(w *discover.Walk, root string, withRequests bool) {
	dir := filepath.Join(root, tasksName)
	entries := w.List(dir)
	if len(entries) == 0 {
		return
	}
	// A fault in the list is reported when it is read for its titles.
	history, _ := historyOf(w.Scanner, root)
	w.Add(filepath.Join(root, "state", historyName), chat.Workspace{})
	for _, entry := range entries {
		task := filepath.Join(dir, entry.Name())
		if workspace := taskWorkspace(w.Scanner, task, history); admits(w, task, workspace) {
			w.AddChat(filepath.Join(task, messagesName), workspace)
			w.Add(filepath.Join(task, itemName), workspace)
			if withRequests {
				w.Add(filepath.Join(task, requestsName), workspace)
			}
		}
	}
}

// findSessions adds the SDK's sessions, each with its subagents.
func findSessions(w *discover.Walk, dir string) {
	for _, entry := range w.List(dir) {
		session := filepath.Join(dir, entry.Name())
		workspace, _ := sessionWorkspace(w.Scanner, session) // the fault is reported when the file is read
		if entry.Type().IsRegular() || !admits(w, session, workspace) {
			continue
		}
		for _, file := range w.List(session) {
			if name := file.Name(); strings.HasSuffix(name, sessionSuffix) && discover.IsChat(file) {
				w.AddChat(filepath.Join(session, name), workspace)
			} else if name == entry.Name()+".json" {
				w.Add(filepath.Join(session, name), workspace)
			}
		}
	}
}

// admits reports whether a chat's folder is to be read. If not, it notes that, as the file that tells why may go.
func admits(w *discover.Walk, dir string, workspace chat.Workspace) bool {
	if workspace.Key != "" && w.Excludes(workspace) {
		w.Excluded[filepath.Base(dir)] = workspace
		return false
	}
	return true
}

// historyOf returns the folder of each task that Cline lists, by its id.
func historyOf(s *discover.Scanner, root string) (map[string]string, error) {
	items, err := discover.ReadNote[[]place](s, filepath.Join(root, "state", historyName))
	folders := make(map[string]string, len(items))
	for _, item := range items {
		folders[string(item.ID)] = item.folder()
	}
	return folders, err
}

// taskWorkspace has no key if no file beside a task names its folder.
func taskWorkspace(s *discover.Scanner, dir string, history map[string]string) chat.Workspace {
	folder := history[filepath.Base(dir)]
	if folder == "" {
		item, _ := discover.ReadNote[place](s, filepath.Join(dir, itemName)) // the fault is reported when it is read for its title
		folder = item.folder()
	}
	if folder == "" {
		folder = requestedFolder(s, filepath.Join(dir, requestsName))
	}
	return workspaceAt(s, folder)
}

func sessionWorkspace(s *discover.Scanner, dir string) (chat.Workspace, error) {
	manifest, err := discover.ReadNote[place](s, filepath.Join(dir, filepath.Base(dir)+".json"))
	return workspaceAt(s, manifest.folder()), err
}

func workspaceAt(s *discover.Scanner, folder string) (workspace chat.Workspace) {
	if !chat.IsRoot(folder) {
		workspace, _ = s.WorkspaceAt(folder) // a fault in the folder's own settings leaves it its usual key
	}
	return workspace
}

// folderHeading is how a task's first request tells the model where it works.
var folderHeading = lazyregexp.New(`# Current (?:Working|Workspace) Directory \((.+?)\) Files`)

// firstRequestBytes is how far into the model's history its first request can reach, pasted images included.
const firstRequestBytes = 16 << 20

// noted is the folder that a file of some stamp names.
type noted struct {
	stamp  discover.Stamp
	folder string
}

// requestedFolder is for the releases that list their tasks in the editor's database.
func requestedFolder(s *discover.Scanner, path string) string {
	memo, _ := s.Memo.Load(path)
	known, _ := memo.(noted)
	if known.folder != "" {
		return known.folder
	}
	stamp, err := discover.StampOf(path)
	if err != nil || stamp == known.stamp {
		return ""
	}
	known = noted{stamp: stamp}
	first, _ := firstItem(path, firstRequestBytes) // the task is then placed by its own content
	if at := bytes.LastIndex(first, []byte("# Current Work")); at >= 0 {
		if match := folderHeading.FindSubmatch(first[at:]); match != nil {
			known.folder = wire.Loose[string]([]byte(`"` + string(match[1]) + `"`))
		}
	}
	s.Memo.Store(path, known)
	return known.folder
}

// firstItem returns the first item of the list in a file, without reading the rest.
func firstItem(path string, limit int64) (first []byte, err error) {
	file, err := textfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	for item, err := range itemsOf(io.LimitReader(textfile.Decode(file), limit)) {
		return item, err
	}
	return nil, nil
}

package discover

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"cce/engine/chat"
)

const (
	databaseName  = "state.vscdb"
	entriesName   = "entries.json"
	extensionName = "github.copilot-chat"
)

// walk is the state of one scan.
type walk struct {
	scanner *Scanner
	scan    Scan
	root    *Root

	excluded func(chat.Workspace) bool
	// described holds the workspaces known by their folder, by storage id.
	described map[string]chat.Workspace
	// searched holds the workspaces' folders that have been looked in.
	searched map[string]bool
}

func (w *walk) visit(root *Root) {
	w.root = root
	switch {
	case !root.Found && root.named:
		w.problem(root.Path, errors.New("no such folder"))
	case !root.Found:
	case root.layout == copilotLayout:
		w.visitCopilot(filepath.Join(root.Path, "session-state"))
	case root.layout == storageLayout:
		w.visitStorage(root.Path)
	default:
		w.visitUser(root.Path)
	}
}

func (w *walk) visitUser(user string) {
	for _, entry := range w.list(user) {
		switch path := filepath.Join(user, entry.Name()); strings.ToLower(entry.Name()) {
		case "workspacestorage":
			for _, storage := range w.list(path) {
				if !storage.Type().IsRegular() {
					w.visitStorage(filepath.Join(path, storage.Name()))
				}
			}
		case "globalstorage":
			w.visitGlobal(path)
		case extensionName:
			w.visitExtension(path, chat.NoFolder())
		}
	}
	w.addEntries(chat.NoFolder(), user, filepath.Dir(user))
	if host := filepath.Join(filepath.Dir(user), "agentSessionData"); isDir(host) {
		w.unreadable(host, "an agent host's session.db files")
	}
}

func (w *walk) visitGlobal(dir string) {
	for _, entry := range w.list(dir) {
		switch path := filepath.Join(dir, entry.Name()); strings.ToLower(entry.Name()) {
		case "emptywindowchatsessions", "transferredchatsessions":
			w.addChats(path, chat.NoFolder())
		case databaseName:
			w.add(path, chat.NoFolder())
		case extensionName:
			w.visitExtension(path, chat.NoFolder())
		default:
			w.addEntries(chat.NoFolder(), path)
		}
	}
}

func (w *walk) visitStorage(dir string) {
	workspace, onClient, err := w.scanner.storageWorkspace(dir)
	if err != nil {
		w.problem("", err)
	}
	if onClient {
		workspace.Editor = w.root.editor
		w.described[storageID(dir)] = workspace
	} else if client, ok := w.described[storageID(dir)]; ok {
		workspace = client
	}
	candidate := Candidate{Workspace: workspace, Storage: dir}
	first := len(w.scan.Files)
	for _, entry := range w.list(dir) {
		switch path := filepath.Join(dir, entry.Name()); strings.ToLower(entry.Name()) {
		case "chatsessions":
			candidate.Sessions = w.addChats(path, workspace)
		case extensionName:
			w.visitExtension(path, workspace)
		case databaseName:
			w.add(path, workspace)
		default:
			if entry.IsDir() {
				w.addEntries(workspace, path)
			}
		}
	}
	w.addEntries(workspace, dir)
	if folder := workspace.Folder(); workspace.Remote == "" && OnLocalDisk(folder) && !w.searched[folder] {
		w.searched[folder] = true
		w.visitRaven(filepath.Join(folder, ".ck3raven", "chats"), workspace)
	}
	for _, file := range w.scan.Files[first:] {
		candidate.Active = max(candidate.Active, file.Modified())
	}
	if !w.excluded(workspace) {
		w.scan.Candidates = append(w.scan.Candidates, candidate)
	}
}

func (w *walk) visitExtension(dir string, workspace chat.Workspace) {
	for _, entry := range w.list(dir) {
		switch path := filepath.Join(dir, entry.Name()); strings.ToLower(entry.Name()) {
		case "transcripts":
			w.addChats(path, workspace)
		case "debug-logs":
			w.unreadable(path, "Copilot's debug logs")
		case entriesName:
			w.addEntries(workspace, dir)
		}
	}
}

// visitRaven adds the ck3raven chats in dir, which has a folder for each day.
func (w *walk) visitRaven(dir string, workspace chat.Workspace) {
	// A workspace's folder may be one that cannot be entered, which is no fault of a root's.
	if !isDir(dir) {
		return
	}
	for _, day := range w.list(dir) {
		if day.IsDir() {
			w.addChats(filepath.Join(dir, day.Name()), workspace)
		}
	}
}

func (w *walk) visitCopilot(dir string) {
	for _, entry := range w.list(dir) {
		path := filepath.Join(dir, entry.Name())
		if IsChatName(entry.Name()) {
			w.add(path, chat.Workspace{})
			continue
		}
		if w.add(filepath.Join(path, "events.jsonl"), chat.Workspace{}) {
			w.add(filepath.Join(path, "workspace.yaml"), chat.Workspace{})
		} else if _, err := os.Stat(filepath.Join(path, "session.db")); err == nil {
			w.unreadable(filepath.Join(path, "session.db"), "an agent host's session")
		}
	}
}

// addChats adds the chat files in dir, and counts them.
func (w *walk) addChats(dir string, workspace chat.Workspace) (count int) {
	if workspace.Key != "" && w.excluded(workspace) {
		for _, entry := range w.list(dir) {
			if isChat(entry) {
				w.scan.Excluded[SessionIDOf(entry.Name())] = workspace
			}
		}
		return 0
	}
	chunks, err := stampChats(dir)
	w.listed(dir, err)
	for _, chunk := range chunks {
		for _, file := range chunk {
			if file.err != nil {
				w.problem(file.path, file.err)
				continue
			}
			w.scan.Files, count = append(w.scan.Files, File{file.path, file.stamp, w.root.Path, workspace}), count+1
		}
	}
	w.root.Files += count
	return count
}

// addEntries adds a server's entries.json. Local History has thousands of files
// of that name, under User/History, where the scan does not go.
func (w *walk) addEntries(workspace chat.Workspace, dirs ...string) {
	if w.root.layout == serverLayout {
		for _, dir := range dirs {
			w.add(filepath.Join(dir, entriesName), workspace)
		}
	}
}

// add reports whether there is a file at path.
func (w *walk) add(path string, workspace chat.Workspace) bool {
	stamp, err := StampOf(path)
	if err != nil {
		w.problem(path, err)
		return false
	}
	if workspace.Key == "" || !w.excluded(workspace) {
		w.scan.Files = append(w.scan.Files, File{path, stamp, w.root.Path, workspace})
		if name := filepath.Base(path); IsChatName(name) && name != entriesName {
			w.root.Files++
		}
	}
	return true
}

func (w *walk) list(dir string) []os.DirEntry {
	entries, err := os.ReadDir(dir)
	w.listed(dir, err)
	return entries
}

// listed notes how the listing of dir went.
func (w *walk) listed(dir string, err error) {
	if err != nil {
		w.problem(dir, err)
	} else {
		w.scan.Folders = append(w.scan.Folders, dir)
	}
}

// problem notes err, unless it only says that there is nothing at path.
func (w *walk) problem(path string, err error) {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return
	}
	problem := ProblemOf(path, err)
	w.scan.Problems = append(w.scan.Problems, problem)
	if w.root.Problem == "" {
		w.root.Problem = problem.Path + ": " + problem.Message
	}
}

func (w *walk) unreadable(path, what string) {
	w.scan.Unreadable = append(w.scan.Unreadable, Problem{path, "seen but not read: CCE has no reader for " + what})
}

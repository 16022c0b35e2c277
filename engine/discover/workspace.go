package discover

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"cce/engine/chat"
	"cce/engine/textfile"
)

// Scanner finds chat files. It rereads a workspace's own files only when they
// change. It is safe for concurrent use.
type Scanner struct {
	env Env
	// lastCount is how many files the last scan found.
	lastCount atomic.Int64

	mu    sync.Mutex
	notes map[string]cachedNote
}

// NewScanner returns a scanner for the machine env.
func NewScanner(env Env) *Scanner { return &Scanner{env: env, notes: map[string]cachedNote{}} }

// note has the fields of workspace.json, meta.json and .ck3raven/config.json.
type note struct {
	Folder    string `json:"folder"`
	Workspace string `json:"workspace"`
	Name      string `json:"name"`
	Journal   struct {
		WorkspaceID string `json:"workspaceId"`
	} `json:"journal"`
}

type cachedNote struct {
	stamp Stamp
	note  note
	err   error
}

// readNote returns an empty note for a file that cannot be seen.
func (s *Scanner) readNote(path string) (note, error) {
	info, err := os.Stat(path)
	if err != nil {
		return note{}, nil // most workspaces have no such file, and their folder may be gone
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	cached, ok := s.notes[path]
	if !ok || cached.stamp != StampIn(info) {
		cached = cachedNote{stamp: StampIn(info)}
		text, err := textfile.Read(path)
		if err == nil {
			err = textfile.UnmarshalTyped(text, &cached.note)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			cached.err = &fs.PathError{Op: "read", Path: path, Err: err}
		}
		s.notes[path] = cached
	}
	return cached.note, cached.err
}

// WorkspaceAt returns the workspace of a folder on this machine. With an error,
// which is about the folder's own settings, the workspace is still usable.
func (s *Scanner) WorkspaceAt(folder string) (chat.Workspace, error) {
	return s.WorkspaceOn("", folder)
}

// WorkspaceOn is WorkspaceAt for a folder on a remote, which is this machine if empty.
func (s *Scanner) WorkspaceOn(remote, path string) (chat.Workspace, error) {
	name := strings.TrimSuffix(chat.BaseName(path), chat.WorkspaceFileSuffix)
	if name == "workspace.json" {
		name = "Untitled workspace"
	}
	workspace := chat.Workspace{Key: chat.WorkspaceKey(remote, path), Name: cmp.Or(name, path), Path: path, Remote: remote}
	if remote != "" || !onLocalDisk(path) {
		return workspace, nil
	}
	settings := filepath.Join(workspace.Folder(), ".ck3raven", "config.json")
	override, err := s.readNote(settings)
	if id := strings.TrimSpace(override.Journal.WorkspaceID); id != "" {
		if key := sanitisedKey(id); chat.ReservedName(key) {
			err = &fs.PathError{Op: "read", Path: settings, Err: fmt.Errorf("journal.workspaceId may not be %q, a name that the journal uses", id)}
		} else {
			workspace.Key = key
		}
	}
	return workspace, err
}

// onLocalDisk is false of a network share, which would stall every scan while it is away.
func onLocalDisk(path string) bool { return filepath.IsAbs(path) && !strings.HasPrefix(path, `\\`) }

const maxKeyLength = 64

var notInKey = regexp.MustCompile(`[^A-Za-z0-9_-]`)

func sanitisedKey(id string) string {
	key := notInKey.ReplaceAllString(id, "_")
	return key[:min(len(key), maxKeyLength)]
}

// storageWorkspace returns the workspace that a storage folder is for. With an
// error the workspace is still usable.
func (s *Scanner) storageWorkspace(dir string) (chat.Workspace, error) {
	described, err := s.readNote(filepath.Join(dir, "workspace.json"))
	if text := cmp.Or(described.Folder, described.Workspace); text != "" {
		uri, remote := chat.ParseURI(text), ""
		if uri.Scheme != "file" {
			remote = uri.Authority
		}
		return s.WorkspaceOn(remote, uri.FilePath())
	}
	id := storageID(dir)
	// A window with no folder gets a storage folder named by the time.
	if id == chat.NoFolderKey || (len(id) < hashedIDLength && strings.Trim(id, "0123456789") == "") {
		return chat.NoFolder(), err
	}
	key := sanitisedKey(id)
	if chat.ReservedName(key) {
		key = "_" + key
	}
	meta, metaErr := s.readNote(filepath.Join(dir, "meta.json"))
	return chat.Workspace{Key: key, Name: cmp.Or(meta.Name, "Workspace "+key[:min(len(key), 8)])}, cmp.Or(err, metaErr)
}

const hashedIDLength = 32

// storageID drops the -1 to -9 that a server adds when a folder is in use.
func storageID(dir string) string {
	name := filepath.Base(dir)
	if len(name) == hashedIDLength+2 && name[hashedIDLength] == '-' {
		return name[:hashedIDLength]
	}
	return name
}

// WorkspaceOfFile returns the workspace of a file that lies in a copy of an
// editor's storage, and false for any other file.
func (s *Scanner) WorkspaceOfFile(path string) (chat.Workspace, bool) {
	dir := filepath.Dir(path)
	for range 3 {
		if workspace, _ := s.storageWorkspace(dir); workspace.Path != "" {
			return workspace, true
		}
		dir = filepath.Dir(dir)
	}
	return chat.Workspace{}, false
}

// SessionIDOf returns the id that a chat file's name stands for.
func SessionIDOf(path string) string {
	name := filepath.Base(path)
	if slices.Contains([]string{"events.jsonl", "workspace.yaml"}, strings.ToLower(name)) {
		return filepath.Base(filepath.Dir(path))
	}
	if strings.HasPrefix(name, "session_ck3raven-") {
		name = strings.TrimPrefix(name, "session_")
	}
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// IsChatName reports whether a file's name is one that chats are saved under.
func IsChatName(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return (extension == ".json" || extension == ".jsonl") && !strings.HasPrefix(name, "._")
}

package discover

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"

	"cce/engine/chat"
	"cce/engine/textfile"
)

// Scanner finds chat files. It rereads a workspace's own files only when they
// change. It is safe for concurrent use.
type Scanner struct {
	env Env
	// lastCount is how many files the last scan found.
	lastCount atomic.Int64

	mu      sync.Mutex
	notes   map[string]cachedNote
	samples map[string]sample
}

// NewScanner returns a scanner for the machine env.
func NewScanner(env Env) *Scanner {
	return &Scanner{env: env, notes: map[string]cachedNote{}, samples: map[string]sample{}}
}

// note has the fields of workspace.json, meta.json, a multi-root workspace's file and .ck3raven/config.json.
type note struct {
	Folder    string `json:"folder"`
	Workspace string `json:"workspace"`
	Name      string `json:"name"`
	ID        string `json:"id"`
	// Configuration is the file of a multi-root workspace, on a server or from an old editor.
	Configuration storedURI `json:"configuration"`
	Folders       []struct {
		Path string `json:"path"`
		URI  string `json:"uri"`
	} `json:"folders"`
	Journal struct {
		WorkspaceID string `json:"workspaceId"`
	} `json:"journal"`
}

// storedURI is a URI that is written as a string or as an object.
type storedURI chat.URI

// UnmarshalJSON reads either form.
func (u *storedURI) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*u = storedURI(chat.ParseURI(text))
		return nil
	}
	return json.Unmarshal(data, (*chat.URI)(u))
}

type cachedNote struct {
	stamp Stamp
	note  note
	err   error
}

// readNote returns an empty note for a file that cannot be seen.
func (s *Scanner) readNote(path string) (note, error) {
	if _, err := os.Stat(path); err != nil {
		return note{}, nil //nolint:nilerr // most workspaces have no such file, and their folder may be gone
	}
	return s.readNoteAt(path)
}

// readNoteAt is readNote for a file that is expected to be there.
func (s *Scanner) readNoteAt(path string) (note, error) {
	stamp, err := StampOf(path)
	if err != nil {
		return note{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	cached, ok := s.notes[path]
	if !ok || cached.stamp != stamp {
		cached = cachedNote{stamp: stamp}
		text, err := textfile.Read(path)
		if err == nil && len(bytes.TrimSpace(text)) > 0 {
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
	if remote != "" || !OnLocalDisk(path) {
		return workspace, nil
	}
	settings := ProjectConfigPath(workspace.Folder())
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

// ProjectConfigPath returns where a workspace's folder keeps its own settings.
func ProjectConfigPath(folder string) string {
	return filepath.Join(folder, ".ck3raven", "config.json")
}

// OnLocalDisk is false of a network share, which would stall every scan while it is away.
func OnLocalDisk(path string) bool { return filepath.IsAbs(path) && !strings.HasPrefix(path, `\\`) }

const maxKeyLength = 64

var notInKey = regexp.MustCompile(`[^A-Za-z0-9_-]`)

func sanitisedKey(id string) string {
	key := notInKey.ReplaceAllString(id, "_")
	return key[:min(len(key), maxKeyLength)]
}

// storageWorkspace returns the workspace that a storage folder is for, and whether an
// editor's window has described it there. With an error the workspace is still usable.
func (s *Scanner) storageWorkspace(dir string) (workspace chat.Workspace, client bool, err error) {
	described, err := s.readNote(filepath.Join(dir, "workspace.json"))
	uri, remote := cmp.Or(chat.ParseURI(cmp.Or(described.Folder, described.Workspace)), chat.URI(described.Configuration)), ""
	if uri == (chat.URI{}) {
		workspace, metaErr := s.serverWorkspace(dir)
		return workspace, false, cmp.Or(err, metaErr)
	}
	if uri.Scheme != "file" {
		remote = uri.Authority
	}
	workspace, err = s.WorkspaceOn(remote, uri.FilePath())
	return workspace, true, err
}

// serverWorkspace is storageWorkspace for a folder with no workspace.json, as a server's is.
func (s *Scanner) serverWorkspace(dir string) (chat.Workspace, error) {
	meta, metaErr := s.readNote(filepath.Join(dir, "meta.json"))
	id := storageID(dir)
	if meta.ID != "" && len(id) == len(meta.ID)+2 && strings.HasPrefix(id, meta.ID+"-") {
		id = meta.ID
	}
	// A window with no folder gets a storage folder named by the time. A browser's ids are
	// short hashes, which can be all digits too.
	timed := len(id) < hashedIDLength && strings.Trim(id, "0123456789") == "" && (meta.Name == "" || len(id) > shortIDLength)
	if id == chat.NoFolderKey || id == "empty-window" || timed {
		return chat.NoFolder(), nil
	}
	key := sanitisedKey(id)
	if chat.ReservedName(key) {
		key = "_" + key
	}
	workspace := chat.Workspace{Key: key, Name: cmp.Or(meta.Name, "Workspace "+key[:min(len(key), 8)])}
	switch {
	case meta.Configuration.Path != "":
		workspace.Path = chat.URI(meta.Configuration).FilePath()
	case meta.Name != "":
		workspace.Path = s.inferFolder(dir, meta.Name)
	}
	return workspace, metaErr
}

// The lengths of a storage id on the desktop, and at most in a browser.
const (
	hashedIDLength = 32
	shortIDLength  = 8
)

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
		if workspace, _, _ := s.storageWorkspace(dir); workspace.Path != "" || s.isServerStorage(dir) {
			return workspace, true
		}
		dir = filepath.Dir(dir)
	}
	return chat.Workspace{}, false
}

func (s *Scanner) isServerStorage(dir string) bool {
	meta, _ := s.readNote(filepath.Join(dir, "meta.json")) // another program's file may have this name
	return meta.Name != "" && meta.ID != "" && strings.HasPrefix(filepath.Base(dir), meta.ID)
}

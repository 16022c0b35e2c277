package vscode

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"cce/engine/chat"
	"cce/engine/discover"
)

// storageNote has the fields of workspace.json and meta.json.
type storageNote struct {
	Folder    string `json:"folder"`
	Workspace string `json:"workspace"`
	Name      string `json:"name"`
	ID        string `json:"id"`
	// Configuration is the file of a multi-root workspace, on a server or from an old editor.
	Configuration storedURI `json:"configuration"`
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

// storageWorkspace returns the workspace that a storage folder is for, and whether an
// editor's window has described it there. With an error the workspace is still usable.
func storageWorkspace(s *discover.Scanner, dir string) (workspace chat.Workspace, client bool, err error) {
	described, err := discover.ReadNote[storageNote](s, filepath.Join(dir, "workspace.json"))
	uri, remote := cmp.Or(chat.ParseURI(cmp.Or(described.Folder, described.Workspace)), chat.URI(described.Configuration)), ""
	if uri == (chat.URI{}) {
		workspace, metaErr := serverWorkspace(s, dir)
		return workspace, false, cmp.Or(err, metaErr)
	}
	if uri.Scheme != "file" {
		remote = uri.Authority
	}
	workspace, err = s.WorkspaceOn(remote, uri.FilePath())
	return workspace, true, err
}

// serverWorkspace is storageWorkspace for a folder with no workspace.json, as a server's is.
func serverWorkspace(s *discover.Scanner, dir string) (chat.Workspace, error) {
	meta, metaErr := discover.ReadNote[storageNote](s, filepath.Join(dir, "meta.json"))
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
	key := discover.SanitisedKey(id)
	if chat.ReservedName(key) {
		key = "_" + key
	}
	workspace := chat.Workspace{Key: key, Name: cmp.Or(meta.Name, "Workspace "+key[:min(len(key), 8)])}
	switch {
	case meta.Configuration.Path != "":
		workspace.Path = chat.URI(meta.Configuration).FilePath()
	case meta.Name != "":
		workspace.Path = inferFolder(s, dir, meta.Name)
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

// WorkspaceOf returns the workspace of a file that lies in a copy of an
// editor's storage, and false for any other file.
func (Agent) WorkspaceOf(s *discover.Scanner, path string) (chat.Workspace, bool) {
	dir := filepath.Dir(path)
	for range 3 {
		if workspace, _, _ := storageWorkspace(s, dir); workspace.Path != "" || isServerStorage(s, dir) {
			return workspace, true
		}
		dir = filepath.Dir(dir)
	}
	return chat.Workspace{}, false
}

func isServerStorage(s *discover.Scanner, dir string) bool {
	meta, _ := discover.ReadNote[storageNote](s, filepath.Join(dir, "meta.json")) // another program's file may have this name
	return meta.Name != "" && meta.ID != "" && strings.HasPrefix(filepath.Base(dir), meta.ID)
}

package journal

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// Most disks of macOS and Windows take names that differ only in letter case for one. So a
// workspace's folder is named by its key, unless that would be another's name on such a
// disk: then it is the key, keySuffix and a hash of the key.
const keySuffix = "~"

// Folded is the same for every spelling of a window's workspace key.
func (r WindowRef) Folded() WindowRef { return WindowRef{strings.ToLower(r.Workspace), r.ID} }

func keyOfFolder(name string) string {
	key, _, _ := strings.Cut(name, keySuffix)
	return key
}

// workspaceFolders lists the folders that may hold windows.
func (s *Windows) workspaceFolders() ([]string, error) {
	names, err := s.reader.names(".")
	return slices.DeleteFunc(names, func(name string) bool {
		info, err := os.Stat(s.journal.Path(name))
		return WindowRef{keyOfFolder(name), "id"}.check() != nil || (err == nil && !info.IsDir())
	}), err
}

// inForeignWindow reports whether a file lies in the folder of another program's window.
func (s *Windows) inForeignWindow(name string) bool {
	parts := strings.Split(name, "/")
	if len(parts) != 4 || parts[1] != "windows" {
		return false
	}
	ref := WindowRef{keyOfFolder(parts[0]), parts[2]}
	if ref.check() != nil {
		return true
	}
	_, err := s.Manifest(ref)
	return errors.Is(err, ErrForeign)
}

// workspaceFolder returns the folder that holds a window, or is to.
func (s *Windows) workspaceFolder(ref WindowRef) string {
	holds := func(folder string) bool {
		dir := path.Join(folder, "windows", ref.ID)
		return s.disk.stamp(dir) != "" || s.reader.expects(path.Join(dir, manifestFile)) || s.reader.expects(path.Join(dir, openFile))
	}
	if holds(ref.Workspace) {
		return ref.Workspace
	}
	names, _ := s.workspaceFolders() // if the journal cannot be listed, using the folder fails too
	var own, taken string
	for _, name := range names {
		switch {
		case !strings.EqualFold(keyOfFolder(name), ref.Workspace):
		case holds(name):
			return name
		case keyOfFolder(name) == ref.Workspace:
			own = name
		default:
			taken = name
		}
	}
	switch {
	case own != "":
		return own
	case taken != "":
		return fmt.Sprintf("%s%s%016x", ref.Workspace, keySuffix, xxhash.Sum64String(ref.Workspace))
	}
	return ref.Workspace
}

func (s *Windows) windowFile(ref WindowRef, name string) string {
	return path.Join(s.workspaceFolder(ref), "windows", ref.ID, name)
}

func (s *Windows) tagsFile(ref WindowRef) string {
	return path.Join(s.workspaceFolder(ref), "index", "tags.jsonl")
}

package chat

import "strings"

// Workspace is a folder, or a multi-root workspace file, that chats belong to.
type Workspace struct {
	Key  string `json:"key"`
	Name string `json:"name"`
	// Path is spelled as on the machine that holds it. It can be unknown.
	Path string `json:"path,omitempty"`
	// Remote is VS Code's authority, such as wsl+ubuntu, for a remote folder.
	Remote string `json:"remote,omitempty"`
	// Editor is the URL scheme of the editor that stores the chats.
	Editor string `json:"editor,omitempty"`
}

// Keys that stand for no single folder.
const (
	AllKey      = "all"
	NoFolderKey = "no-workspace"
	ImportedKey = "imported"
)

// AllWorkspaces is the scope of a window that takes in every workspace.
func AllWorkspaces() Workspace { return Workspace{Key: AllKey, Name: "All projects"} }

// NoFolder holds the chats of editor windows that have no folder open.
func NoFolder() Workspace { return Workspace{Key: NoFolderKey, Name: "No folder"} }

// AskWorkspace is where the chats with Ask are shown that were put to no one project. They are stored under NoFolder.
func AskWorkspace() Workspace { return Workspace{Key: "ck3raven-ask", Name: "Ask"} }

// Imported holds imported chats whose folder is unknown.
func Imported() Workspace { return Workspace{Key: ImportedKey, Name: "Imported"} }

// NormalPath spells a path so that its forms on any system compare equal.
func NormalPath(path string) string {
	return strings.TrimSuffix(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(path)), `\`, "/"), "/")
}

// WorkspaceKey is the key of a workspace that has no override.
func WorkspaceKey(remote, path string) string { return hashOf(NormalPath(remote + path)) }

// FolderKey is the key by which other programs know the workspace's folder. It differs from Key
// where an editor's storage did not name the folder, and is Key where that is still unknown.
func (w Workspace) FolderKey() string {
	if w.Path == "" {
		return w.Key
	}
	return WorkspaceKey(w.Remote, w.Path)
}

// Contains reports whether path is the workspace's folder or lies below it.
func (w Workspace) Contains(path string) bool {
	return w.Path != "" && strings.HasPrefix(NormalPath(path)+"/", NormalPath(w.Folder())+"/")
}

// WorkspaceFileSuffix ends the name of a multi-root workspace file.
const WorkspaceFileSuffix = ".code-workspace"

// Folder is Path, or for a multi-root workspace the folder of its file.
func (w Workspace) Folder() string {
	if strings.HasSuffix(w.Path, WorkspaceFileSuffix) {
		return strings.TrimRight(strings.TrimSuffix(w.Path, BaseName(w.Path)), `/\`)
	}
	return w.Path
}

// Relative returns path without the workspace's folder, if it lies below it.
func (w Workspace) Relative(path string) string {
	if !w.Contains(path) {
		return path
	}
	depth := strings.Count(NormalPath(w.Folder()), "/") + 1
	if names := strings.Split(strings.ReplaceAll(path, `\`, "/"), "/"); len(names) > depth {
		return strings.Join(names[depth:], "/")
	}
	return path
}

// IsRoot reports whether folder is the root of a disk, or no folder at all.
func IsRoot(folder string) bool {
	name := strings.Trim(NormalPath(folder), "/?.")
	return name == "" || (len(name) == 2 && name[1] == ':')
}

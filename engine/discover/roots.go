// Package discover finds the files that hold chats, and the workspaces that they
// belong to. It reads no chat; between changes it only lists and stats.
package discover

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// Env is the machine to look on.
type Env struct {
	// OS is a value of runtime.GOOS.
	OS     string
	Getenv func(string) string
	// Top is the top of the file system, for the roots that are not under the
	// user's home. It is empty on a real machine.
	Top string
}

// Home returns the user's home folder.
func (e Env) Home() string {
	if e.OS == "windows" {
		return e.Getenv("USERPROFILE")
	}
	return e.Getenv("HOME")
}

// layout is how the chats under a root are arranged.
type layout int

const (
	userLayout    layout = iota // an editor's User folder
	serverLayout                // the same, on a remote server
	storageLayout               // one workspace's storage folder
	copilotLayout               // Copilot CLI's home
)

// Root is a folder that may hold chats.
type Root struct {
	Path string `json:"path"`
	// Label says whose folder it is.
	Label string `json:"label"`
	Found bool   `json:"found"`
	// Files counts the chat files under it.
	Files int `json:"files"`
	// Problem says why the folder, or part of it, could not be listed.
	Problem string `json:"problem,omitempty"`

	layout layout
	editor string
	// named is true of a root that the user gave.
	named bool
}

type product struct{ folder, label, editor, server, flatpak string }

var products = []product{
	{"Code", "VS Code", "vscode", ".vscode-server", "com.visualstudio.code"},
	{"Code - Insiders", "VS Code Insiders", "vscode-insiders", ".vscode-server-insiders", "com.visualstudio.code.insiders"},
	{"VSCodium", "VSCodium", "vscodium", ".vscodium-server", "com.vscodium.codium"},
	{"Code - OSS", "Code - OSS", "code-oss", "", "com.visualstudio.code-oss"},
}

// rootList gathers roots, leaving out those whose base folder is not set.
type rootList []Root

func (l *rootList) add(layout layout, label, editor, base string, below ...string) {
	if base != "" {
		*l = append(*l, Root{Path: filepath.Join(append([]string{base}, below...)...), Label: label, layout: layout, editor: editor})
	}
}

// Roots returns the places to look: those that the user named, then the usual ones.
func Roots(env Env, named []string) []Root {
	var roots rootList
	for _, path := range named {
		roots = append(roots, namedRoot(path))
	}
	roots.addDesktop(env)
	roots.addPortable(env)
	roots.addServers(env)
	for _, home := range windowsHomes(env) {
		for _, p := range products {
			roots.add(userLayout, p.label+" on Windows", p.editor, home, "AppData", "Roaming", p.folder, "User")
		}
		roots.add(copilotLayout, "Copilot CLI on Windows", "", home, ".copilot")
	}
	roots.add(copilotLayout, "Copilot CLI", "", env.Getenv("COPILOT_HOME"))
	roots.add(copilotLayout, "Copilot CLI", "", env.Home(), ".copilot")
	roots.add(copilotLayout, "Copilot CLI", "", env.Getenv("XDG_STATE_HOME"), ".copilot")
	return withoutRepeats(roots)
}

func (l *rootList) addDesktop(env Env) {
	home := env.Home()
	for _, p := range products {
		l.add(userLayout, p.label, p.editor, env.Getenv("VSCODE_APPDATA"), p.folder, "User")
		switch env.OS {
		case "windows":
			l.add(userLayout, p.label, p.editor, env.Getenv("APPDATA"), p.folder, "User")
			l.add(userLayout, p.label, p.editor, home, "AppData", "Roaming", p.folder, "User")
		case "darwin":
			l.add(userLayout, p.label, p.editor, home, "Library", "Application Support", p.folder, "User")
		default:
			l.add(userLayout, p.label, p.editor, env.Getenv("XDG_CONFIG_HOME"), p.folder, "User")
			l.add(userLayout, p.label, p.editor, home, ".config", p.folder, "User")
			l.add(userLayout, p.label+" (Flatpak)", p.editor, home, ".var", "app", p.flatpak, "config", p.folder, "User")
		}
	}
}

func (l *rootList) addPortable(env Env) {
	const label = "VS Code (portable)"
	l.add(userLayout, label, "vscode", env.Getenv("VSCODE_PORTABLE"), "user-data", "User")
	// A portable install keeps its data beside the bin folder that users put on PATH.
	for _, bin := range filepath.SplitList(env.Getenv("PATH")) {
		if lower := strings.ToLower(bin); strings.Contains(lower, "code") || strings.Contains(lower, "codium") {
			l.add(userLayout, label, "vscode", bin, "..", "data", "user-data", "User")
		}
	}
	if env.OS != "darwin" {
		return
	}
	for _, base := range []string{env.Top + "/", env.Home()} {
		l.add(userLayout, label, "vscode", base, "Applications", "code-portable-data", "user-data", "User")
		l.add(userLayout, label, "vscode-insiders", base, "Applications", "code-insiders-portable-data", "user-data", "User")
	}
}

func (l *rootList) addServers(env Env) {
	l.add(serverLayout, "VS Code Server", "vscode", env.Getenv("VSCODE_AGENT_FOLDER"), "data", "User")
	for _, p := range products {
		if p.server == "" {
			continue
		}
		l.add(serverLayout, p.label+" Server", p.editor, env.Home(), p.server, "data", "User")
		if env.OS == "linux" {
			l.add(serverLayout, p.label+" Server (container)", p.editor, env.Top+"/", "root", p.server, "data", "User")
		}
	}
	l.add(serverLayout, "Codespaces", "vscode", env.Home(), ".vscode-remote", "data", "User")
	l.add(serverLayout, "code-server", "", env.Getenv("XDG_DATA_HOME"), "code-server", "User")
	l.add(serverLayout, "code-server", "", env.Home(), ".local", "share", "code-server", "User")
}

// windowsHomes returns the Windows user folders that WSL shows.
func windowsHomes(env Env) []string {
	if env.OS != "linux" {
		return nil
	}
	users := filepath.Join(env.Top+"/", "mnt", "c", "Users")
	entries, err := os.ReadDir(users)
	if err != nil {
		return nil
	}
	var homes []string
	for _, entry := range entries {
		home := filepath.Join(users, entry.Name())
		if isDir(filepath.Join(home, "AppData", "Roaming")) || isDir(filepath.Join(home, ".copilot")) {
			homes = append(homes, home)
		}
	}
	return homes
}

// namedRoot accepts a User folder, a folder just above or below one, or Copilot CLI's.
func namedRoot(path string) Root {
	root := Root{Path: filepath.Clean(path), Label: "Added by you", editor: "vscode", layout: serverLayout, named: true}
	switch name := filepath.Base(root.Path); {
	case name == "workspaceStorage":
		root.Path = filepath.Dir(root.Path)
	case name == "session-state":
		root.Path, root.layout = filepath.Dir(root.Path), copilotLayout
	case name == "chatSessions":
		root.Path, root.layout = filepath.Dir(root.Path), storageLayout
	case isDir(filepath.Join(path, "session-state")):
		root.layout = copilotLayout
	case isDir(filepath.Join(path, "chatSessions")):
		root.layout = storageLayout
	default:
		for _, below := range []string{"User", "data/User", "user-data/User", "data/user-data/User"} {
			if user := filepath.Join(path, below); isDir(user) {
				root.Path = user
			}
		}
	}
	return root
}

func withoutRepeats(roots []Root) []Root {
	var kept []Root
	listed := map[string]bool{}
	for _, root := range roots {
		resolved, err := filepath.EvalSymlinks(root.Path)
		root.Found = err == nil && isDir(resolved)
		if resolved = cmp.Or(resolved, root.Path); !listed[resolved] {
			listed[resolved], kept = true, append(kept, root)
		}
	}
	return kept
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Package discover has what every agent needs to find its chat files and the workspaces
// that they belong to. It reads no chat; between changes it only lists and stats.
package discover

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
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

// WindowsHomes returns the Windows user folders that WSL shows, if they hold one of some folders.
func (e Env) WindowsHomes(holding ...string) (homes []string) {
	if e.OS != "linux" {
		return nil
	}
	users := filepath.Join(e.Top+"/", "mnt", "c", "Users")
	entries, _ := os.ReadDir(users) // only WSL has this folder
	for _, entry := range entries {
		home := filepath.Join(users, entry.Name())
		if slices.ContainsFunc(holding, func(name string) bool { return IsDir(filepath.Join(home, name)) }) {
			homes = append(homes, home)
		}
	}
	return homes
}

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

	// Agent is the id of the agent that searches it, and Layout that agent's own word for how it is arranged.
	Agent, Layout string `json:"-"`
	// Editor is the URL scheme of the editor whose folder it is, if any.
	Editor string `json:"-"`
	// Named is true of a root that the user gave.
	Named bool `json:"-"`
}

// RootList gathers roots.
type RootList []Root

// Add adds root with a path below base, unless base is not set.
func (l *RootList) Add(root Root, base string, below ...string) {
	if base != "" {
		root.Path = filepath.Join(append([]string{base}, below...)...)
		*l = append(*l, root)
	}
}

// Distinct returns each folder once, and says whether it was found.
func (l RootList) Distinct() []Root {
	var kept []Root
	listed := map[string]bool{}
	for _, root := range l {
		resolved, err := filepath.EvalSymlinks(root.Path)
		root.Found = err == nil && IsDir(resolved)
		if resolved = cmp.Or(resolved, root.Path); !listed[resolved] {
			listed[resolved], kept = true, append(kept, root)
		}
	}
	return kept
}

// IsDir reports whether path is a folder.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

package discover

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// UserFolders returns the User folders of the editors that run on this system as
// this user. If there is none, it returns the one that VS Code would make.
func UserFolders(env Env) (folders []string) {
	roots := slices.DeleteFunc(Roots(env, nil), func(root Root) bool {
		return root.layout == copilotLayout || strings.HasSuffix(root.Label, " on Windows") || strings.HasSuffix(root.Label, "(container)")
	})
	for _, root := range roots {
		if root.Found {
			folders = append(folders, root.Path)
		}
	}
	if folders == nil && len(roots) > 0 {
		return []string{roots[0].Path}
	}
	return folders
}

// Extensions returns the folders of the user's editor extensions, named publisher.name-version.
func Extensions(env Env) (folders []string) {
	for _, editor := range []string{
		".vscode", ".vscode-insiders", ".vscode-oss", ".vscode-server", ".vscode-server-insiders", ".vscodium-server",
		".vscode-remote", ".local/share/code-server",
	} {
		dir := filepath.Join(env.Home(), editor, "extensions")
		entries, _ := os.ReadDir(dir) // an editor that is not installed has no such folder
		for _, entry := range entries {
			folders = append(folders, filepath.Join(dir, entry.Name()))
		}
	}
	return folders
}

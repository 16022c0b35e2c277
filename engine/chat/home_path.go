package chat

import "strings"

// ExpandHome replaces a leading ~ in path with userHome.
func ExpandHome(path, userHome string) string {
	if path == "~" || strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`) {
		return userHome + path[1:]
	}
	return path
}

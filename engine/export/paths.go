package export

import (
	"slices"
	"strings"
)

// IsFullPath reports whether a path with slashes starts at a root, a drive or a home folder.
func IsFullPath(path string) bool {
	return strings.HasPrefix(path, "/") || strings.HasPrefix(path, "~/") || strings.Contains(path, ":")
}

// homeDepth is how many pieces a home folder has between its slashes, as /home/me and C:/Users/me do.
const homeDepth = 3

// ShortenPaths takes the first folders off the full ones among some paths with slashes.
// They mean nothing to a reader, and may name the user.
func ShortenPaths(paths []*string) {
	var shared []string
	for _, path := range paths {
		if names := strings.Split(*path, "/"); IsFullPath(*path) && shared == nil {
			shared = names[:len(names)-1]
		} else if IsFullPath(*path) {
			for len(shared) >= len(names) || !slices.Equal(shared, names[:len(shared)]) {
				shared = shared[:len(shared)-1]
			}
		}
	}
	for _, path := range paths {
		if names := strings.Split(*path, "/"); IsFullPath(*path) {
			from := len(shared)
			if from <= homeDepth {
				from = max(homeDepth, len(names)-2)
			}
			*path = strings.Join(names[min(from, len(names)-1):], "/")
		}
	}
}

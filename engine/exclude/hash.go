package exclude

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/discover"
)

// These bound one search of the disk for excluded folders, which goes level by level.
const (
	maxDepth   = 8
	maxVisited = 100_000
)

// folderWith returns the excluded folder that has a hash, or "". A hash tells nothing of the names in
// its path, so the folders on disk that the entries cover are tried. They are listed when first needed.
func (r *Rules) folderWith(hash chat.FolderHash) string {
	if hash == "" || len(r.entries) == 0 {
		return ""
	}
	covered := r.covered()
	if at := slices.IndexFunc(covered, hash.Fits); at >= 0 {
		return covered[at]
	}
	return ""
}

// listCovered looks below each entry that is a full path and, if any other could be anywhere, below the user's home.
func (r *Rules) listCovered() (covered []string) {
	var names []string
	for _, folder := range r.Folders() {
		if discover.OnLocalDisk(folder) {
			covered = append(covered, foldersBelow(folder)...)
		} else if len(folder) != hashedKeyLength {
			names = append(names, filepath.FromSlash(folder))
		}
	}
	if !slices.ContainsFunc(r.entries, func(e entry) bool { return !discover.OnLocalDisk(e.folder) || strings.Contains(e.folder, "**") }) {
		return covered
	}
	for _, folder := range foldersBelow(r.userHome) {
		normal := normalPath(folder)
		if r.any(func(e entry) bool { return e.covers(normal) || e.isKeyOf("", folder) }) {
			covered = append(covered, withLinksResolved(folder)...)
			continue
		}
		// The folder of that name may have been deleted since the chat.
		for _, name := range names {
			covered = append(covered, filepath.Join(folder, name))
		}
	}
	return covered
}

// foldersBelow lists a folder and those below it, but for those in hidden folders, in packages and behind links.
func foldersBelow(top string) []string {
	folders := []string{top}
	for depth, next := 0, 0; depth < maxDepth; depth++ {
		for end := len(folders); next < end && len(folders) < maxVisited; next++ {
			if name := filepath.Base(folders[next]); next > 0 && (name[0] == '.' || slices.Contains(notProjects, name)) {
				continue
			}
			entries, _ := os.ReadDir(folders[next]) // what cannot be listed is judged by its own name
			for _, entry := range entries {
				if entry.IsDir() {
					folders = append(folders, filepath.Join(folders[next], entry.Name()))
				}
			}
		}
	}
	return folders
}

// notProjects name the folders that hold many others, in which nobody starts a chat.
var notProjects = []string{"node_modules", "site-packages", "AppData", "Library"}

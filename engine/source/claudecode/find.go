package claudecode

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/lazyregexp"
)

// maxChildDepth is how many folders deep the logs of subagents are looked for. A workflow's lie at 3.
const maxChildDepth = 4

var isUUID = lazyregexp.New(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`).MatchString

// isSlug matches the name of a project's folder: an absolute path, with dashes for all but letters and digits.
var isSlug = lazyregexp.New(`^([A-Za-z]-)?-[A-Za-z0-9-]*$`).MatchString

// isHome reports whether a folder is laid out as the program's own.
func isHome(path string) bool {
	projects, err := os.ReadDir(filepath.Join(path, projectsName))
	return err == nil &&
		(filepath.Base(path) == homeName || slices.ContainsFunc(projects, func(entry os.DirEntry) bool { return isSlug(entry.Name()) }))
}

// findLogs adds the logs in one home of the program's. The workspace is zero if only their content tells it.
func findLogs(w *discover.Walk, home string, workspace chat.Workspace) {
	projects := filepath.Join(home, projectsName)
	for _, project := range w.List(projects) {
		dir := filepath.Join(projects, project.Name())
		for _, entry := range w.List(dir) {
			switch path := filepath.Join(dir, entry.Name()); {
			case entry.IsDir():
				findBesideLog(w, path, workspace)
			case isChildLog(entry.Name()):
				w.Add(path, workspace)
			case isLog(entry.Name()) && !strings.HasPrefix(entry.Name(), childPrefix):
				w.AddChat(path, workspace)
			}
		}
	}
}

// findBesideLog adds what a session keeps in the folder of its name, which can outlast its log.
func findBesideLog(w *discover.Walk, dir string, workspace chat.Workspace) {
	for _, entry := range w.List(dir) {
		switch path := filepath.Join(dir, entry.Name()); {
		case entry.Name() == subagentsName:
			findChildren(w, path, workspace, maxChildDepth)
		case entry.Name() == outputsName && isUUID(filepath.Base(dir)):
			for _, output := range w.List(path) {
				if isOutput(output.Name()) {
					w.Add(filepath.Join(path, output.Name()), workspace)
				}
			}
		}
	}
}

func findChildren(w *discover.Walk, dir string, workspace chat.Workspace, depth int) {
	for _, entry := range w.List(dir) {
		if path := filepath.Join(dir, entry.Name()); entry.IsDir() && depth > 1 {
			findChildren(w, path, workspace, depth-1)
		} else if isChildLog(entry.Name()) {
			w.Add(path, workspace)
		}
	}
}

func isLog(name string) bool {
	return discover.IsChatName(name) && strings.EqualFold(filepath.Ext(name), logExtension)
}

func isChildLog(name string) bool {
	id, isChild := strings.CutPrefix(name, childPrefix)
	return isChild && isLog(name) && !isHousekeeping(id)
}

// isHousekeeping reports whether a subagent is one that the program runs for itself, on a copy of the chat.
func isHousekeeping(childID string) bool {
	return strings.HasPrefix(childID, "acompact-") || strings.HasPrefix(childID, "aprompt_suggestion-")
}

// sessionAbove returns the id of the session in whose folder a path of any system lies, or "".
func sessionAbove(path string) string {
	names := strings.Split(strings.ReplaceAll(path, `\`, "/"), "/")
	for i, name := range slices.Backward(names) {
		if (name == subagentsName || name == outputsName) && i > 0 && isUUID(names[i-1]) {
			return names[i-1]
		}
	}
	return ""
}

// logAbove returns the path of that session's log, or "".
func logAbove(path string) string {
	id := sessionAbove(path)
	if id == "" {
		return ""
	}
	return path[:strings.LastIndex(filepath.Dir(path), id)] + id + logExtension
}

// hasLog returns a test of whether a session has a log in dir.
func hasLog(dir string) func(id string) bool {
	return func(id string) bool {
		if !filepath.IsLocal(id) {
			return false
		}
		_, err := discover.StampOf(filepath.Join(dir, id+logExtension))
		return err == nil
	}
}

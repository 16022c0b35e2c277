package exclude

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/lazyregexp"
)

// entry is one item of the setting: a folder, or else a name or a key.
type entry struct {
	text string
	// folder is the text with the user's home spelt out.
	folder string
	// isName tests a workspace's name.
	isName func(string) bool
	// covers tests a path from normalPath.
	covers func(string) bool
	// coversSlug tests the chat.FolderSlug of a folder that is otherwise unknown.
	coversSlug func(string) bool
	// lastName tests the name of a workspace whose folder is unknown.
	lastName func(string) bool
}

func parseEntry(text, userHome string) entry {
	folder := chat.ExpandHome(withoutContents(homeVariable.ReplaceAllString(text, "~$1")), userHome)
	if strings.Contains(folder, "://") {
		folder = chat.ParseURI(folder).FilePath()
	}
	folder = chat.Workspace{Path: folder}.Folder()
	pattern := normalPath(folder)
	e := entry{text: text, folder: folder, isName: chat.Wildcard(norm.NFC.String(text)), lastName: func(string) bool { return false }}
	if last := path.Base(pattern); strings.Trim(last, "*") != "" {
		e.lastName = chat.Wildcard(last)
	}
	switch {
	case pattern == "" || pattern[0] == '/' || hasDrive.MatchString(pattern):
		spellings := withLinksResolved(folder)
		e.covers, e.coversSlug = atOrBelow(spellings...), slugAtOrBelow(wslMount, spellings...)
	case strings.Contains(pattern, "/"):
		e.covers, e.coversSlug = atOrBelow(pattern, "*/"+pattern), slugAtOrBelow(anyFolders, pattern)
	default:
		e.covers, e.coversSlug = inFolderNamed(pattern, normalPath(userHome)), slugInFolderNamed(pattern, userHome)
	}
	return e
}

var (
	homeVariable = lazyregexp.New(`(?i)^(?:\$HOME|\$\{(?:userHome|(?:env:)?(?:HOME|USERPROFILE))\}|\$env:(?:HOME|USERPROFILE)|%(?:HOME|USERPROFILE)%)([/\\]|$)`)
	contents     = lazyregexp.New(`(?:[/\\]\*+)+[/\\]?$`)
)

// withoutContents turns a pattern for all that is in a folder into the folder.
func withoutContents(pattern string) string {
	return cmp.Or(contents.ReplaceAllString(pattern, ""), pattern)
}

// wildcards translates those of a quoted pattern. Two stars between slashes also stand for no folder at all.
var wildcards = strings.NewReplacer(`/\*\*/`, "/(?:.*/)?", `\*`, ".*")

// atOrBelow returns a test for the paths that start with any of patterns.
func atOrBelow(patterns ...string) func(string) bool {
	var quoted []string
	for _, pattern := range patterns {
		quoted = append(quoted, wildcards.Replace(regexp.QuoteMeta(normalPath(pattern))))
	}
	starts := regexp.MustCompile("(?s)^(" + strings.Join(quoted, "|") + ")/")
	return func(path string) bool { return starts.MatchString(path + "/") }
}

// inFolderNamed leaves out the names that lead to the user's home, which are no workspace's.
func inFolderNamed(pattern, userHome string) func(string) bool {
	matches := chat.Wildcard(pattern)
	return func(path string) bool {
		path = strings.TrimPrefix(path+"/", userHome+"/")
		return slices.ContainsFunc(strings.FieldsFunc(path, func(r rune) bool { return r == '/' }), matches)
	}
}

// names reports whether the entry is the workspace's key or name. With no folder
// to go by, a workspace that is named like an excluded folder is taken for it.
func (e entry) names(workspace chat.Workspace) bool {
	if workspace.Key == "" && workspace.Name == "" {
		return false
	}
	name := norm.NFC.String(workspace.Name)
	return e.isKey(workspace.Key) || e.isName(name) || (workspace.Path == "" && e.lastName(name))
}

func (e entry) isKey(key string) bool { return strings.EqualFold(e.text, key) }

// hashedKeyLength is that of a key made from a path.
const hashedKeyLength = 64

func (e entry) isKeyOf(remote, folder string) bool {
	return len(e.text) == hashedKeyLength && e.isKey(chat.WorkspaceKey(remote, folder))
}

var (
	hasDrive = lazyregexp.New(`^[a-z]:(/|$)`)
	wslShare = lazyregexp.New(`^//wsl(\$|\.localhost)/[^/]+`)
	wslDrive = lazyregexp.New(`^/mnt/([a-z])(/|$)`)
)

// normalPath gives one spelling to a folder, be it seen from Windows or from WSL.
func normalPath(text string) string {
	text = chat.NormalPath(norm.NFC.String(strings.ToValidUTF8(text, "\uFFFD")))
	text = wslDrive.ReplaceAllString(wslShare.ReplaceAllString(text, ""), "$1:$2")
	if text == "" {
		return ""
	}
	return strings.TrimSuffix(path.Clean(text), "/")
}

// withLinksResolved returns folder and, if it leads elsewhere on this machine, where to.
func withLinksResolved(folder string) []string {
	if discover.OnLocalDisk(folder) {
		if resolved, err := filepath.EvalSymlinks(folder); err == nil && resolved != folder {
			return []string{folder, resolved}
		}
	}
	return []string{folder}
}

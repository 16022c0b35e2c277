package chat

import (
	"slices"
	"strings"

	"cce/engine/lazyregexp"
)

// layoutNames are the names that the journal's own folders and files have.
var layoutNames = []string{
	AllKey, ImportedKey, NoFolderKey,
	"archive", "marks", "cache", "knowledge", "chats", "journal", "token", "hook-queue", "manifest", "baseline", "window",
}

var (
	deviceName = lazyregexp.New(`(?i)^(con|prn|aux|nul|com\d|lpt\d)$`)
	plainName  = lazyregexp.New(`^[a-z0-9][a-z0-9_-]{0,79}$`)
	notInName  = lazyregexp.New(`[^a-z0-9_-]+`)
)

// ReservedName reports whether name belongs to the journal's layout or to Windows.
func ReservedName(name string) bool {
	return slices.Contains(layoutNames, strings.ToLower(name)) || deviceName.MatchString(name)
}

// FileName returns the name that stands for an id on disk. It is the id itself
// where that is safe on every system, and different ids get different names even
// where letter case is ignored.
func FileName(id string) string {
	if plainName.MatchString(id) && !ReservedName(id) {
		return id
	}
	hint := strings.Trim(notInName.ReplaceAllString(strings.ToLower(id), "_"), "_-")
	return hint[:min(len(hint), 40)] + "_~" + hashOf(id)[:16]
}

// Slug returns a short file name that recalls text, with a dash for each match of gaps.
// The kind of thing that is named starts a name that would be empty or reserved.
func Slug(text, kind string, gaps *lazyregexp.Regexp) string {
	const most = 60
	runes := []rune(gaps.ReplaceAllString(strings.ToLower(text), "-"))
	name := strings.Trim(string(runes[:min(len(runes), most)]), "-_")
	if name == "" || ReservedName(name) {
		return strings.TrimSuffix(kind+"-"+name, "-")
	}
	return name
}

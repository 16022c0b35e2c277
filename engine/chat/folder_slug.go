package chat

import (
	"strings"

	"cce/engine/lazyregexp"
)

var notInFolderSlug = lazyregexp.New(`[^a-z0-9]+`)

// FolderSlug spells a path as some files know their folder: in lower case, with one dash for all between ASCII letters and digits.
func FolderSlug(folder string) string {
	return strings.Trim(notInFolderSlug.ReplaceAllString(strings.ToLower(folder), "-"), "-")
}

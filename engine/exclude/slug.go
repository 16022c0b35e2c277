package exclude

import (
	"path"
	"regexp"
	"strings"

	"cce/engine/chat"
	"cce/engine/lazyregexp"
)

var (
	notInSlugPattern = lazyregexp.New(`[^a-z0-9*]+`)
	slugWildcards    = strings.NewReplacer("-**-", "-(?:.*-)?", "*", ".*")
)

// slugAtOrBelow is atOrBelow for a chat.FolderSlug. A dash in one may have been a slash, and is taken for one.
// Start is an expression for what may come before a pattern.
func slugAtOrBelow(start string, patterns ...string) func(string) bool {
	var choices []string
	for _, pattern := range patterns {
		pattern = normalPath(pattern)
		choice := slugWildcards.Replace(strings.Trim(notInSlugPattern.ReplaceAllString(pattern, "-"), "-")) + "-"
		if last := path.Base(pattern); pattern == "" {
			choice = ""
		} else if chat.FolderSlug(last) == "" && !strings.Contains(last, "*") {
			choice += "$" // the name leaves nothing in a slug, so it would stand for all the folders beside it
		}
		choices = append(choices, choice)
	}
	matches := regexp.MustCompile("^" + start + "(?:" + strings.Join(choices, "|") + ")")
	return func(slug string) bool { return matches.MatchString(slug + "-") }
}

// slugInFolderNamed is inFolderNamed for a chat.FolderSlug.
func slugInFolderNamed(pattern, userHome string) func(string) bool {
	matches, home := slugAtOrBelow(anyFolders, pattern), chat.FolderSlug(userHome)
	return func(slug string) bool { return slug != home && matches(strings.TrimPrefix(slug, home+"-")) }
}

// What a slug may have before an entry: the folder of Windows' drives in WSL, or any folders.
const (
	wslMount   = "(?:mnt-)?"
	anyFolders = "(?:.*-)?"
)

package chat

import (
	"regexp"
	"strings"
)

// Wildcard returns a test for a whole name, in any case, where * is any text.
func Wildcard(pattern string) func(string) bool {
	pattern = CollapseSpace(pattern)
	if !strings.Contains(pattern, "*") {
		return func(name string) bool { return strings.EqualFold(name, pattern) }
	}
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(pattern, "\uFFFD"))
	return regexp.MustCompile("(?is)^" + strings.ReplaceAll(quoted, `\*`, ".*") + "$").MatchString
}

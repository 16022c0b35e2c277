package index

import (
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

// MatchesRegex reports whether text matches the query's regular expression.
// Ignoring case makes Go's engine slow, so a literal that every match needs is
// looked for first.
func (q *Query) MatchesRegex(text string) bool {
	return (q.needed == "" || strings.Contains(strings.ToLower(text), q.needed)) && q.Regex.MatchString(text)
}

// neededLiteral returns, in lower case, the longest ASCII text that every match
// of a valid pattern holds, or "".
func neededLiteral(pattern string) (longest string) {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return ""
	}
	var visit func(node *syntax.Regexp)
	visit = func(node *syntax.Regexp) {
		switch node.Op {
		case syntax.OpLiteral:
			if text := string(node.Rune); len(text) > len(longest) && len(text) == utf8.RuneCountInString(text) {
				longest = strings.ToLower(text)
			}
		case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
			for _, sub := range node.Sub {
				visit(sub)
			}
		}
	}
	visit(parsed)
	return longest
}

// Package input checks what the user types: texts, choices and ids.
package input

import (
	"slices"
	"strings"
	"unicode/utf8"

	"cce/engine/chat"
	"cce/engine/private"
	"cce/engine/reply"
)

// Limits on what the user types, in characters.
const (
	MaxTag   = 200
	MaxTitle = 500
	MaxNote  = 20_000
)

// Text returns what the user typed as it is stored: trimmed, and without what is
// private. Up to a title's limit it is one line. Past a note's it is a document, in which an unclosed tag is only a word.
func Text(what, text string, limit int) (string, error) {
	text = strings.TrimSpace(strings.ToValidUTF8(strings.ReplaceAll(text, "\r\n", "\n"), "\uFFFD"))
	if length := utf8.RuneCountInString(text); length > limit {
		return "", reply.Errorf(reply.BadRequest, "The %s has %d characters; the limit is %d.", what, length, limit)
	}
	if limit <= MaxTitle {
		text = chat.CollapseSpace(text)
	}
	if limit <= MaxNote {
		return private.Typed(text), nil
	}
	return private.Text(text), nil
}

// OneOf returns the allowed value that the user typed, in whatever case or spacing.
func OneOf(what, value string, allowed []string) (string, error) {
	chosen := strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(value)))
	if !slices.Contains(allowed, chosen) {
		return "", reply.Errorf(reply.BadRequest, "The %s cannot be %q: use %s.", what, value, strings.Join(allowed, ", "))
	}
	return chosen, nil
}

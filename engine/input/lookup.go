package input

import (
	"regexp"
	"strings"

	"cce/engine/reply"
)

// MaxSuggestions is how many of the ids that fit a prefix are named.
const MaxSuggestions = 4

var pathLike = regexp.MustCompile(`[/\\\x00]|^\.\.?$|^[A-Za-z]:`)

// Unknown is the error for an id that names nothing. Ids are never used as
// paths, but one that tries to be is refused rather than merely not found.
func Unknown(kind, id string) error {
	if pathLike.MatchString(id) {
		return reply.Deny(reply.OutOfScope, id, "an id is not a path")
	}
	return reply.Errorf(reply.NotFound, "%s ID '%s' does not exist.", kind, id)
}

// Ambiguous is the error for a prefix that several ids start with.
func Ambiguous(kind, prefix string, ids []string) error {
	return reply.Errorf(reply.Ambiguous, "'%s' fits more than one %s: %s. Give more of the id.",
		prefix, strings.ToLower(kind), strings.Join(ids[:min(len(ids), MaxSuggestions)], ", "))
}

// ByPrefix returns the place of the item whose id is, or alone starts with, prefix.
func ByPrefix[T any](kind, prefix string, items []T, idOf func(T) string) (int, error) {
	var ids []string
	found := -1
	for i, item := range items {
		switch id := idOf(item); {
		case id == prefix:
			return i, nil
		case prefix != "" && strings.HasPrefix(id, prefix):
			ids, found = append(ids, id), i
		}
	}
	switch len(ids) {
	case 0:
		return 0, Unknown(kind, prefix)
	case 1:
		return found, nil
	}
	return 0, Ambiguous(kind, prefix, ids)
}

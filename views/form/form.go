// Package form lets an edit tell what it was made from. A form carries a digest of each
// value that it showed, so that saving it undoes nothing that was changed elsewhere.
package form

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// The fields that a form has besides its values.
const (
	// Was, before a field's name, holds the Digest of the value that the form showed.
	Was = "was."
	// Over holds the Digest of the conflicts that the user has seen, and saves over.
	Over = "over"
	// Once tells one use of a form from the next.
	Once = "once"
)

// Field is a stored value, as a form shows it.
type Field struct{ Name, Value string }

// Fields are the values of one stored thing.
type Fields []Field

// Only returns the fields with these names.
func (f Fields) Only(names ...string) Fields {
	return slices.DeleteFunc(slices.Clone(f), func(field Field) bool { return !slices.Contains(names, field.Name) })
}

// Digest stands for all of the fields.
func (f Fields) Digest() string { return Digest(fmt.Sprintf("%q", f)) }

// Digest stands for a value, whatever a browser makes of its line ends and edges.
func Digest(value string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.TrimSpace(strings.ReplaceAll(value, "\r\n", "\n")))))
}

// Merge puts the stored value in each field of sent that the user left alone. It returns the
// conflicts: what has changed since the form was shown, and is either edited in it or only relied on.
func Merge(sent url.Values, stored Fields) (conflicts Fields) {
	for _, field := range stored {
		was, typed, now := sent.Get(Was+field.Name), Digest(sent.Get(field.Name)), Digest(field.Value)
		switch editable := sent.Has(field.Name); {
		case was == "", editable && typed == now:
		case editable && typed == was:
			sent.Set(field.Name, field.Value)
		case was != now:
			conflicts = append(conflicts, field)
		}
	}
	if sent.Get(Over) == conflicts.Digest() {
		return nil
	}
	return conflicts
}

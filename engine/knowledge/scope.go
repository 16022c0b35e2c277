package knowledge

import (
	"cmp"

	"cce/engine/chat"
	"cce/engine/result"
)

// ownerFunc gives the project of a card or a learning, or else the zero project.
type ownerFunc func(of string) result.Project

// scopeOf returns the key and the name of the one project that a card is for. Both are empty if it is for all.
func scopeOf(c result.Card, ownerOf ownerFunc) (key, name string) {
	if c.Global {
		return "", ""
	}
	owner := ownerOf(c.Project)
	return cmp.Or(owner.Key, c.Project), cmp.Or(owner.Name, c.Project)
}

// passesPin reports whether a card that is merged into another pins it. It does not if that would reach a project that it was not for.
func passesPin(from, into result.Card, ownerOf ownerFunc) bool {
	was, _ := scopeOf(from, ownerOf)
	now, _ := scopeOf(into, ownerOf)
	return from.Pinned && (was == "" || was == now)
}

// scopeChange says which projects gain or lose a card's text when it is merged into another, if any do.
func scopeChange(from, into result.Card, ownerOf ownerFunc) (note string) {
	was, wasName := scopeOf(from, ownerOf)
	now, nowName := scopeOf(into, ownerOf)
	const titleRunes = 40
	text := "the text of “" + chat.Excerpt(from.Title, titleRunes) + "”"
	switch {
	case was == now:
		return ""
	case was == "":
		note = "Other projects no longer get " + text + ", only " + nowName + "."
	case now == "":
		note = "Every project gets " + text + ", not only " + wasName + "."
	default:
		note = "The project " + nowName + " gets " + text + ", and " + wasName + " no longer does."
	}
	if from.Pinned && !into.Pinned && !passesPin(from, into, ownerOf) {
		note += " It is no longer pinned."
	}
	return note
}

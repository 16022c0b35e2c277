package outcome

import (
	"slices"
	"strings"
	"unicode"

	"cce/engine/chat"
	"cce/engine/secrets"
)

const (
	// minSecret is the length from which a word may be a secret that stands without its label.
	minSecret = 8
	// labelReach is how far from a secret its label is looked for.
	labelReach = 200
)

// masked returns a line of a turn's answer with its secrets masked, also those that have their label only elsewhere in the turn.
func masked(line string, turn chat.Turn) string {
	words := strings.FieldsFunc(line[:min(len(line), 8*gistRunes)], func(r rune) bool { return strings.ContainsRune(" `\"'(),;:./", r) })
	words = slices.DeleteFunc(words, func(word string) bool { return len(word) < minSecret || !strings.ContainsFunc(word, unicode.IsDigit) })
	texts := []*string{&line}
	addAround := func(text string) {
		for _, word := range words {
			if at := strings.Index(text, word); at >= 0 {
				texts = append(texts, new(text[max(0, at-labelReach):min(len(text), at+len(word)+labelReach)]))
			}
		}
	}
	if len(words) > 0 {
		addAround(turn.Prompt)
		for part := range turn.AllParts() {
			addAround(part.Text)
			addAround(part.Command)
			addAround(part.Output)
		}
	}
	secrets.MaskAll(texts)
	return line
}

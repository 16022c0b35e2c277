package private

import (
	"encoding/hex"
	"html"
	"strings"

	"cce/engine/lazyregexp"
)

var entity = lazyregexp.New(`^&#?\w{2,8};`)

// unescape undoes the escapes of HTML and of links, and with plus those of a form.
// Sources holds the offset in text of each byte of plain, and of its end.
func unescape(text string, plus bool) (plain string, sources []int) {
	var out strings.Builder
	sources = make([]int, 0, len(text)+1)
	for at := 0; at < len(text); {
		meaning, size := firstUnescaped(text[at:], plus)
		out.WriteString(meaning)
		for range len(meaning) {
			sources = append(sources, at)
		}
		at += size
	}
	return out.String(), append(sources, len(text))
}

func firstUnescaped(text string, plus bool) (meaning string, size int) {
	switch {
	case text[0] == '+' && plus:
		return " ", 1
	case text[0] == '%' && len(text) >= len("%00"):
		if decoded, err := hex.DecodeString(text[1:len("%00")]); err == nil {
			return string(decoded), len("%00")
		}
	case text[0] == '&':
		if name := entity.FindString(text[:min(len(text), len("&#x0010ffff;"))]); html.UnescapeString(name) != name {
			return html.UnescapeString(name), len(name)
		}
	}
	return text[:1], 1
}

// findEscaped finds the repeats that are spelt with escapes.
func (s secrets) findEscaped(text string, names, plus bool) []repeat {
	plain, sources := unescape(text, plus)
	if plain == text {
		return nil
	}
	found := s.find(plain, names)
	for i, next := range found {
		found[i] = repeat{sources[next.start], sources[next.end]}
	}
	return found
}

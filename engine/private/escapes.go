package private

import (
	"encoding/hex"
	"html"
	"slices"
	"strings"

	"cce/engine/lazyregexp"
)

var entity = lazyregexp.New(`^&#?\w{2,8};`)

// unescape undoes the escapes of HTML and of links, and with plus those of a form.
func unescape(text string, plus bool) string {
	var out strings.Builder
	out.Grow(len(text))
	for at := 0; at < len(text); {
		meaning, size := firstUnescaped(text[at:], plus)
		out.WriteString(meaning)
		at += size
	}
	return out.String()
}

// toSource moves offsets in what unescape made of text to the escape or the byte of text that they lie in.
func toSource(offsets []*int, text string, plus bool) {
	slices.SortFunc(offsets, func(a, b *int) int { return *a - *b })
	at, made := 0, 0
	for _, offset := range offsets {
		for at < len(text) {
			meaning, size := firstUnescaped(text[at:], plus)
			if made+len(meaning) > *offset {
				break
			}
			at, made = at+size, made+len(meaning)
		}
		*offset = at
	}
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
		if name := entity.FindString(text[:min(len(text), longestEscape)]); html.UnescapeString(name) != name {
			return html.UnescapeString(name), len(name)
		}
	}
	return text[:1], 1
}

// A long text is unescaped a window at a time. Each is read with a margin that has room for any secret in its longest escapes.
const (
	minWindow     = 1 << 20
	minMargin     = 64 << 10
	longestEscape = len("&#x0010ffff;")
)

// findEscaped finds the repeats that are spelt with escapes.
func (s secrets) findEscaped(text string, names, plus bool) (found []repeat) {
	margin := minMargin
	for i := 0; i < len(s) && len(text) > minWindow; i++ {
		margin = max(margin, minMargin+longestEscape*len(s[i].text))
	}
	window := max(minWindow, 4*margin)
	for at := 0; at < len(text); at += window {
		from := max(0, at-minMargin)
		for _, next := range s.findUnescaping(text[from:min(len(text), at+window+margin)], names, plus) {
			if start := from + next.start; at <= start && start < at+window {
				found = append(found, repeat{start, from + next.end})
			}
		}
	}
	return found
}

func (s secrets) findUnescaping(text string, names, plus bool) []repeat {
	plain := unescape(text, plus)
	if plain == text {
		return nil
	}
	found := s.find(plain, names)
	var offsets []*int
	for i := range found {
		offsets = append(offsets, &found[i].start, &found[i].end)
	}
	toSource(offsets, text, plus)
	return found
}

package private

import "cce/engine/lazyregexp"

// In JSON the tags' punctuation may be escaped, and more than once in a string
// that itself holds JSON.
const (
	lessThan    = `(?:<|\\+u003c)`
	greaterThan = `(?:>|\\+u003e)`
	slash       = `(?:\\*/|\\+u002f)`
	space       = `(?:[\s\x{a0}]|\\+[nrt])`
	// attributes have values, unlike the words of a type's parameters.
	attributes = `(?:` + space + `+[\w:-]+ *= *(?:\\*"[^"<>]*"|'[^'<>]*'|[\w.-]+))*` + space + `*`
	ampersand  = `(?:&|\\+u0026)(?:amp;)*`
	percent    = `%(?:25)*`
)

// spelling is one way to write the tags.
type spelling struct {
	// tag matches an opening or a closing tag. Its group is the slash.
	tag *lazyregexp.Regexp
	// flat means that the first closing tag ends a span, however many have opened.
	flat bool
}

func spelt(before, closer, after string) spelling {
	return spelling{tag: lazyregexp.New(`(?i)` + before + `(` + closer + `)?private` + after)}
}

var (
	// textTags are for text, and typedTags for the same in JSON.
	textTags  = spelt(`<`, `/`, attributes+`>`)
	typedTags = spelt(lessThan, slash, attributes+greaterThan)
	// bareTags are for what the user did not type, where a tag with attributes is some XML's.
	bareTags = spelt(lessThan, slash, greaterThan)
	flatTags = spelling{tag: bareTags.tag, flat: true}
	// escapedTags are those of a copy in HTML or in a link.
	escapedTags = spelt(`(?:`+ampersand+`lt;|`+percent+`3c)`,
		slash+`|`+percent+`2f`, `(?:`+greaterThan+`|`+ampersand+`gt;|`+percent+`3e)`)
)

// tag is where one lies in a text.
type tag struct {
	start, end int
	closes     bool
}

func (s spelling) find(text []byte) (tags []tag) {
	for _, match := range s.tag.FindAllSubmatchIndex(text, -1) {
		tags = append(tags, tag{start: match[0], end: match[1], closes: match[2] >= 0})
	}
	return tags
}

// hidden is a private span with its tags. What they enclose lies from textStart to textEnd.
type hidden struct {
	start, textStart, textEnd, end int
	// open counts the tags that the end of the text leaves unclosed.
	open int
}

// spans returns the outermost private spans of text. A tag with no closing tag of
// its own hides the rest, or else only as far as the next span reaches.
func (s spelling) spans(text []byte, hideUnclosed bool) (found []hidden) {
	if !mayHoldTag(text) {
		return nil
	}
	tags := s.find(text)
	partners, open := s.pair(tags)
	for i := 0; i < len(tags); i++ {
		first := tags[i]
		if first.closes {
			continue
		}
		if partners[i] == 0 && hideUnclosed {
			return append(found, hidden{first.start, first.end, len(text), len(text), open})
		}
		for i < len(tags) && partners[i] == 0 {
			i++
		}
		if i < len(tags) {
			i = partners[i]
			found = append(found, hidden{first.start, first.end, tags[i].start, tags[i].end, 0})
		}
	}
	return found
}

// pair gives each opening tag the index of its closing tag, or zero, and counts those with none.
func (s spelling) pair(tags []tag) (partners []int, unclosed int) {
	partners = make([]int, len(tags))
	var open []int
	for i, next := range tags {
		switch last := len(open) - 1; {
		case next.closes && last >= 0:
			partners[open[last]], open = i, open[:last]
		case !next.closes && (last < 0 || !s.flat):
			open = append(open, i)
		}
	}
	return partners, len(open)
}

// remove replaces the private spans of a JSON string's content, as it is spelt.
// Open counts the unclosed tags for which it hid the rest.
func (s spelling) remove(text []byte, hideUnclosed bool) (out []byte, open int) {
	copied := 0
	for _, next := range s.spans(text, hideUnclosed) {
		out = append(append(out, text[copied:next.start+literalBackslashes(text[next.start:])]...), Placeholder...)
		if next.open > 0 {
			return append(out, lineEnd(text)...), next.open
		}
		copied = next.end
	}
	if out == nil {
		return text, 0
	}
	return append(out, text[copied:]...), 0
}

// skip returns what follows a span that began before text with some tags open, and how many still are.
func (s spelling) skip(text []byte, open int) (rest []byte, stillOpen int) {
	for _, next := range s.find(text) {
		switch {
		case next.closes && open <= 1:
			return text[next.end:], 0
		case next.closes:
			open--
		case !s.flat:
			open++
		}
	}
	return lineEnd(text), max(open, 1)
}

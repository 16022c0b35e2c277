package secrets

import (
	"html"
	"sort"
	"strconv"
	"strings"
)

// colourCode matches a terminal's control sequence, raw or as a program or JSON spells it.
var colourCode = lazy(`^(?:\x1b|\\+(?:u001[bB]|x1[bB]|0?33|e)|%1[bB])` +
	`(?:(?:\[|%5[bB])[0-?]{0,40}[@-~]|[()][0-B]|\]\d+;[^\x07\x1b\\]{0,40}(?:\x07|\\u0007))`)

// maxEscape is more than the longest escape that is decoded, in bytes.
const maxEscape = 64

// colourAt returns the length of the control sequence that text starts with, or 0.
func colourAt(text string) int {
	spelled := len(text) > 3 && (text[0] == '\\' && strings.IndexByte(`ux03e\`, text[1]) >= 0 || text[0] == '%' && text[1] == '1')
	if text[0] != '\x1b' && !spelled {
		return 0
	}
	return len(colourCode().FindString(text[:min(len(text), maxEscape)]))
}

// blankColours overwrites control sequences with spaces, keeping every offset.
// The letter that ends one would otherwise run into the word after it.
func blankColours(text string) string {
	var blanked []byte
	for at := 0; at < len(text); at++ {
		if c := text[at]; c != '\x1b' && c != '\\' && c != '%' {
			continue
		}
		size := colourAt(text[at:])
		if size == 0 {
			continue
		}
		if blanked == nil {
			blanked = []byte(text)
		}
		copy(blanked[at:], strings.Repeat(" ", size))
		at += size - 1
	}
	if blanked == nil {
		return text
	}
	return string(blanked)
}

// decoding is a text with one layer of escapes undone.
type decoding struct {
	text string
	// escapes lists what was undone, in order.
	escapes []escape
	// from is the decoding that this one was made of, or nil for the original.
	from *decoding
}

// escape says that the bytes encoded became the bytes decoded.
type escape struct{ encoded, decoded span }

// maxLayers covers, say, a URL in JSON in JSON.
const maxLayers = 3

// decodings returns text with one layer of escapes undone, then two, and so on.
func decodings(text string) (layers []*decoding) {
	var from *decoding
	for range maxLayers {
		next := decode(text)
		if len(next.escapes) == 0 {
			break
		}
		next.from = from
		layers = append(layers, next)
		text, from = next.text, next
	}
	return layers
}

func decode(text string) *decoding {
	var out strings.Builder
	var escapes []escape
	copied := 0
	for at := 0; at < len(text); at++ {
		if c := text[at]; c != '\x1b' && c != '\\' && c != '%' && c != '&' {
			continue
		}
		meant, size := unescape(text[at:])
		if size == 0 {
			continue
		}
		out.WriteString(text[copied:at])
		escapes = append(escapes, escape{span{at, at + size}, span{out.Len(), out.Len() + len(meant)}})
		out.WriteString(meant)
		copied = at + size
		at = copied - 1
	}
	if len(escapes) > 0 {
		out.WriteString(text[copied:])
	}
	return &decoding{text: out.String(), escapes: escapes}
}

// unescape reads the escape that text starts with: one of a terminal, JSON,
// Markdown, a URL or HTML. Size is 0 if there is none.
func unescape(text string) (meant string, size int) {
	size = colourAt(text)
	switch {
	case size > 0 || len(text) < 2:
		return "", size
	case text[0] == '%':
		return hexEscape(text, len("%"), 2)
	case text[0] == '&':
		entity := text[:strings.IndexByte(text[:min(len(text), len("&#x0000;"))], ';')+1]
		meant = html.UnescapeString(entity)
		if meant == entity {
			return "", 0
		}
		return meant, len(entity)
	case text[0] != '\\':
		return "", 0
	case text[1] == 'u':
		return hexEscape(text, len(`\u`), 4)
	case text[1] == 'x':
		return hexEscape(text, len(`\x`), 2)
	case strings.IndexByte("nrfvb0", text[1]) >= 0:
		return "\n", 2
	case text[1] == 't':
		return "\t", 2
	case strings.IndexByte(`\/"'_-*.#+~`+"`", text[1]) >= 0:
		return text[1:2], 2
	}
	return "", 0
}

func hexEscape(text string, prefix, digits int) (meant string, size int) {
	size = prefix + digits
	if len(text) < size {
		return "", 0
	}
	code, err := strconv.ParseUint(text[prefix:size], 16, 16)
	if err != nil {
		return "", 0
	}
	return string(rune(code)), size
}

// source returns the bytes of the original text that a span of this one came from.
func (d *decoding) source(s span) span {
	for layer := d; layer != nil; layer = layer.from {
		s = span{layer.sourceOfByte(s.start).start, layer.sourceOfByte(s.end - 1).end}
	}
	return s
}

func (d *decoding) sourceOfByte(at int) span {
	next := sort.Search(len(d.escapes), func(i int) bool { return d.escapes[i].decoded.start > at })
	if next > 0 {
		last := d.escapes[next-1]
		if at < last.decoded.end {
			return last.encoded
		}
		at += last.encoded.end - last.decoded.end
	}
	return span{at, at + 1}
}

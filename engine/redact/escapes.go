package redact

import (
	"bytes"
	"encoding/hex"
	"html"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// maxLayers covers, say, a link in JSON in JSON.
const maxLayers = 3

// escaping is a family of escapes.
type escaping struct {
	// starts marks the bytes that an escape can start with.
	starts *[256]bool
	// read appends what the escape at the start of text means. Size is 0 if there is none.
	read func(to, text []byte) (meant []byte, size int)
}

var (
	jsonEscape = escaping{&[256]bool{'\\': true}, readJSONEscape}
	// anyEscape adds those of shells, Markdown, links, HTML and terminals.
	anyEscape = escaping{&[256]bool{'\\': true, '%': true, '&': true, '\x1b': true}, readAnyEscape}
)

// unescape undoes one layer of escapes, into room. It returns text itself if that has none.
func unescape(room, text []byte, by escaping) (plain []byte, changed bool) {
	plain, copied := room[:0], 0
	var short [utf8.UTFMax]byte
	for at := 0; at < len(text); at++ {
		if !by.starts[text[at]] {
			continue
		}
		if meant, size := by.read(short[:0], text[at:]); size > 0 {
			if copied == 0 {
				plain = slices.Grow(plain, len(text))
			}
			plain, copied = append(append(plain, text[copied:at]...), meant...), at+size
			at = copied - 1
		}
	}
	if copied == 0 {
		return text, false
	}
	return append(plain, text[copied:]...), true
}

// inSource moves edits, which are in order and apart, from what unescape made of text to text. None ends inside an escape.
func inSource(edits []edit, text []byte, by escaping) []edit {
	// at is an offset in text, and made the size of what the bytes before it mean.
	at, made := 0, 0
	next := func() (meant, size int) {
		if by.starts[text[at]] {
			if plain, size := by.read(nil, text[at:]); size > 0 {
				return len(plain), size
			}
		}
		return 1, 1
	}
	for i, e := range edits {
		for at < len(text) {
			meant, size := next()
			if made+meant > e.start {
				break
			}
			at, made = at+size, made+meant
		}
		edits[i].start = at
		for made < e.end {
			meant, size := next()
			at, made = at+size, made+meant
		}
		edits[i].end = at
	}
	return edits
}

func readJSONEscape(to, text []byte) (meant []byte, size int) {
	if len(text) < 2 {
		return nil, 0
	}
	if at := strings.IndexByte(`"\/bfnrt`, text[1]); at >= 0 {
		return append(to, "\"\\/\b\f\n\r\t"[at]), 2
	}
	const unitSize = len(`\u0000`)
	first, ok := readUnit(text)
	if !ok {
		return nil, 0
	}
	if second, ok := readUnit(text[unitSize:]); ok && utf16.IsSurrogate(first) && utf16.IsSurrogate(second) {
		return utf8.AppendRune(to, utf16.DecodeRune(first, second)), 2 * unitSize
	}
	return utf8.AppendRune(to, first), unitSize
}

func readUnit(text []byte) (unit rune, ok bool) {
	var code [2]byte
	if len(text) < len(`\u0000`) || text[0] != '\\' || text[1] != 'u' {
		return 0, false
	}
	_, err := hex.Decode(code[:], text[2:6])
	return rune(code[0])<<8 | rune(code[1]), err == nil
}

func readAnyEscape(to, text []byte) (meant []byte, size int) {
	switch {
	case len(text) < 2:
		return nil, 0
	case text[0] == '%':
		return readByte(to, text, len("%"))
	case text[0] == '&':
		end := bytes.IndexByte(text[:min(len(text), len("&#x0010ffff;"))], ';') + 1
		// An old entity needs no semicolon, and would then leave the rest of the name.
		if plain := html.UnescapeString(string(text[:end])); utf8.RuneCountInString(plain) == 1 {
			return append(to, plain...), end
		}
		return nil, 0
	case text[0] == '\x1b':
		rest := bytes.TrimLeft(text[2:min(len(text), 48)], "0123456789;")
		if text[1] != '[' || len(rest) == 0 {
			return nil, 0
		}
		return nil, min(len(text), 48) - len(rest) + 1
	case text[1] == 'x':
		return readByte(to, text, len(`\x`))
	case strings.IndexByte("'_-*.#+~!$&`", text[1]) >= 0:
		return append(to, text[1]), 2
	}
	return readJSONEscape(to, text)
}

func readByte(to, text []byte, prefix int) (meant []byte, size int) {
	var code [1]byte
	if len(text) < prefix+2 {
		return nil, 0
	}
	if _, err := hex.Decode(code[:], text[prefix:prefix+2]); err != nil {
		return nil, 0
	}
	return append(to, code[0]), prefix + 2
}

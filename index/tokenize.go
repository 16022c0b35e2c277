package index

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxTermBytes cuts the terms of blobs such as base64.
const maxTermBytes = 64

// token is the smallest thing that is searched for: a word, one hump or run of
// digits of an identifier, or one character of a script written without spaces.
type token struct {
	// term has case and accents folded. It is valid only during the callback.
	term       []byte
	start, end int
	// joined means that the token continues the identifier of the one before.
	joined bool
	// unspaced means that it is of a script written without spaces.
	unspaced bool
}

type class uint8

const (
	separator class = iota
	lower
	upper
	digit
	unspaced
	underscore
	accent
)

var asciiClasses = func() (classes [utf8.RuneSelf]class) {
	for r := range rune(utf8.RuneSelf) {
		classes[r] = classOf(r)
	}
	return classes
}()

func classOf(r rune) class {
	switch {
	case r == '_':
		return underscore
	case isAccent(r):
		return accent
	case r >= 0xe00 &&
		(r == 'ー' || r == 'ｰ' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)):
		return unspaced
	case unicode.IsUpper(r):
		return upper
	case unicode.IsLetter(r) || (unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r)):
		return lower
	case unicode.IsDigit(r):
		return digit
	}
	return separator
}

// isAccent reports whether r is a mark that people leave out when they type: a Latin, Greek or
// Cyrillic accent, a Hebrew point, an Arabic or Syriac vowel, or the stroke that stretches an Arabic word.
// The marks of Indic scripts and Thai are none, since they spell the word.
func isAccent(r rune) bool {
	switch {
	case r < 0x300:
		return false
	case r <= 0x36f, r == 'ـ', r == 0xfb1e, r >= 0x1dc0 && r <= 0x1dff:
		return true
	}
	return (r <= 0x74f || (r >= 0x870 && r <= 0x8ff)) && unicode.Is(unicode.Mn, r)
}

func classAt(text string, at int) (class, int) {
	if at >= len(text) {
		return separator, 1
	}
	if text[at] < utf8.RuneSelf {
		return asciiClasses[text[at]], 1
	}
	r, size := utf8.DecodeRuneInString(text[at:])
	return classOf(r), size
}

// thaiLeadByte starts the UTF-8 of Thai, and of no other script that is written without spaces.
const thaiLeadByte = "\xe0"

// tokenize calls emit with each token of text, in order.
func tokenize(text string, emit func(*token)) { new(tokenizer).tokenize(text, emit) }

// tokenizer keeps its buffers from one text to the next.
type tokenizer struct {
	token token
	whole []byte
}

func (z *tokenizer) tokenize(text string, emit func(*token)) {
	t := &z.token
	for at, joinable := 0, false; at < len(text); {
		first, size := classAt(text, at)
		if first == separator || first == underscore || first == accent {
			at, joinable = at+size, joinable && first != separator
			continue
		}
		end := at + size
		if first != unspaced {
			end = runEnd(text, end, first)
		} else if !strings.HasPrefix(text[at:], thaiLeadByte) {
			// A Hangul syllable or a voiced kana may be spelled as several runes.
			end = at + max(size, norm.NFKC.NextBoundaryInString(text[at:], true))
		}
		t.joined = joinable && t.unspaced == (first == unspaced)
		t.start, t.end, t.unspaced = at, end, first == unspaced
		t.term = fold(t.term[:0], text[at:end], t.unspaced)
		emit(t)
		at, joinable = end, true
	}
}

// runEnd finds where the hump or number that began with a rune of class last ends.
func runEnd(text string, at int, last class) int {
	for {
		next, size := classAt(text, at)
		switch {
		case next == accent:
			next = last
		case next == last && next != upper, last == upper && next == lower:
		case next == last:
			// The last capital of HTTPServer starts a word.
			if after, _ := classAt(text, at+size); after == lower {
				return at
			}
		default:
			return at
		}
		at, last = at+size, next
	}
}

// plainLetters spells the letters that have no decomposition.
var plainLetters = strings.NewReplacer("ß", "ss", "ø", "o", "ł", "l", "đ", "d", "æ", "ae", "œ", "oe", "ı", "i", "ς", "σ", "ٱ", "ا")

func fold(term []byte, text string, isUnspaced bool) []byte {
	for i := range len(text) {
		c := text[i]
		if c >= utf8.RuneSelf {
			return foldUnicode(term[:0], text, isUnspaced)
		}
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		term = append(term, c)
	}
	return term
}

func foldUnicode(term []byte, text string, isUnspaced bool) []byte {
	if isUnspaced {
		return norm.NFKC.AppendString(term, text)
	}
	for _, r := range plainLetters.Replace(strings.ToLower(norm.NFKD.String(text))) {
		if !isAccent(r) {
			term = utf8.AppendRune(term, r)
		}
	}
	return term
}

// indexTerms calls emit with every term that text is found by, and returns its
// length in tokens. An identifier gives its tokens, each neighbouring pair and
// the whole, so that computeIdempotencyKey is found by "idempotencykey" too.
func (z *tokenizer) indexTerms(text string, emit func(term []byte, isToken bool)) (length int) {
	whole := z.whole[:0]
	var tokens, lastStart int
	var wholeCounts bool
	endIdentifier := func() {
		if tokens > 2 && wholeCounts {
			emit(clipped(whole), false)
		}
	}
	z.tokenize(text, func(t *token) {
		length++
		if !t.joined {
			endIdentifier()
			whole, tokens, wholeCounts = whole[:0], 0, !t.unspaced
		}
		emit(clipped(t.term), true)
		start := len(whole)
		whole, tokens = append(whole, t.term...), tokens+1
		if tokens > 1 {
			emit(clipped(whole[lastStart:]), false)
		}
		lastStart = start
	})
	endIdentifier()
	z.whole = whole
	return length
}

func clipped[T string | []byte](term T) T {
	end := min(len(term), maxTermBytes)
	for end < len(term) && !utf8.RuneStart(term[end]) {
		end--
	}
	return term[:end]
}

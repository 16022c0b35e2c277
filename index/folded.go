package index

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

// Range is a span of bytes in a text.
type Range struct{ Start, End int }

// foldedText is a text's tokens run together, with where each came from.
type foldedText struct {
	text   []byte
	tokens []foldedToken
}

type foldedToken struct {
	// at is where the token starts in the folded text.
	at     int
	source Range
	joined bool
}

func (f *foldedText) reset(text string) {
	const bytesPerToken = 5
	f.text, f.tokens = slices.Grow(f.text[:0], len(text)), slices.Grow(f.tokens[:0], len(text)/bytesPerToken)
	tokenize(text, func(t *token) {
		f.tokens = append(f.tokens, foldedToken{len(f.text), Range{t.start, t.end}, t.joined})
		f.text = append(f.text, t.term...)
	})
}

func (f *foldedText) term(i int) []byte {
	if i+1 < len(f.tokens) {
		return f.text[f.tokens[i].at:f.tokens[i+1].at]
	}
	return f.text[f.tokens[i].at:]
}

// find calls found with each place where w stands, until it returns false.
// The place is gapped if other characters lie between those of w.
func (f *foldedText) find(w *word, found func(at Range, gapped bool) bool) {
	others := slices.Concat(w.variants, w.relatives)
	var starts [256]bool
	starts[w.text[0]] = true
	for _, spelling := range others {
		starts[spelling[0]] = true
	}
	for i, token := range f.tokens {
		end, ok, gapped := token.source.End, w.inCompounds && isPartOf(w.text, f.term(i)), false
		if !ok && (token.at == len(f.text) || !starts[f.text[token.at]]) {
			continue
		}
		if !ok {
			end, ok = f.match(i, w.text, w.prefix, !w.plain())
		}
		for v := 0; !ok && v < len(others); v++ {
			end, ok = f.match(i, others[v], false, false)
		}
		if !ok && w.gaps {
			end, gapped = f.matchAcrossGaps(i, w.tokens)
			ok = gapped
		}
		if ok && !found(Range{token.source.Start, end}, gapped) {
			return
		}
	}
}

func isPartOf(word string, term []byte) bool {
	rest := len(term) - len(word)
	return rest > 1 && (string(term[rest:]) == word || string(term[:len(word)]) == word) && slices.Contains(compoundParts(string(term)), word)
}

// match reports whether the tokens from first on spell text, and where they end.
// Unless anyGap is set, they must be of one identifier.
func (f *foldedText) match(first int, text string, prefix, anyGap bool) (end int, ok bool) {
	start := f.tokens[first].at
	if start+len(text) > len(f.text) || string(f.text[start:start+len(text)]) != text {
		return 0, false
	}
	next := first + 1
	for ; next < len(f.tokens) && f.tokens[next].at < start+len(text); next++ {
		if !anyGap && !f.tokens[next].joined {
			return 0, false
		}
	}
	boundary := len(f.text)
	if next < len(f.tokens) {
		boundary = f.tokens[next].at
	}
	return f.tokens[next-1].source.End, prefix || boundary == start+len(text)
}

// maxGap is how many characters may lie between two of a query's, as a particle or a short word does.
const maxGap = 3

// matchAcrossGaps reports whether the tokens from first on hold those wanted in order, with at most
// one small gap for every two of them, and where they end. Katakana in a row spell one word, and take no gap.
func (f *foldedText) matchAcrossGaps(first int, wanted []string) (end int, ok bool) {
	if string(f.term(first)) != wanted[0] {
		return 0, false
	}
	at, gapsLeft := first, len(wanted)/2
	for i := 1; i < len(wanted); i++ {
		last := at + 1
		if gapsLeft > 0 && (!isKatakana(wanted[i-1]) || !isKatakana(wanted[i])) {
			last += maxGap
		}
		next := at + 1
		for next <= last && next < len(f.tokens) && string(f.term(next)) != wanted[i] {
			next++
		}
		if next > last || next == len(f.tokens) {
			return 0, false
		}
		if next > at+1 {
			gapsLeft--
		}
		at = next
	}
	return f.tokens[at].source.End, true
}

func isKatakana(token string) bool {
	r, _ := utf8.DecodeRuneInString(token)
	return r == 'ー' || unicode.Is(unicode.Katakana, r)
}

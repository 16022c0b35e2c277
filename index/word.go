package index

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// word is one thing that a query looks for: a plain word, or tokens that must
// follow one another, as those of an identifier, a path or a quoted phrase.
type word struct {
	typed string
	// chunks holds the tokens of each identifier.
	chunks [][]string
	// text is all the tokens run together.
	text                string
	quoted, prefix, not bool
	// variants are other terms that count as the word, for less.
	variants []string
	// verbatim, if set, is text that has to stand as it is, symbols and all.
	verbatim string
}

func parseWord(piece string) *word {
	w := &word{}
	if rest, dashed := strings.CutPrefix(piece, "-"); dashed && !strings.HasSuffix(piece, ":") {
		// Anything else after a dash is a flag, a number or a shell's name in pasted text.
		first, _ := utf8.DecodeRuneInString(rest)
		w.not = first == '"' || unicode.IsLetter(first)
		if w.not {
			piece = rest
		}
	}
	w.typed, w.prefix = strings.CutSuffix(piece, "*")
	w.quoted = len(w.typed) > 1 && w.typed[0] == '"' && w.typed[len(w.typed)-1] == '"'
	var text strings.Builder
	tokenize(w.typed, func(t *token) {
		if !t.joined {
			w.chunks = append(w.chunks, nil)
		}
		w.chunks[len(w.chunks)-1] = append(w.chunks[len(w.chunks)-1], string(t.term))
		text.Write(t.term)
	})
	if w.text = text.String(); w.text == "" {
		return nil
	}
	if w.plain() && !w.quoted && !w.prefix && !w.not {
		w.variants = inflections(w.text)
	}
	return w
}

// plain reports whether the word is a single token.
func (w *word) plain() bool { return len(w.chunks) == 1 && len(w.chunks[0]) == 1 }

// loose reports whether other terms may stand in for the word.
func (w *word) loose() bool {
	return !w.quoted && !w.prefix && w.verbatim == "" && len(w.chunks) == 1 && len(w.text) <= maxTermBytes
}

// endings are those of English plurals and verbs, and the letters that they replace.
var endings = []string{"", "e", "y", "s", "es", "ies", "ed", "ied", "ing"}

// inflections returns typed with each other ending that leaves its stem the same.
// A form that is no word is in no text, and costs one look-up.
func inflections(typed string) (forms []string) {
	const shortest, longestAbbreviation = 3, 4
	if len(typed) < shortest || strings.ContainsFunc(typed, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return nil
	}
	want := stem(typed)
	for _, old := range endings {
		root, ok := strings.CutSuffix(typed, old)
		if !ok {
			continue
		}
		for _, ending := range endings {
			form := root + ending
			// The stemmer does not know the plurals of abbreviations, such as cpus and sdks.
			shortPlural := min(len(form), len(typed)) <= longestAbbreviation && (form == typed+"s" || typed == form+"s")
			if form != typed && len(form) >= shortest && (shortPlural || stem(form) == want) {
				forms = append(forms, form)
			}
		}
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}

func stem(word string) string {
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}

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

// find calls found with each place where w stands, until it returns false.
func (f *foldedText) find(w *word, found func(Range) bool) {
	var starts [256]bool
	for _, spelling := range append([]string{w.text}, w.variants...) {
		starts[spelling[0]] = true
	}
	for i, token := range f.tokens {
		if token.at == len(f.text) || !starts[f.text[token.at]] {
			continue
		}
		end, ok := f.match(i, w.text, w.prefix, !w.plain())
		for v := 0; !ok && v < len(w.variants); v++ {
			end, ok = f.match(i, w.variants[v], false, false)
		}
		if ok && !found(Range{f.tokens[i].source.Start, end}) {
			return
		}
	}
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

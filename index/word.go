package index

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// word is one thing that a query looks for: a plain word, or tokens that must
// follow one another, as those of an identifier, a path or a quoted phrase.
type word struct {
	typed string
	// chunks holds the tokens of each identifier, and tokens all of them.
	chunks [][]string
	tokens []string
	// text is all the tokens run together.
	text                string
	quoted, prefix, not bool
	// characters counts the tokens that are Chinese, Japanese or Korean characters.
	characters int
	// variants are other terms that count as the word, for less, and relatives those that count for less still.
	variants, relatives []string
	// inCompounds means that the word also counts where it is run together with another.
	inCompounds bool
	// gaps means that a few other characters may lie between its own.
	gaps bool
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
	tokenize(w.typed, func(t *token) {
		if !t.joined {
			w.chunks = append(w.chunks, nil)
		}
		w.chunks[len(w.chunks)-1] = append(w.chunks[len(w.chunks)-1], string(t.term))
		if t.unspaced && t.term[0] != thaiLeadByte[0] {
			w.characters++
		}
	})
	w.tokens = slices.Concat(w.chunks...)
	if w.text = strings.Join(w.tokens, ""); w.text == "" {
		return nil
	}
	if !w.quoted && !w.prefix && !w.not {
		w.widen()
	}
	return w
}

// widen sets what else counts as the word.
func (w *word) widen() {
	w.gaps = w.characters >= shortestWord
	if w.plain() {
		w.variants = inflections(w.text)
		w.relatives = slices.DeleteFunc(relatives(w.text), func(other string) bool { return slices.Contains(w.variants, other) })
		w.inCompounds = len(w.text) >= shortestWord && smallLetters(w.text)
	}
}

// plain reports whether the word is a single token.
func (w *word) plain() bool { return len(w.tokens) == 1 }

// needsCheck reports whether a doc with the word's terms may yet lack the word.
func (w *word) needsCheck() bool {
	return !w.plain() || w.verbatim != "" || len(w.text) >= maxTermBytes
}

// loose reports whether other terms may stand in for the word.
func (w *word) loose() bool {
	return !w.quoted && !w.prefix && w.verbatim == "" && len(w.chunks) == 1 && len(w.text) <= maxTermBytes
}

// required reports whether a doc without the word is no match, whatever else it has.
func (w *word) required() bool { return (w.quoted || w.prefix) && w.verbatim == "" }

// stop reports whether the word is one such as "the", which says nothing of a subject.
func (w *word) stop() bool { return !w.quoted && !w.prefix && !w.not && isStopWord(w.typed) }

// withoutStopWords leaves them in if there is nothing else to look for.
func withoutStopWords(words []*word) []*word {
	if !slices.ContainsFunc(words, func(w *word) bool { return !w.not && !w.stop() }) {
		return words
	}
	return slices.DeleteFunc(words, (*word).stop)
}

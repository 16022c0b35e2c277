package embed

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxWordRunes is the length above which BERT takes a word as unknown.
const maxWordRunes = 100

// tokenizer is BERT's: it splits a text at spaces and punctuation, and each word into the longest pieces that the vocabulary has.
type tokenizer struct {
	// starts and rests give the ids of the pieces that begin a word, and of those that go on with one.
	starts, rests        map[string]int
	first, last, unknown int
	size                 int
	keepCase             bool
}

func newTokenizer(vocabulary string, keepCase bool) (*tokenizer, error) {
	t := &tokenizer{starts: make(map[string]int, strings.Count(vocabulary, "\n")), rests: map[string]int{}, keepCase: keepCase}
	for line := range strings.Lines(vocabulary) {
		if piece, goesOn := strings.CutPrefix(strings.TrimRight(line, "\r\n"), "##"); goesOn {
			t.rests[piece] = t.size
		} else {
			t.starts[piece] = t.size
		}
		t.size++
	}
	for name, id := range map[string]*int{"[CLS]": &t.first, "[SEP]": &t.last, "[UNK]": &t.unknown} {
		var found bool
		if *id, found = t.starts[name]; !found {
			return nil, fmt.Errorf("%s lacks %s", VocabularyFile, name)
		}
	}
	return t, nil
}

// tokens returns the ids of a text between the marks of its start and end: at most limit in all.
func (t *tokenizer) tokens(text string, limit int) []int {
	ids := []int{t.first}
	for _, word := range t.words(text) {
		if ids = t.appendPieces(ids, word); len(ids) >= limit {
			break
		}
	}
	return append(ids[:min(len(ids), limit-1)], t.last)
}

func (t *tokenizer) words(text string) []string {
	if !t.keepCase {
		text = strings.ToLower(norm.NFD.String(text))
	}
	var spaced strings.Builder
	for _, r := range text {
		switch {
		case r == '\t', r == '\n', r == '\r':
			spaced.WriteByte(' ')
		case r == utf8.RuneError, unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co), !t.keepCase && unicode.Is(unicode.Mn, r):
		case unicode.IsPunct(r), r < utf8.RuneSelf && unicode.IsSymbol(r), unicode.Is(unicode.Unified_Ideograph, r):
			spaced.WriteString(" " + string(r) + " ")
		default:
			spaced.WriteRune(r)
		}
	}
	return strings.Fields(spaced.String())
}

func (t *tokenizer) appendPieces(ids []int, word string) []int {
	if utf8.RuneCountInString(word) > maxWordRunes {
		return append(ids, t.unknown)
	}
	before := len(ids)
	for pieces := t.starts; word != ""; pieces = t.rests {
		end := len(word)
		id, found := pieces[word]
		for !found && end > 1 {
			end--
			id, found = pieces[word[:end]]
		}
		if !found {
			return append(ids[:before], t.unknown)
		}
		ids, word = append(ids, id), word[end:]
	}
	return ids
}

// Knows reports whether the vocabulary has a word whole, or as a stem and an ending. The model has little to say of other words.
func (m *Model) Knows(word string) bool {
	ids := m.tokenizer.tokens(word, maxTokens)
	pieces := len(ids) - 2
	return !slices.Contains(ids, m.tokenizer.unknown) && (pieces == 1 || pieces*runesOfPiece <= utf8.RuneCountInString(word))
}

// runesOfPiece is how long the pieces of a real word are, where those of keys struck at random are shorter.
const runesOfPiece = 3

package index

import (
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// split returns the words to look for in place of one that no doc has whole, or nil.
// A pasted path or URL rarely recurs whole, and nor does a sentence without spaces.
func (w *word) split() (words []*word) {
	var texts []string
	switch {
	case w.required() || w.verbatim != "":
	case strings.ContainsAny(w.typed, `/\`):
		texts = strings.FieldsFunc(w.typed, func(r rune) bool { return strings.ContainsRune(`/\:?#`, r) })
	case w.characters >= sentenceCharacters:
		texts = sentencePieces(w.typed)
	}
	for _, text := range texts {
		if piece := parseWord(strings.TrimLeft(text, "-")); piece != nil {
			words = append(words, piece)
		}
	}
	if len(words) == 1 && words[0].text == w.text {
		return nil
	}
	return words
}

// sentenceCharacters is the length from which text without spaces may be several words.
const sentenceCharacters = 4

// scriptRun leaves out hiragana and punctuation, which mostly join the words of a Japanese sentence.
var scriptRun = regexp.MustCompile(`(\p{Han}+|\p{Hangul}+)|[\p{Katakana}ーｰﾞﾟ\p{Mn}]+|[!-~]+`)

// sentencePieces cuts where the script changes. Nothing shows where a Chinese or Korean
// word ends, and most have two characters, so a long run of those gives each pair.
func sentencePieces(text string) (texts []string) {
	for _, run := range scriptRun.FindAllStringSubmatch(norm.NFC.String(text), -1) {
		letters := []rune(run[1])
		if len(letters) <= 2 {
			texts = append(texts, run[0])
			continue
		}
		for ; len(letters) > 1; letters = letters[1:] {
			texts = append(texts, string(letters[:2]))
		}
	}
	return texts
}

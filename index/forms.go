package index

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/blevesearch/bleve/v2/analysis"
	"github.com/blevesearch/bleve/v2/analysis/lang/en"
	"github.com/blevesearch/bleve/v2/analysis/lang/ru"
	"github.com/blevesearch/snowballstem"
	englishstem "github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/russian"

	"cce/index/english"
)

// The index holds words as they were written, so that a quote finds only those. A query's
// word is widened instead, to the others that Snowball's stemmers give the same stem.

// shortestWord is the length from which a word has other forms, or is a part of a compound.
const shortestWord = 3

// stopWords are Snowball's English and Russian ones, such as "the" and "don't".
var stopWords = sync.OnceValue(func() analysis.TokenMap {
	words := analysis.NewTokenMap()
	for line := range strings.Lines(string(en.EnglishStopWords) + string(ru.RussianStopWords)) {
		words.LoadLine(line)
	}
	return words
})

func isStopWord(typed string) bool {
	return stopWords()[strings.ReplaceAll(strings.ToLower(strings.Trim(typed, `,.;:!?()"'`)), "’", "'")]
}

func smallLetters(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < 'a' || r > 'z' })
}

func stem(word string) string {
	env := snowballstem.NewEnv(word)
	englishstem.Stem(env)
	return env.Current()
}

// endings are those of English plurals and verbs, and the letters that they replace.
var endings = []string{"", "e", "y", "s", "es", "ies", "ed", "ied", "ing"}

// inflections returns typed with each other ending that leaves its stem the same. It needs
// no dictionary, which has no "configs". A form that is no word is in no text, and costs one look-up.
func inflections(typed string) (forms []string) {
	const longestAbbreviation = 4
	if len(typed) < shortestWord || !smallLetters(typed) {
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
			if form != typed && len(form) >= shortestWord && (shortPlural || stem(form) == want) {
				forms = append(forms, form)
			}
		}
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}

// relatives returns the other English words of typed's stem, as "running" is of "run" and "configuration" of "configure".
func relatives(typed string) (words []string) {
	// No ending that the stemmer takes off is longer, so a longer word is not worth stemming.
	const longestEnding = 7
	if len(typed) < shortestWord || !smallLetters(typed) {
		return nil
	}
	want := stem(typed)
	starts := []string{want}
	// A stem's last letter is not in all of its words: those of "retri" and "hope" include "retry" and "hoping".
	if root, ok := strings.CutSuffix(want, "i"); ok {
		starts = append(starts, root+"y")
	} else if root, ok := strings.CutSuffix(want, "e"); ok {
		starts = append(starts, root+"ing")
	}
	for _, start := range starts {
		for word := range english.WithPrefix(start) {
			if word != typed && len(word) <= len(want)+longestEnding && stem(word) == want {
				words = append(words, word)
			}
		}
	}
	return append(words, otherSpellings(typed)...)
}

// spellingPairs are the letters by which British and American spelling mostly differ.
var spellingPairs = [][2]string{{"our", "or"}, {"ise", "ize"}, {"isi", "izi"}, {"isa", "iza"}, {"yse", "yze"}, {"ysi", "yzi"}}

// otherSpellings returns "color" for "colour", and "organise" for "organize". At the start of a word such letters make another, as in "four".
func otherSpellings(typed string) (words []string) {
	for _, pair := range spellingPairs {
		for i, letters := range pair {
			if at := strings.LastIndex(typed, letters); at >= shortestWord {
				if other := typed[:at] + pair[1-i] + typed[at+len(letters):]; english.IsWord(other) {
					words = append(words, other)
				}
			}
		}
	}
	return words
}

// russianStem takes a folded word, in which й has become и.
func russianStem(word string) string {
	for _, vowel := range []string{"а", "е", "и", "о", "ы"} {
		if root, ok := strings.CutSuffix(word, vowel+"и"); ok {
			word = root + vowel + "й"
		}
	}
	env := snowballstem.NewEnv(word)
	russian.Stem(env)
	return strings.ReplaceAll(env.Current(), "й", "и")
}

// russianForms returns the index's other terms of typed's stem, if it is Cyrillic.
func (r *reader) russianForms(typed string) (forms []string, err error) {
	if strings.ContainsFunc(typed, func(r rune) bool { return !unicode.Is(unicode.Cyrillic, r) }) {
		return nil, nil
	}
	want := russianStem(typed)
	if len([]rune(want)) < shortestWord {
		return nil, nil
	}
	terms, err := r.withPrefix(want)
	for term := range terms {
		if term != typed && russianStem(term) == want {
			forms = append(forms, term)
		}
	}
	slices.Sort(forms)
	return forms, err
}

// partMark starts the term for a word that a doc has within a compound. No token has it.
const partMark = "\x01"

// compoundParts returns the English words that a token runs together, if it is no word itself:
// both of "readtimeout", or the one beside a few other letters, as in "unmarshal" and "ctxtimeout".
func compoundParts(token string) (parts []string) {
	const (
		shortest, longest = 6, 32
		fewLetters        = 3
		// sureLetters is the length from which a word beside other letters is no accident.
		sureLetters = 4
	)
	if len(token) < shortest || len(token) > longest || !smallLetters(token) || english.IsWord(token) {
		return nil
	}
	for cut := 2; cut <= len(token)-shortestWord; cut++ {
		head, tail := token[:cut], token[cut:]
		switch {
		case !english.IsWord(tail):
			if len(tail) <= fewLetters && len(head) > sureLetters && parts == nil && english.IsWord(head) {
				parts = []string{head}
			}
		case english.IsWord(head):
			return []string{head, tail}
		case len(head) <= fewLetters && len(tail) >= sureLetters && parts == nil:
			parts = []string{tail}
		}
	}
	return parts
}

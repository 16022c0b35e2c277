package recap

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"cce/engine/outcome"
)

// forOthers rewords what an agent told the user, for the user to tell a colleague.
var forOthers = strings.NewReplacer(" your ", " the ", "Your ", "The ", " for you.", ".", " successfully ", " ", "! ", ". ")

// pair sets what was asked before what came of it.
func pair(asked, answer string) string {
	return text(strings.TrimRight(outcome.Shorten(asked, askedRunes), ".:。")) + " → " + text(brief(forOthers.Replace(answer)))
}

// brief keeps the sentences of a gist that fit a line, whole or without an afterthought. It cuts one only if it has to.
func brief(gist string) string {
	kept := ""
	for _, sentence := range outcome.Sentences(gist) {
		room := lineRunes - utf8.RuneCountInString(kept)
		fitted := trimmed(sentence, room)
		if strings.Contains(fitted[max(0, len(fitted)-4):], "…") && room < lineRunes*3/4 {
			break
		}
		if kept = strings.TrimSpace(kept + " " + fitted); fitted != sentence {
			break
		}
	}
	return kept
}

// afterthought starts a clause that a sentence stays true without.
var afterthought = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`, (?:and|so|which|while|[a-z]+ed|[a-z]+ing) | (?:so that|so the|including|by|and then|that) `)
})

// shortestClause is the length from which the start of a sentence can stand for it.
const shortestClause = 50

// trimmed is outcome.Shorten, but ends the sentence before an afterthought if it can.
func trimmed(sentence string, limit int) string {
	cut := outcome.Shorten(sentence, max(limit, 1))
	if cut == sentence && !strings.HasSuffix(cut, "…") {
		return cut
	}
	for _, at := range slices.Backward(afterthought().FindAllStringIndex(sentence, -1)) {
		clause := sentence[:at[0]]
		closed := strings.Count(clause, "`")%2 == 0 && strings.Count(clause, `"`)%2 == 0 &&
			strings.Count(clause, "(") == strings.Count(clause, ")")
		if closed && len(clause) >= shortestClause && utf8.RuneCountInString(clause) < limit {
			return strings.TrimSuffix(clause, " so") + "."
		}
	}
	return cut
}

// commonWords say nothing of what a piece of work was about.
const commonWords = " the and that this with for from has have been was were are now all its your you successfully written made done " +
	"file files change changes changed code update updated fix fixed added applied requested local filesystem task work works should " +
	"implemented implementation complete completed finished more it's issue problem test tests pass passes passing passed everything "

func tellingWords(line string) []string {
	words := strings.FieldsFunc(strings.ToLower(line), func(r rune) bool { return strings.ContainsRune(" ,.:;!?()`\"/", r) })
	return slices.DeleteFunc(words, func(word string) bool { return len(word) < 3 || strings.Contains(commonWords, " "+word+" ") })
}

// isVague reports whether a gist would fit any piece of work, as "Updated the file" does.
func isVague(gist string) bool { return len(tellingWords(gist)) == 0 }

// restates reports whether a gist says again what was asked for, as "Boxes now start closed" does.
func restates(gist, request string) bool {
	asked := tellingWords(request)
	shared := slices.DeleteFunc(tellingWords(gist), func(word string) bool { return !slices.Contains(asked, word) })
	return len(shared) >= 4 || (strings.Contains(gist, " now ") && len(shared) >= 2)
}

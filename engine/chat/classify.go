package chat

import (
	"slices"
	"strings"
	"sync"
)

// The types of turn: what kind of work it was.
const (
	TypeBugfix    = "bugfix"
	TypeFeature   = "feature"
	TypeRefactor  = "refactor"
	TypeDecision  = "decision"
	TypeDiscovery = "discovery"
	TypeChange    = "change"
)

// TurnTypes lists the types. The earlier one wins a tie, and the last has no keywords.
func TurnTypes() []string {
	return []string{TypeBugfix, TypeFeature, TypeRefactor, TypeDecision, TypeDiscovery, TypeChange}
}

// typeKeywords gives the words, and the pairs of words, that speak for each of TurnTypes.
var typeKeywords = [...]string{
	"fix,fixes,fixed,fixing,bug,bugs,error,errors,crash,crashes,crashed,crashing,broken," +
		"regression,regressions,patch,patched,hotfix,defect,defects,fault,fails,failing",
	"add,adds,added,adding,implement,implements,implemented,implementing,new feature," +
		"introduce,introduces,introduced,introducing,support for,wire up,create,creating,enable,enables,enabled,enabling",
	"refactor,refactors,refactored,refactoring,restructure,restructured,restructuring,reorganize,reorganized," +
		"reorganise,reorganised,clean up,cleaned up,rename,renamed,renaming,extract,extracted,split into,move to",
	"should we,trade off,trade offs,tradeoff,tradeoffs,decision,decisions,decide,decided,chose,choose," +
		"approach,approaches,alternative,alternatives,and cons,why did,rationale,design choice,weigh",
	"how does,how do,how many,what is,what are,what does,why does,why is,why are,show me,where are," +
		"explain,explains,explained,understand,investigate,investigated,investigating,look into," +
		"find out,where is,search for,discover,discovered,learn",
}

// keywords has typeKeywords by their first words.
var keywords = sync.OnceValue(func() map[string]keyword {
	known := map[string]keyword{}
	for i, list := range typeKeywords {
		for words := range strings.SplitSeq(list, ",") {
			first, second, isPair := strings.Cut(words, " ")
			entry := known[first]
			if isPair {
				entry.pairs = append(entry.pairs, pairEnd{second, i})
			} else {
				entry.votes, entry.kind = true, i
			}
			known[first] = entry
		}
	}
	return known
})

// keyword is a word that votes for a type by itself, or starts pairs that do.
type keyword struct {
	votes bool
	kind  int
	pairs []pairEnd
}

type pairEnd struct {
	word string
	kind int
}

const (
	// promptWeight is above one because a long answer mentions a little of everything.
	promptWeight = 3
	// classifiedBytes is how much of a text is looked at: its start states the matter.
	classifiedBytes = 1500
)

// Type tells what kind of work the turn was, from the words of its prompt and answer.
func (t Turn) Type() string {
	var votes [len(typeKeywords)]int
	countKeywords(t.Prompt, promptWeight, &votes)
	countKeywords(t.Answer, 1, &votes)
	if most := slices.Max(votes[:]); most > 0 {
		return TurnTypes()[slices.Index(votes[:], most)]
	}
	if strings.HasSuffix(strings.TrimSpace(WithoutTags(t.Prompt)), "?") {
		return TypeDiscovery
	}
	return TypeChange
}

func countKeywords(text string, weight int, votes *[len(typeKeywords)]int) {
	known := keywords()
	var before keyword
	isGap := func(r rune) bool { return r != '_' && r <= '~' && (r < '0' || r > '9') && (r < 'a' || r > 'z') }
	for word := range strings.FieldsFuncSeq(strings.ToLower(text[:min(len(text), classifiedBytes)]), isGap) {
		present := known[word]
		if at := slices.IndexFunc(before.pairs, func(end pairEnd) bool { return end.word == word }); at >= 0 {
			votes[before.pairs[at].kind] += weight
		} else if present.votes {
			votes[present.kind] += weight
		}
		before = present
	}
}

package merge

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"cce/engine/chat"
	"cce/engine/private"
	"cce/engine/secrets"
)

// sentKey is what a turn's copy keeps even if its text was masked.
func sentKey(turn chat.Turn) string {
	return "sent " + strconv.Quote(turn.ID) + strconv.FormatInt(int64(turn.Time), 10)
}

// withOriginals gives each masked turn of an export the text that another input
// has for it. It would otherwise count as another version of the turn.
func withOriginals(inputs []Input) []Input {
	isExport := func(in Input) bool { return in.Masked }
	if len(inputs) < 2 || !slices.ContainsFunc(inputs, isExport) {
		return inputs
	}
	copies := map[string][]chat.Turn{}
	hasSource := map[string]bool{}
	for _, in := range inputs {
		hasSource[in.Session] = hasSource[in.Session] || !isExport(in)
		for _, turn := range slices.Concat(in.Turns, in.Dropped) {
			copies[sentKey(turn)] = append(copies[sentKey(turn)], turn)
		}
	}
	inputs = slices.Clone(inputs)
	for i, in := range inputs {
		if !isExport(in) {
			continue
		}
		if hasSource[in.Session] && strings.Contains(in.Title, secrets.Placeholder) {
			inputs[i].Title = ""
		}
		inputs[i].Turns = slices.Clone(in.Turns)
		for j, turn := range in.Turns {
			inputs[i].Turns[j] = unmasked(turn, copies[sentKey(turn)])
		}
	}
	return inputs
}

// unmasked returns turn with the text of the fullest of copies that it could be a masked form of.
func unmasked(turn chat.Turn, copies []chat.Turn) chat.Turn {
	masks := masksIn(turn)
	if masks == 0 {
		return turn
	}
	copies = slices.DeleteFunc(slices.Clone(copies), func(other chat.Turn) bool {
		return masksIn(other) >= masks || !isMaskOf(turn.Prompt, other.Prompt) || !isMaskOf(turn.Answer+unfinished(turn), other.Answer)
	})
	if len(copies) == 0 {
		return turn
	}
	original := slices.MaxFunc(copies, func(a, b chat.Turn) int {
		return cmp.Or(cmp.Compare(len(a.Answer), len(b.Answer)),
			cmp.Compare(detailOf(a), detailOf(b)), cmp.Compare(a.Version(), b.Version()))
	})
	turn.Prompt, turn.Answer, turn.Parts, turn.Attachments = original.Prompt, original.Answer, original.Parts, original.Attachments
	turn.State, turn.Error = original.State, original.Error
	return turn
}

// isMaskOf reports whether masked is plain, with or without masks in place of some of its text.
func isMaskOf(masked, plain string) bool {
	return masked == plain || hides(strings.ReplaceAll(masked, secrets.Placeholder, private.Placeholder), plain)
}

// unfinished stands for what an answer may have gained since it was exported.
func unfinished(turn chat.Turn) string {
	if turn.Finished() {
		return ""
	}
	return secrets.Placeholder
}

func masksIn(turn chat.Turn) (count int) {
	for _, text := range turn.Texts(true) {
		count += strings.Count(text, secrets.Placeholder)
	}
	return count
}

package merge

import (
	"slices"
	"strconv"

	"cce/engine/chat"
	"cce/engine/private"
)

// Links returns the keys by which inputs find the others that they have to be
// merged with: those where one side seeks a key that the other has. An export
// seeks its turns, and a transcript the sessions that name it.
func Links(inputs []Input) (provided, sought []string) {
	// A file's generations repeat most of its turns.
	linked := map[linkedTurn][]chat.Attachment{}
	for _, in := range inputs {
		if in.Supplement {
			sought = append(sought, "conversation "+in.Session)
		}
		if in.IsChild() {
			provided, sought = append(provided, childLink+in.Child.ID), append(sought, childLink+in.Session)
			continue
		}
		for _, id := range in.Conversations {
			provided = append(provided, "conversation "+id)
		}
		keys := &provided
		if in.anonymous() {
			keys = &sought
		}
		for _, turn := range slices.Concat(in.Turns, in.Dropped) {
			if len(inputs) > 1 {
				same := linkedTurn{keys, turn.ID, turn.Prompt, turn.Time, turn.Trace.Anonymous}
				if attachments, known := linked[same]; known && slices.Equal(attachments, turn.Attachments) {
					continue
				}
				linked[same] = turn.Attachments
			}
			*keys = append(*keys, slices.DeleteFunc([]string{idKey(turn), printKey(turn)}, func(key string) bool { return key == "" })...)
			if turn.Time.Known() {
				*keys = append(*keys, sentKey(turn))
			}
		}
	}
	return provided, sought
}

// linkedTurn is all that a turn's keys are made of but its attachments, and the list that they go to.
type linkedTurn struct {
	keys       *[]string
	id, prompt string
	time       chat.Time
	anonymous  bool
}

// idKey includes the prompt, so that a made-up id such as "1" joins no strangers.
func idKey(turn chat.Turn) string {
	if turn.Trace.Anonymous {
		return ""
	}
	return "request " + strconv.Quote(turn.ID) + chat.Excerpt(private.Typed(turn.Prompt), 40)
}

func printKey(turn chat.Turn) string {
	if !turn.Time.Known() {
		return ""
	}
	return "fingerprint " + turn.PromptFingerprint()
}

// joinAnonymous moves each group that has no id of its own into the group that
// shares the most turns with it. A named group is preferred to another anonymous one.
func joinAnonymous(groups []*group) []*group {
	var kept, anonymous []*group
	for _, g := range groups {
		if g.anonymous() {
			anonymous = append(anonymous, g)
		} else {
			kept = append(kept, g)
		}
	}
	for _, g := range anonymous {
		var home *group
		most := 0
		for _, other := range kept {
			if shared := sharedTurns(g, other); shared > most && (home == nil || !other.anonymous()) {
				home, most = other, shared
			}
		}
		if home != nil {
			home.absorb(g)
		} else {
			kept = append(kept, g)
		}
	}
	return kept
}

// sharedTurns goes by fingerprint only where one side has no request id.
func sharedTurns(a, b *group) (shared int) {
	ids, prints, anonymousPrints := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, turn := range b.allTurns() {
		key := printKey(turn)
		ids[idKey(turn)], prints[key] = true, true
		anonymousPrints[key] = anonymousPrints[key] || turn.Trace.Anonymous
	}
	for _, turn := range a.allTurns() {
		id, key := idKey(turn), printKey(turn)
		if (id != "" && ids[id]) || (key != "" && (anonymousPrints[key] || (id == "" && prints[key]))) {
			shared++
		}
	}
	return shared
}

func (g *group) allTurns() []chat.Turn {
	var turns []chat.Turn
	for _, in := range slices.Concat(g.chats, g.transcripts) {
		turns = append(append(turns, in.Turns...), in.Dropped...)
	}
	return turns
}

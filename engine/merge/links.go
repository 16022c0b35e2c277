package merge

import (
	"slices"
	"strconv"

	"cce/engine/chat"
)

// Link is a sign that two archive folders may have to be merged together: they
// do if they have the same Key and either one Seeks.
type Link struct {
	Key   string
	Seeks bool
}

// Links returns the links of one input. An export seeks its turns elsewhere, and
// a transcript seeks the sessions that name it.
func Links(in Input) []Link {
	if in.Format == chat.FormatTranscript {
		return []Link{{"conversation " + in.Session, true}}
	}
	var links []Link
	for _, id := range in.Conversations {
		links = append(links, Link{"conversation " + id, false})
	}
	for _, turn := range slices.Concat(in.Turns, in.Dropped) {
		for _, key := range []string{idKey(turn), printKey(turn)} {
			if key != "" {
				links = append(links, Link{key, in.anonymous()})
			}
		}
	}
	return links
}

// idKey takes in the prompt, so that a made-up id such as "1" joins no strangers.
func idKey(turn chat.Turn) string {
	if turn.Trace.Anonymous {
		return ""
	}
	return "request " + strconv.Quote(turn.ID) + chat.Excerpt(turn.Prompt, 40)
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
	for _, turn := range b.chatTurns() {
		key := printKey(turn)
		ids[idKey(turn)], prints[key] = true, true
		anonymousPrints[key] = anonymousPrints[key] || turn.Trace.Anonymous
	}
	for _, turn := range a.chatTurns() {
		id, key := idKey(turn), printKey(turn)
		if (id != "" && ids[id]) || (key != "" && (anonymousPrints[key] || (id == "" && prints[key]))) {
			shared++
		}
	}
	return shared
}

func (g *group) chatTurns() []chat.Turn {
	var turns []chat.Turn
	for _, in := range g.chats {
		turns = append(append(turns, in.Turns...), in.Dropped...)
	}
	return turns
}

package merge

import (
	"cmp"
	"slices"
	"strings"

	"cce/engine/chat"
)

// joinTranscripts adds each transcript to the session with its id and to the
// sessions that name it, and returns the groups that are still sessions.
func joinTranscripts(groups []*group) []*group {
	absorbed := map[*group]bool{}
	for _, g := range slices.DeleteFunc(slices.Clone(groups), func(g *group) bool { return len(g.transcripts) == 0 }) {
		relatives := slices.DeleteFunc(slices.Clone(groups), func(other *group) bool { return other == g || !other.names(g.id) })
		// A fork writes to its original's transcript; any other session that
		// names a transcript with no session of its own is that chat.
		owner := g
		if at := slices.IndexFunc(relatives, func(r *group) bool { return !r.forked() }); at >= 0 && len(g.turns.conversation) == 0 {
			owner = relatives[at]
			relatives = slices.Delete(relatives, at, at+1)
		}
		for _, in := range g.transcripts {
			if in.Session == g.id {
				owner.turns.addTranscript(in.Turns, claimedBy(relatives, in.Turns))
			}
		}
		if len(owner.turns.conversation) == 0 && len(relatives) > 0 {
			owner = relatives[0]
		}
		if owner != g {
			if owner.anonymous() && chat.IsDerivedID(owner.id) {
				owner.id, g.id = g.id, owner.id
			}
			owner.absorb(g)
			absorbed[g] = true
		}
	}
	return slices.DeleteFunc(groups, func(g *group) bool { return absorbed[g] })
}

func (g *group) names(conversation string) bool {
	return len(g.turns.conversation) > 0 &&
		slices.ContainsFunc(g.chats, func(in Input) bool { return slices.Contains(in.Conversations, conversation) })
}

func (g *group) forked() bool {
	return slices.ContainsFunc(g.chats, func(in Input) bool { return strings.HasPrefix(in.Title, "Forked: ") })
}

// claimedBy enriches the relatives' turns, and marks the segments that are a
// relative's own: those from after it was made, as opposed to what it copied.
func claimedBy(relatives []*group, segments []chat.Turn) []bool {
	claimed := make([]bool, len(segments))
	for _, relative := range relatives {
		lead, _ := leader(relative.chats)
		for i, turn := range matchSegments(relative.turns, segments) {
			if turn != nil {
				enrich(turn, segments[i])
				claimed[i] = claimed[i] || segments[i].Time >= cmp.Or(lead.Created, lead.Turns[0].Time)
			}
		}
	}
	return claimed
}

// addTranscript enriches the turns that segments match. Of the other segments,
// those after the last request join the conversation until its file catches up,
// and the earlier ones were abandoned.
func (s *turnSet) addTranscript(segments []chat.Turn, claimed []bool) {
	matches := matchSegments(s, segments)
	var last *chat.Turn
	if len(s.conversation) > 0 {
		last = s.conversation[len(s.conversation)-1]
	}
	pastLast, follows, number := last == nil, "", 0
	for i, segment := range segments {
		if turn := matches[i]; turn != nil {
			enrich(turn, segment)
			turn.Aliases = append(slices.Clip(turn.Aliases), segment.ID)
			turn.Trace.Seen = min(turn.Trace.Seen, segment.Trace.Seen)
			pastLast, follows, number = pastLast || turn == last, turn.ID, turn.Number
			continue
		}
		if claimed[i] {
			continue
		}
		later := last == nil || (segment.Time > last.Time && !segment.Trace.Replayed)
		abandoned := (!pastLast && !later) || slices.ContainsFunc(matches[i:], func(turn *chat.Turn) bool { return turn != nil && !turn.Superseded })
		segment.Labels = append(slices.Clip(segment.Labels), chat.LabelRecovered)
		segment.Follows, segment.Number = follows, number+1
		s.add(segment, abandoned)
	}
}

// enrich adds to a turn what only its transcript has.
func enrich(turn *chat.Turn, segment chat.Turn) {
	pending := turn.State == chat.Running || turn.State == chat.Waiting
	// The turn may be this very segment, back from an export that lost its edits.
	reimported := detailOf(*turn) == 0 && detailOf(segment) > 0 && turn.ID == segment.ID
	if len(segment.Parts) > 0 && (len(turn.Parts) == 0 || reimported || (pending && len(turn.Answer) < len(segment.Answer))) {
		turn.Parts, turn.Answer = segment.Parts, segment.Answer
		if !slices.Contains(turn.Labels, chat.LabelRecovered) {
			turn.Labels = append(slices.Clip(turn.Labels), chat.LabelRecovered)
		}
		return
	}
	turn.Parts = cloneParts(turn.Parts)
	cards, shared := callsByID(*turn), false
	for id, logged := range callsByID(segment) {
		if card := cards[id]; card != nil {
			enrichCall(card, logged)
			shared = true
		}
	}
	// A call that was not streamed has another id on its card.
	if ours, theirs := topCalls(turn.Parts), topCalls(segment.Parts); !shared && len(ours) == len(theirs) {
		for i := range ours {
			enrichCall(ours[i], theirs[i])
		}
	}
}

func enrichCall(card, logged *chat.Part) {
	card.Input, card.Outcome = cmp.Or(card.Input, logged.Input), cmp.Or(card.Outcome, logged.Outcome)
	card.Started, card.DurationMS = cmp.Or(logged.Started, card.Started), cmp.Or(logged.DurationMS, card.DurationMS)
	if len(card.Parts) == 0 {
		card.Parts = cloneParts(logged.Parts)
	}
}

func topCalls(parts []chat.Part) []*chat.Part {
	var calls []*chat.Part
	for i := range parts {
		if parts[i].Type == chat.ToolPart {
			calls = append(calls, &parts[i])
		}
	}
	return calls
}

func cloneParts(parts []chat.Part) []chat.Part {
	parts = slices.Clone(parts)
	for i := range parts {
		parts[i].Parts = cloneParts(parts[i].Parts)
	}
	return parts
}

package merge

import (
	"cmp"
	"slices"
	"strings"

	"cce/engine/chat"
)

// isFragment reports whether a turn is the rest of an answer whose start, with
// its prompt, was in the part of a log that is lost.
func isFragment(turn chat.Turn) bool {
	if turn.Prompt != "" || len(turn.Attachments) > 0 || slices.Contains(turn.Labels, chat.LabelAutomatic) {
		return false
	}
	if turn.Trace.Anonymous {
		return turn.Trace.Place > 0
	}
	return turn.Follows == "" && turn.Trace.Place == 0
}

// joinFragments puts in each fragment's place the known turn that it is the end of.
func (r *rewrite) joinFragments() {
	listed := slices.DeleteFunc(slices.Clone(r.before.entries), func(known entry) bool { return known.step != r.before.step })
	held := placesOf(r.entries)
	for i, e := range r.entries {
		if !isFragment(*e.Turn) || !r.isNew(e) {
			continue
		}
		at := e.Trace.Place - 1
		if at < 0 {
			at = runningAt(e.Time, len(listed), func(i int) chat.Time { return listed[i].Time })
		}
		// A turn that was joined to this fragment before no longer stands at its place.
		absorbs := func(known entry) bool { return slices.Contains(known.Aliases, e.ID) && holds(*known.Turn, *e.Turn) }
		if joined := slices.IndexFunc(listed, absorbs); joined >= 0 {
			at = joined
		}
		if at < 0 || at >= len(listed) {
			continue
		}
		head := listed[at]
		whole, overlaps := join(*head.Turn, *e.Turn)
		if _, used := held[head.ID]; !used && (overlaps || !head.Finished()) {
			whole.Aliases = append(slices.Clip(whole.Aliases), e.ID)
			r.entries[i].Turn, r.restored, held[head.ID] = &whole, true, i
		}
	}
}

// runningAt returns the last of count turns that began by the given time, or -1.
func runningAt(moment chat.Time, count int, began func(int) chat.Time) int {
	running := -1
	for i := range count {
		if began(i).Known() && began(i) <= moment && (running < 0 || began(i) >= began(running)) {
			running = i
		}
	}
	return running
}

// holds reports whether a turn has all that a fragment has.
func holds(turn, fragment chat.Turn) bool {
	return strings.Contains(turn.Answer, fragment.Answer) && hasCallsOf(turn, fragment) && detailOf(turn) >= detailOf(fragment)
}

// join returns a turn completed by a fragment, and whether the two share a part.
func join(turn, fragment chat.Turn) (whole chat.Turn, overlaps bool) {
	if !turn.Finished() {
		turn.State, turn.Error = fragment.State, fragment.Error
	}
	turn.Model, turn.DurationMS = cmp.Or(turn.Model, fragment.Model), cmp.Or(turn.DurationMS, fragment.DurationMS)
	turn.Usage = chat.Usage{
		InputTokens:  larger(turn.Usage.InputTokens, fragment.Usage.InputTokens),
		OutputTokens: larger(turn.Usage.OutputTokens, fragment.Usage.OutputTokens),
		Credits:      larger(turn.Usage.Credits, fragment.Usage.Credits),
		Dollars:      larger(turn.Usage.Dollars, fragment.Usage.Dollars),
		AtLeast:      turn.Usage.AtLeast || fragment.Usage.AtLeast,

		CachedTokens:     larger(turn.Usage.CachedTokens, fragment.Usage.CachedTokens),
		CacheWriteTokens: larger(turn.Usage.CacheWriteTokens, fragment.Usage.CacheWriteTokens),
	}
	if turn.Billing.Shares == nil {
		turn.Billing = fragment.Billing
	}
	turn.Trace.Totals = fragment.Trace.Totals
	if len(fragment.Parts) == 0 || holds(turn, fragment) {
		return turn, len(fragment.Parts) > 0
	}
	first := fragment.Parts[0]
	from := slices.IndexFunc(turn.Parts, func(part chat.Part) bool {
		return part.Type == first.Type && part.ID == first.ID && part.ID+part.Text != "" && chat.Continues(part.Text, first.Text)
	})
	overlaps = from >= 0
	if !overlaps {
		from = len(turn.Parts)
	}
	turn.Parts = slices.Concat(turn.Parts[:from], fragment.Parts)
	turn.Answer = chat.AnswerOf(turn.Parts)
	return turn, overlaps
}

func larger[N int64 | float64](a, b *N) *N {
	if a == nil || (b != nil && *b > *a) {
		return b
	}
	return a
}

// byFragments pairs a fragment with the segment that has its prompt: one with the
// same answer, else the one that was running when it ended, else the one at its place.
func (m *matcher) byFragments() {
	for at, turn := range m.turns {
		if m.paired[at] || !isFragment(*turn) {
			continue
		}
		likely := turn.Trace.Place - 1
		if turn.Time.Known() {
			likely = runningAt(turn.Time, len(m.segments), func(i int) chat.Time { return m.segments[i].Time })
		}
		free := func(i int) bool { return i >= 0 && i < len(m.segments) && m.matches[i] < 0 }
		quotes := func(i int) bool {
			return free(i) && turn.Answer != "" && m.segments[i].Answer != "" &&
				(answersAgree(*turn, m.segments[i]) || answersAgree(m.segments[i], *turn))
		}
		found := -1
		if quotes(likely) || (free(likely) && turn.Trace.Place > 0 && m.segments[likely].Answer == "") {
			found = likely
		}
		for i := 0; found < 0 && turn.Trace.Place > 0 && i < len(m.segments); i++ {
			if quotes(i) {
				found = i
			}
		}
		if found < 0 && free(likely) && turn.Trace.Place > 0 {
			found = likely
		}
		if found >= 0 {
			m.pair(found, at)
		}
	}
}

// completeFragment gives a fragment the start that a transcript's segment has.
func completeFragment(fragment *chat.Turn, segment chat.Turn) {
	if !strings.Contains(fragment.Answer, segment.Answer) {
		whole, _ := join(segment, *fragment)
		fragment.Parts, fragment.Answer = whole.Parts, whole.Answer
	}
	fragment.Prompt, fragment.Attachments, fragment.Time = segment.Prompt, segment.Attachments, cmp.Or(segment.Time, fragment.Time)
}

package merge

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"cce/engine/chat"
)

const (
	// sameMoment is how far apart a request and its segment are on one clock.
	sameMoment = time.Minute
	// clockSlack is how far apart they may be with nothing else to tie them.
	clockSlack = 10 * time.Minute
	// openingRunes is how much of two answers is compared to tell if they are one.
	openingRunes = 24
)

// matcher pairs a transcript's segments with a session's turns.
type matcher struct {
	turns    []*chat.Turn
	segments []chat.Turn
	// matches holds the place in turns of each segment's turn, or -1.
	matches []int
	paired  []bool
}

// matchSegments returns the turn of each segment, or nil.
func matchSegments(set *turnSet, segments []chat.Turn) []*chat.Turn {
	m := &matcher{
		turns: slices.Concat(set.conversation, set.superseded), segments: segments, matches: slices.Repeat([]int{-1}, len(segments)),
	}
	m.paired = make([]bool, len(m.turns))
	m.byIDs()
	candidates := m.promptCandidates()
	m.byPromptAndTime(candidates)
	m.byPromptInOrder(candidates)
	m.byRedactedPrompt()
	m.byFragments()
	m.byRunningRequest()
	found := make([]*chat.Turn, len(segments))
	for i, at := range m.matches {
		if at >= 0 {
			found[i] = m.turns[at]
		}
	}
	return found
}

func (m *matcher) pair(segment, turn int) { m.matches[segment], m.paired[turn] = turn, true }

// byIDs pairs by a shared tool call, or by the segment's id from another copy of
// the transcript. A call id that several turns use proves nothing.
func (m *matcher) byIDs() {
	const ambiguous = -1
	owners, named := make(map[string]int, len(m.turns)), make(map[string]int, len(m.turns))
	for at, turn := range slices.Backward(m.turns) {
		named[turn.ID] = at
		for _, id := range turn.Aliases {
			named[id] = at
		}
		for part := range turn.AllParts() {
			if part.Type != chat.ToolPart || part.ID == "" {
				continue
			}
			if other, used := owners[part.ID]; used && (other == ambiguous || m.turns[other].ID != turn.ID) {
				owners[part.ID] = ambiguous
			} else {
				owners[part.ID] = at
			}
		}
	}
	for i := range m.segments {
		if at, ok := named[m.segments[i].ID]; ok {
			m.pair(i, at)
			continue
		}
		for part := range m.segments[i].AllParts() {
			if at, ok := owners[part.ID]; ok && at != ambiguous {
				m.pair(i, at)
				break
			}
		}
	}
}

// promptCandidates lists for each segment the turns whose prompt ends with its
// own, which lacks the leading @participant and /command.
func (m *matcher) promptCandidates() [][]int {
	byPrompt := map[string][]int{}
	for at, turn := range m.turns {
		for prompt := promptKey(turn.Prompt); prompt != ""; _, prompt, _ = strings.Cut(prompt, " ") {
			byPrompt[prompt] = append(byPrompt[prompt], at)
			if !strings.ContainsAny(prompt[:1], "@/#") {
				break
			}
		}
	}
	candidates := make([][]int, len(m.segments))
	for i, segment := range m.segments {
		candidates[i] = byPrompt[promptKey(segment.Prompt)]
	}
	return candidates
}

func (m *matcher) apart(segment, turn int) time.Duration {
	return m.segments[segment].Time.Sub(m.turns[turn].Time).Abs()
}

func (m *matcher) byPromptAndTime(candidates [][]int) {
	var pairs [][2]int
	for i, segment := range m.segments {
		for _, at := range candidates[i] {
			if segment.Time.Known() && !segment.Trace.Replayed && m.apart(i, at) <= sameMoment {
				pairs = append(pairs, [2]int{i, at})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b [2]int) int { return cmp.Compare(m.apart(a[0], a[1]), m.apart(b[0], b[1])) })
	for _, pair := range pairs {
		if m.matches[pair[0]] < 0 && !m.paired[pair[1]] {
			m.pair(pair[0], pair[1])
		}
	}
}

// byRedactedPrompt pairs copies of a prompt of which only one hides some text.
func (m *matcher) byRedactedPrompt() {
	var free, redacted []int
	for at, turn := range m.turns {
		if !m.paired[at] {
			free = append(free, at)
			if isRedacted(turn.Prompt) {
				redacted = append(redacted, at)
			}
		}
	}
	candidates := make([][]int, len(m.segments))
	for i, segment := range m.segments {
		others := redacted
		if isRedacted(segment.Prompt) {
			others = free
		}
		for _, at := range others {
			if prompt := m.turns[at].Prompt; segment.Prompt != "" && (hides(prompt, segment.Prompt) || hides(segment.Prompt, prompt)) {
				candidates[i] = append(candidates[i], at)
			}
		}
	}
	m.byPromptAndTime(candidates)
}

// byPromptInOrder is for replayed segments and for clocks that disagree.
func (m *matcher) byPromptInOrder(candidates [][]int) {
	floor := -1
	for i, segment := range m.segments {
		if m.matches[i] < 0 {
			free := slices.DeleteFunc(slices.Clone(candidates[i]), func(at int) bool {
				turn := m.turns[at]
				return m.paired[at] || at <= floor ||
					(!segment.Trace.Replayed && m.apart(i, at) > clockSlack && turn.Finished() && !answersAgree(segment, *turn))
			})
			if len(free) > 0 {
				agreeing := slices.IndexFunc(free, func(at int) bool { return answersAgree(segment, *m.turns[at]) })
				m.pair(i, free[max(agreeing, 0)])
			}
		}
		if at := m.matches[i]; at >= 0 && !m.turns[at].Superseded {
			floor = max(floor, at)
		}
	}
}

func answersAgree(segment, turn chat.Turn) bool {
	opening := strings.TrimSuffix(chat.Excerpt(segment.Answer, openingRunes), "…")
	return turn.Answer == "" || strings.Contains(chat.CollapseSpace(turn.Answer), opening)
}

// byRunningRequest pairs a segment that has no prompt with the request that was
// running at its first event, or else with one that has its answer.
func (m *matcher) byRunningRequest() {
	for i, segment := range m.segments {
		if m.matches[i] >= 0 || segment.Prompt != "" {
			continue
		}
		running, quoting := -1, -1
		for at, turn := range m.turns {
			if turn.Time.Known() && turn.Time <= segment.Time && (running < 0 || turn.Time > m.turns[running].Time) {
				running = at
			}
			if !m.paired[at] && segment.Answer != "" && turn.Answer != "" && answersAgree(segment, *turn) &&
				(quoting < 0 || m.apart(i, at) < m.apart(i, quoting)) {
				quoting = at
			}
		}
		if running >= 0 && m.stillRunning(running, segment) {
			m.pair(i, running)
		} else if quoting >= 0 {
			m.pair(i, quoting)
		}
	}
}

func (m *matcher) stillRunning(at int, segment chat.Turn) bool {
	turn := m.turns[at]
	since := segment.Time.Sub(turn.Time)
	if turn.Finished() && turn.DurationMS > 0 {
		return since <= time.Duration(turn.DurationMS)*time.Millisecond+time.Second
	}
	return since <= clockSlack && !m.paired[at]
}

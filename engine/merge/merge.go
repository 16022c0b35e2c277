// Package merge makes one session out of every reading of it. It is pure: the
// result depends on the set of inputs alone, not on their order.
package merge

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"cce/engine/chat"
)

// Input is one generation of one file, as read from the archive.
type Input struct {
	chat.Reading
	// Traits are those of the reading's format.
	chat.Traits
	// Session is the id that the generation is archived under.
	Session string
	// Archive names its folder, and Generation counts from 1 within that.
	Archive    string
	Generation int
	// Part counts the runs of a damaged generation that can still be read.
	Part int
	// Path and Machine identify the file. Machine is empty for this one.
	Path, Machine string
	Workspace     chat.Workspace
	// Modified is when the file was last written.
	Modified chat.Time
	// Unreadable means that the reading is empty or partial, and has a warning that says why.
	Unreadable bool
	// Damaged means that the archived copy is why.
	Damaged bool
	// Torn means that the file ended within a line.
	Torn bool
	// FirstLines counts the lines that the generation had when it was first archived.
	FirstLines int
}

// file sorts by the machine last, which is not spelt the same in every journal.
func (in Input) file() string { return in.Archive + "\x00" + in.Path + "\x00" + in.Machine }

// partial reports whether the file is an export of only some turns, which says nothing of the others.
func (in Input) partial() bool { return in.Origin != nil && in.Origin.Partial }

// anonymous reports whether CCE had to make up the session's id.
func (in Input) anonymous() bool { return in.SessionID == "" && chat.IsDerivedID(in.Session) }

// group is the inputs that make up one session.
type group struct {
	id      string
	aliases []string
	// chats and transcripts are sorted with the conversation's input first.
	chats, transcripts []Input
	// children are the files of its subagents.
	children []Input
	turns    *turnSet
}

// Sessions merges inputs into sessions, sorted by id. Titles holds those kept
// outside the sessions' files, by id. A session with no turn is left out.
func Sessions(inputs []Input, titles map[string]string) []chat.Session {
	inputs = withoutLastResorts(withOutputs(inputs))
	groups := joinAnonymous(groupByID(withOriginals(withoutRepeats(withResults(inputs)))))
	for _, g := range groups {
		g.yield()
		g.chats, g.transcripts = byPrecedence(withEarlierTurns(g.chats)), withRedactions(byPrecedence(g.transcripts))
		g.turns = mergeTurns(g.chats)
	}
	var sessions []chat.Session
	for _, g := range joinTranscripts(groups) {
		if session := g.session(titles); len(session.Turns) > 0 {
			sessions = append(sessions, session)
		}
	}
	slices.SortFunc(sessions, func(a, b chat.Session) int { return cmp.Compare(a.ID, b.ID) })
	return sessions
}

func groupByID(inputs []Input) []*group {
	byID, rootOf := map[string]*group{}, rootSessions(inputs)
	for _, in := range inputs {
		id := in.Session
		if in.IsChild() {
			id = rootOf(id)
		}
		g := cmp.Or(byID[id], &group{id: id})
		byID[id] = g
		switch {
		case in.IsChild():
			g.children = append(g.children, in)
			if in.Session != id && !slices.Contains(g.aliases, in.Session) {
				g.aliases = append(g.aliases, in.Session)
			}
		case in.Supplement:
			g.transcripts = append(g.transcripts, in)
		default:
			g.chats = append(g.chats, in)
		}
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b *group) int { return cmp.Compare(a.id, b.id) })
}

func (g *group) absorb(other *group) {
	g.aliases = slices.Concat(g.aliases, other.aliases, []string{other.id})
	g.chats, g.transcripts = append(g.chats, other.chats...), append(g.transcripts, other.transcripts...)
	g.children = append(g.children, other.children...)
}

func (g *group) anonymous() bool {
	return len(g.chats) > 0 && !slices.ContainsFunc(g.chats, func(in Input) bool { return !in.anonymous() })
}

// byPrecedence sorts inputs by the claim of their file to be the conversation,
// and within a file newest first. The file that has had the latest request wins;
// after that a file is judged by its newest generation with turns, a log before a snapshot.
func byPrecedence(inputs []Input) []Input {
	if len(inputs) < 2 {
		return slices.Clone(inputs)
	}
	best, latest := map[string]Input{}, map[string]chat.Time{}
	for _, in := range inputs {
		latest[in.file()] = max(latest[in.file()], latestTime(in.Turns), latestTime(in.Dropped))
		if known, ok := best[in.file()]; len(in.Turns) > 0 && (!ok || cmp.Or(in.Generation-known.Generation, in.Part-known.Part) > 0) {
			best[in.file()] = in
		}
	}
	detail := map[string]int{}
	for file, in := range best {
		detail[file] = detailOf(in.Turns...)
	}
	return slices.SortedFunc(slices.Values(inputs), func(a, b Input) int {
		x, y := best[a.file()], best[b.file()]
		return cmp.Or(
			cmp.Compare(min(len(y.Turns), 1), min(len(x.Turns), 1)),
			cmp.Compare(latest[b.file()], latest[a.file()]),
			cmp.Compare(x.Rank, y.Rank),
			cmp.Compare(len(y.Turns), len(x.Turns)),
			cmp.Compare(detail[b.file()], detail[a.file()]),
			cmp.Compare(y.Modified, x.Modified),
			strings.Compare(a.file(), b.file()),
			cmp.Compare(b.Generation, a.Generation),
			cmp.Compare(b.Part, a.Part),
		)
	})
}

func latestTime(turns []chat.Turn) (latest chat.Time) {
	for i := range turns {
		latest = max(latest, turns[i].Time)
	}
	return latest
}

// all yields the input's turns, and then its dropped ones.
func (in *Input) all(yield func(*chat.Turn) bool) {
	for _, turns := range [][]chat.Turn{in.Turns, in.Dropped} {
		for i := range turns {
			if !yield(&turns[i]) {
				return
			}
		}
	}
}

// leader returns the input that holds the conversation.
func leader(inputs []Input) (Input, bool) {
	at := slices.IndexFunc(inputs, func(in Input) bool { return len(in.Turns) > 0 })
	if at < 0 {
		return Input{}, false
	}
	return inputs[at], true
}

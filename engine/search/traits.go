package search

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sync"
	"weak"

	"golang.org/x/text/unicode/norm"

	"cce/engine/chat"
	"cce/engine/query"
	"cce/engine/result"
	"cce/index"
)

// turnTraits is what ordering and counting need of a turn. A summary is some twenty times
// its size, and for a common word most of a search went into fetching those from memory.
type turnTraits struct {
	time chat.Time
	// session numbers the sessions from 1 on. It is 0 until the turn has been learned.
	session int32
	// kind is shared by the turns that have the same values.
	kind               int32
	superseded, isCopy bool
}

// traits describes the turns of one snapshot that searches have found so far. It is only ever added to.
type traits struct {
	byRow    []turnTraits
	sessions int32
	// kinds lists each kind's values, by their places in values.
	kinds  [][]int
	values []labelled
}

type labelled struct {
	value
	label string
}

// traitCache keeps the traits of the latest snapshot, but not the snapshot. Its zero value is empty.
type traitCache struct {
	mu       sync.Mutex
	snapshot weak.Pointer[query.Snapshot]
	learner
}

// of returns traits that include those of matches, which are all turns.
func (c *traitCache) of(snapshot *query.Snapshot, matches []index.Match) traits {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.snapshot.Value() != snapshot {
		c.snapshot = weak.Make(snapshot)
		c.learner = learner{valuePlaces: map[value]int{}, projectPlaces: map[string]int{}, kindsByKey: map[string]int32{}}
	}
	names, last := sync.OnceValue(func() query.ProjectNames { return query.NewProjectNames(snapshot) }), int64(0)
	for _, match := range matches {
		last = max(last, match.Row)
	}
	c.reach(last)
	for _, match := range matches {
		if c.byRow[match.Row].session == 0 {
			c.learn(snapshot, names(), snapshot.At(match.Row).Session)
		}
	}
	return c.traits
}

type learner struct {
	traits
	valuePlaces map[value]int
	// projectPlaces has the place of each project's value, by its key.
	projectPlaces map[string]int
	kindsByKey    map[string]int32
	// held and key are reused from one turn to the next.
	held []int
	key  []byte
}

func (l *learner) reach(row int64) {
	if missing := int(row) + 1 - len(l.byRow); missing > 0 {
		l.byRow = append(l.byRow, make([]turnTraits, missing)...)
	}
}

// learn adds all the turns of a session.
func (l *learner) learn(snapshot *query.Snapshot, names query.ProjectNames, session *chat.SessionSummary) {
	l.sessions, l.held = l.sessions+1, l.held[:0]
	for _, project := range names.ProjectsOf(session) {
		l.hold(l.placeOfProject(names, project))
	}
	l.hold(l.place(index.FilterAgent, session.Agent, session.Stored.AgentName))
	for _, machine := range session.Machines {
		l.hold(l.place(index.FilterMachine, machine, ""))
	}
	for _, tag := range session.Tags {
		l.hold(l.place(index.FilterTag, norm.NFKC.String(tag), ""))
	}
	ofSession := len(l.held)
	for i := range session.Turns {
		turn := &session.Turns[i]
		l.held = append(l.held[:ofSession], l.place(index.FilterType, turn.Type, ""))
		for _, tag := range turn.Tags {
			l.hold(l.place(index.FilterTag, norm.NFKC.String(tag.Name), ""))
		}
		for _, id := range turn.Windows {
			l.hold(l.place(index.FilterWindow, id, snapshot.WindowsByID[id].Title()))
		}
		l.reach(turn.Row)
		l.byRow[turn.Row] = turnTraits{session.When(turn), l.sessions, l.kind(), turn.Superseded, turn.IsCopy()}
	}
}

func (l *learner) hold(place int) {
	if !slices.Contains(l.held, place) {
		l.held = append(l.held, place)
	}
}

// place returns where a value is among the values. Without a label it is its own.
func (l *learner) place(filter, text, label string) int {
	v := value{filter, text}
	place, known := l.valuePlaces[v]
	if !known {
		place = len(l.values)
		l.valuePlaces[v], l.values = place, append(l.values, labelled{v, cmp.Or(label, text)})
	}
	return place
}

func (l *learner) placeOfProject(names query.ProjectNames, project *result.Project) int {
	place, known := l.projectPlaces[project.Key]
	if !known {
		text, label := names.Of(project)
		place = l.place(index.FilterProject, text, label)
		l.projectPlaces[project.Key] = place
	}
	return place
}

// kind returns the kind that has the values held.
func (l *learner) kind() int32 {
	l.key = l.key[:0]
	for _, place := range l.held {
		l.key = binary.AppendVarint(l.key, int64(place))
	}
	kind, known := l.kindsByKey[string(l.key)]
	if !known {
		kind = int32(len(l.kinds)) //nolint:gosec // there are no more kinds than turns
		l.kindsByKey[string(l.key)], l.kinds = kind, append(l.kinds, slices.Clone(l.held))
	}
	return kind
}

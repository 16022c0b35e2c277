package remote

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/remote/pack"
)

// archives is the part of a round that carries the sessions' archives. A generation travels as its frames, each naming the one
// before. Every machine passes on all that it has, whoever read it first.
type archives struct{ *round }

// recordBody is the body of a frame, a move or a title.
type recordBody struct {
	Record journal.Record `json:"record"`
	// Began is the order of the first frame of a frame's generation.
	Began chat.Time `json:"began,omitzero"`
}

// unsettled returns the sessions that may differ between the journal and the remote, each with the revision of its archive.
func (a archives) unsettled() map[string]int64 {
	sessions := map[string]int64{}
	note := func(session string) {
		revision := a.admission.stored[session].revision
		if !a.admission.forgotten[session] && a.notes.Settled[session] != a.stamp(session, revision) {
			sessions[session] = revision
		}
	}
	for session := range a.admission.stored {
		note(session)
	}
	for session := range a.index.bySession {
		note(session)
	}
	return sessions
}

func (a archives) stamp(session string, revision int64) string {
	return strconv.FormatInt(revision, 36) + " " + a.index.digest(session)
}

// settle notes which of some sessions need no more work: those that a whole round has left as they were, and those that are level.
// Any other is looked at again, since what a round sends may be the link that frames or pieces of another machine were waiting for.
func (a archives) settle(sessions map[string]int64) error {
	// A pack that could not be read may have held up the rest of any session.
	if len(a.downloads.faults) > 0 {
		return nil
	}
	for session, revision := range sessions {
		stamp := a.stamp(session, revision)
		if stamp != a.began[session] {
			c, err := a.compare(session)
			if err != nil {
				return err
			}
			if !a.level(c) {
				continue
			}
		}
		a.notes.Settled[session] = stamp
	}
	return nil
}

// level reports whether neither side has a frame for the other. It cannot tell that of a revised or a damaged one.
func (a archives) level(c *comparison) bool {
	revised := slices.ContainsFunc(a.index.bySession[c.session], func(it *item) bool { return it.Revision > 0 })
	return !revised && len(c.sound) == len(c.archive.Generations) && c.wants().none() && len(a.unsent(c)) == 0
}

// inspection names a generation as far as it has grown. One that is revised or restored gets another file.
type inspection struct {
	folder, file string
	end          int64
}

// isSound hashes a generation once in a round.
func (a archives) isSound(folder string, generation journal.Generation) bool {
	key := inspection{folder, generation.File, generation.Last().End}
	sound, known := a.inspected.Load(key)
	if !known {
		sound = a.Journal.Frames.Inspect(folder, generation).Fault == nil
		a.inspected.Store(key, sound)
	}
	return sound.(bool)
}

// comparison is a session as the journal has it, and as the remote does.
type comparison struct {
	session string
	archive journal.Archive
	// sound lists the generations that can be read whole.
	sound []journal.Generation
	// had holds the revision of each frame and title that is here, or that was pruned, by key.
	had map[string]int64
	// theirs lists the remote's generations, as their frames. Copies of a machine may have continued one in different ways.
	theirs [][]*item
	// covered holds the keys of the frames of those that a later one has made needless.
	covered map[string]bool
	// others lists the remote's titles and moves.
	others []*item
}

func (a archives) compare(session string) (*comparison, error) {
	c := &comparison{session: session, had: map[string]int64{}, covered: map[string]bool{}}
	if stored, found := a.admission.stored[session]; found {
		var err error
		if c.archive, err = a.Journal.Archives.Get(stored.folder); err != nil {
			return nil, err
		}
	}
	for id, revision := range c.archive.History() {
		c.had[c.keyOfID(id)] = int64(revision)
	}
	for _, generation := range c.archive.Generations {
		if !generation.Doubtful && a.isSound(c.archive.Folder, generation) {
			c.sound = append(c.sound, generation)
		}
		for _, frame := range generation.Frames {
			delete(c.had, c.keyOf(frame))
		}
	}
	for _, generation := range c.sound {
		for _, frame := range generation.Frames {
			key := c.keyOf(frame)
			c.had[key] = max(c.had[key], int64(frame.Revision))
		}
	}
	next := map[string][]*item{}
	for _, it := range a.index.bySession[session] {
		for _, key := range it.Covers {
			c.covered[key] = c.covered[key] || it.whole
		}
		switch {
		case a.index.best[it.Key] != it:
		case it.Kind == pack.Frame:
			next[it.After] = append(next[it.After], it)
		default:
			c.others = append(c.others, it)
		}
	}
	c.theirs = chains(next)
	return c, nil
}

// chains returns each way from a first frame to a last one, given the frames that follow each key.
func chains(next map[string][]*item) (whole [][]*item) {
	var open [][]*item
	for _, first := range next[""] {
		open = append(open, []*item{first})
	}
	for len(open) > 0 {
		chain := open[len(open)-1]
		open = open[:len(open)-1]
		following := next[last(chain).Key]
		if len(following) == 0 {
			whole = append(whole, chain)
		}
		for _, frame := range following {
			if len(following) > 1 {
				chain = slices.Clip(chain)
			}
			open = append(open, append(chain, frame))
		}
	}
	slices.SortFunc(whole, func(x, y []*item) int {
		return cmp.Or(cmp.Compare(last(x).Order, last(y).Order), cmp.Compare(last(x).Key, last(y).Key))
	})
	return whole
}

func last(chain []*item) *item { return chain[len(chain)-1] }

// pruned returns the keys of the frames that are only in those of the remote's covered generations which are chosen.
func (c *comparison) pruned(chosen func(chain []*item) bool) map[string]bool {
	keys := map[string]bool{}
	for _, chain := range c.theirs {
		needless := c.covered[last(chain).Key] && chosen(chain)
		for _, frame := range chain {
			before, shared := keys[frame.Key]
			keys[frame.Key] = needless && (before || !shared)
		}
	}
	return keys
}

func (c *comparison) keyOf(record journal.Record) string { return c.keyOfID(c.archive.IDOf(record)) }

func (c *comparison) keyOfID(id journal.RecordID) string {
	return pack.Hash(c.session, id.Machine, id.Path, id.Event, fmt.Sprint(int64(id.Order), id.From), id.Hash)
}

func (c *comparison) groupOf(source journal.SourceID) string {
	return pack.Hash(c.session, source.Machine, source.Path)
}

func (c *comparison) hasHad(key string) bool {
	_, had := c.had[key]
	return had
}

// needless reports whether the remote can do without the frames among some items: it has them again, or they were to go.
func (a archives) needless(items []pack.Item) (bool, error) {
	lacking := map[string][]string{}
	for _, it := range items {
		if it.Kind == pack.Frame && a.index.best[it.Key] == nil && !a.admission.forgotten[it.Session] {
			lacking[it.Session] = append(lacking[it.Session], it.Key)
		}
	}
	for _, session := range slices.Sorted(maps.Keys(lacking)) {
		c, err := a.compare(session)
		if err != nil || a.notes.Excluded[session].Excluded {
			return false, err
		}
		for _, key := range lacking[session] {
			if !c.hasHad(key) && !a.wasCovered(key) {
				return false, nil
			}
		}
	}
	return true, nil
}

// wasCovered reports whether any pack, also one that is gone, has called a frame's generation needless.
func (a archives) wasCovered(key string) bool {
	for _, p := range a.ledger.packs {
		if slices.ContainsFunc(p.Contents.Items, func(it pack.Item) bool { return slices.Contains(it.Covers, key) }) {
			return true
		}
	}
	return false
}

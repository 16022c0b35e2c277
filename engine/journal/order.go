package journal

import (
	"cmp"
	"slices"

	"cce/engine/chat"
)

// SourceID names a source file on every machine.
type SourceID struct{ Machine, Path string }

// RecordID names a record on every machine, whatever was later removed from its text.
type RecordID struct {
	SourceID
	Event string
	Order chat.Time
	From  int64
	Hash  string
}

// SourceOf returns the file that something in the archive was read from.
func (a Archive) SourceOf(origin Origin) SourceID {
	return SourceID{cmp.Or(origin.Machine, a.self), origin.Path}
}

// OtherMachine returns the id of the journal that read something, unless that is this one or a copy of it.
func (a Archive) OtherMachine(origin Origin) string {
	if origin.Machine == a.self {
		return ""
	}
	return origin.Machine
}

// IDOf returns the id of one of the archive's records, or of one that is to be added.
func (a Archive) IDOf(record Record) RecordID {
	return RecordID{a.SourceOf(record.Origin), record.Event, record.order(), record.From, record.Hash}
}

// History returns the revision of each frame and title that the archive has had, pruned ones too.
func (a Archive) History() map[RecordID]int { return a.history }

func (r Record) order() chat.Time { return cmp.Or(r.Order, r.At) }

// place gives a record its order, and notes it in the history.
func (a *Archive) place(record *Record) {
	source := a.SourceOf(record.Origin)
	if record.Order == 0 && record.Machine == "" {
		record.Order = max(record.At, a.latest[source]+1)
	}
	a.latest[source] = max(a.latest[source], record.order())
	if record.Event != MovedEvent {
		a.history[a.IDOf(*record)] = record.Revision
	}
}

// sortCopies puts the generations of each file from another journal in the order that they had there, whatever order they came in.
func (a *Archive) sortCopies() {
	if !slices.ContainsFunc(a.Generations, func(g Generation) bool { return g.Machine != "" }) {
		return
	}
	places := map[SourceID][]int{}
	for i, generation := range a.Generations {
		source := a.SourceOf(generation.Origin)
		places[source] = append(places[source], i)
	}
	sorted := slices.Clone(a.Generations)
	for _, taken := range places {
		for i, from := range slices.SortedStableFunc(slices.Values(taken), func(i, j int) int {
			x, y := a.Generations[i], a.Generations[j]
			if x.Machine+y.Machine == "" {
				return 0
			}
			return cmp.Or(cmp.Compare(x.Last().order(), y.Last().order()), cmp.Compare(x.Last().Hash, y.Last().Hash))
		}) {
			sorted[taken[i]] = a.Generations[from]
		}
	}
	a.Generations = sorted
}

// ownRevisions is the step by which the journal that read a source counts its revisions. Any other adds one.
// So its text counts for more, as it alone knows what private text the source has.
const ownRevisions = 1 << 10

// NextRevision returns a record's revision once more has been removed from its text.
func (r Record) NextRevision() int {
	if r.Machine == "" {
		return (r.Revision/ownRevisions + 1) * ownRevisions
	}
	return r.Revision + 1
}

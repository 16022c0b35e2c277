package remote

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"cce/engine/remote/pack"
)

// item is an item of the remote, without its body.
type item struct {
	pack.Item
	// in lists the sound packs that have it.
	in []*knownPack
	// whole means that its pieces are all there.
	whole bool
}

func (i *item) outranks(other *item) bool {
	return cmp.Or(cmp.Compare(i.Revision, other.Revision), cmp.Compare(i.Version, other.Version)) > 0
}

// index is what the remote's sound packs hold together.
type index struct {
	byKind    map[pack.Kind][]*item
	bySession map[string][]*item
	// best holds the item that counts for each key: of those that are whole, the latest revision.
	best map[string]*item
	// pieces lists the packs that have each piece.
	pieces map[string][]*knownPack
}

func newIndex(l *ledger) *index {
	x := &index{
		byKind: map[pack.Kind][]*item{}, bySession: map[string][]*item{}, best: map[string]*item{}, pieces: map[string][]*knownPack{},
	}
	byID := map[string]*item{}
	for _, p := range l.sorted() {
		if !p.sound() {
			continue
		}
		for _, piece := range p.Contents.Pieces {
			x.pieces[piece.ID] = append(x.pieces[piece.ID], p)
		}
		for _, listed := range p.Contents.Items {
			id := listed.ID()
			if known := byID[id]; known != nil {
				known.in, known.Covers = append(known.in, p), append(slices.Clip(known.Covers), listed.Covers...)
				continue
			}
			it := &item{Item: listed, in: []*knownPack{p}}
			byID[id], x.byKind[it.Kind] = it, append(x.byKind[it.Kind], it)
			if inArchive(it.Kind) {
				x.bySession[it.Session] = append(x.bySession[it.Session], it)
			}
		}
	}
	for _, it := range byID {
		it.whole = !slices.ContainsFunc(it.Pieces, func(id string) bool { return x.pieces[id] == nil })
		if best := x.best[it.Key]; it.whole && (best == nil || it.outranks(best)) {
			x.best[it.Key] = it
		}
	}
	return x
}

// inArchive reports whether items of a kind are records of a session's archive.
func inArchive(kind pack.Kind) bool {
	return kind == pack.Frame || kind == pack.Move || kind == pack.Title
}

// has reports whether the remote has a fact, in a revision or a later one.
func (x *index) has(key string, revision int64) bool {
	best := x.best[key]
	return best != nil && best.Revision >= revision
}

// digest changes when what the remote has of a session's archive does.
func (x *index) digest(session string) string {
	var sum uint64
	for _, it := range x.bySession[session] {
		sum += xxhash.Sum64String(it.ID() + strconv.FormatBool(it.whole) + strconv.Itoa(len(it.Covers)))
	}
	return strconv.FormatUint(sum, 36)
}

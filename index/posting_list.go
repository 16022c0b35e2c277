package index

import (
	"cmp"
	"slices"
	"sort"

	"cce/engine/chat"
)

// posting is how strongly a doc holds a word.
type posting struct {
	row int64
	// weight is the word's frequency, by the weight and length of each field.
	weight float32
	fields chat.Fields
	// unchecked means that the doc has the word's tokens, but maybe not in a row.
	unchecked bool
}

// postings is sorted by row. For a word that is in every doc, a map took longer
// to fill and to ask than bleve took to read it.
type postings []posting

// denseShare is the share of the rows, as one in so many, from which it is quicker
// to put each posting in its place than to sort.
const denseShare = 8

// sortedByRow takes postings of different rows, none of them without fields. Most come
// in order, and the others, of docs that were changed later, are merged in among them.
func sortedByRow(found postings) postings {
	var late postings
	kept := 0
	for _, p := range found {
		if kept > 0 && p.row < found[kept-1].row { //nolint:gosec // kept counts postings that the loop has passed
			late = append(late, p)
		} else {
			found[kept], kept = p, kept+1
		}
	}
	late = sortedAfresh(late)
	found = found[:kept+len(late)]
	for i := len(late) - 1; i >= 0; i-- {
		place := found[:kept].place(late[i].row)
		copy(found[place+i+1:], found[place:kept])
		found[place+i], kept = late[i], place
	}
	return found
}

func sortedAfresh(found postings) postings {
	var first, last int64
	for _, p := range found {
		first, last = min(first, p.row), max(last, p.row)
	}
	if first < 0 || last/denseShare >= int64(len(found)) {
		slices.SortFunc(found, func(a, b posting) int { return cmp.Compare(a.row, b.row) })
		return found
	}
	placed := make(postings, last+1)
	for _, p := range found {
		placed[p.row] = p
	}
	return slices.DeleteFunc(placed, posting.absent)
}

func (p posting) absent() bool { return p.fields == 0 }

// place returns where a row is, or would be.
func (p postings) place(row int64) int {
	return sort.Search(len(p), func(i int) bool { return p[i].row >= row })
}

// next is at for rows that are asked for in order. It drops those before row from p.
func (p *postings) next(row int64) posting {
	for len(*p) > 0 && (*p)[0].row < row {
		*p = (*p)[1:]
	}
	if len(*p) > 0 && (*p)[0].row == row {
		return (*p)[0]
	}
	return posting{}
}

// at returns an absent posting for a row that is not listed.
func (p postings) at(row int64) posting {
	if i := p.place(row); i < len(p) && p[i].row == row {
		return p[i]
	}
	return posting{}
}

func (p postings) rows() []int64 {
	rows := make([]int64, len(p))
	for i := range p {
		rows[i] = p[i].row
	}
	return rows
}

// scaled multiplies the weights in place.
func (p postings) scaled(factor float32) postings {
	for i := range p {
		p[i].weight *= factor
	}
	return p
}

// either returns the docs of a and those of b, with what combine makes of a doc
// that is in both. The result may be a or b itself.
func either(a, b postings, combine func(ofA, ofB posting) posting) postings {
	if len(a) == 0 {
		return b
	}
	if len(b) == 0 {
		return a
	}
	all := make(postings, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].row < b[0].row:
			all, a = append(all, a[0]), a[1:]
		case a[0].row > b[0].row:
			all, b = append(all, b[0]), b[1:]
		default:
			all, a, b = append(all, combine(a[0], b[0])), a[1:], b[1:]
		}
	}
	return append(append(all, a...), b...)
}

func summed(a, b posting) posting {
	a.weight, a.fields = a.weight+b.weight, a.fields|b.fields
	return a
}

func former(a, _ posting) posting { return a }

// together returns the docs that have both a and b in one field.
func together(a, b postings) (both postings) {
	for _, p := range a {
		if other := b.next(p.row); p.fields&other.fields != 0 {
			both = append(both, posting{p.row, min(p.weight, other.weight), p.fields & other.fields, true})
		}
	}
	return both
}

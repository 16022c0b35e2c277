// Package overlap finds what a JSON text has in common with a later one, so that it can be stored without that.
//
// Only whole values are left out, and a small object stands in their place. So a document, or JSON lines, stays valid.
// Any other text is put together again just as exactly.
package overlap

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// Run is Size bytes that a text has at the offset At, and the later one at From.
type Run struct {
	At   int64 `json:"at"`
	From int64 `json:"from"`
	Size int64 `json:"size"`
}

const (
	// minRun is the least that is worth a placeholder and a record, in bytes.
	minRun = 512
	// MaxRuns bounds the record of one text.
	MaxRuns = 512
)

// Find returns the runs of a text, in order. Each is a value, or neighbours in a list, or lines.
func Find(text, later []byte) []Run {
	smallest := max(minValue, max(len(text), len(later))/maxValues)
	offsets := map[uint64]int{}
	for _, v := range slices.Backward(valuesOf(later, smallest)) {
		offsets[xxhash.Sum64(later[v.start:v.end])] = v.start
	}
	recurs := func(start, end, from int) bool {
		return from >= 0 && from <= len(later) && bytes.HasPrefix(later[from:], text[start:end])
	}
	var runs []Run
	// The last run ends at done, and lies further on by shift in the later text. It can go on in the list that is open.
	done, shift, open := 0, 0, noList
	for _, v := range valuesOf(text, smallest) {
		if v.start < done {
			continue
		}
		if v.list != noList && v.list == open && recurs(done, v.end, done+shift) {
			runs[len(runs)-1].Size, done = runs[len(runs)-1].Size+int64(v.end-done), v.end
			continue
		}
		open = noList
		from, found := v.start+shift, true
		if !recurs(v.start, v.end, from) {
			from, found = offsets[xxhash.Sum64(text[v.start:v.end])]
			found = found && recurs(v.start, v.end, from)
		}
		if found {
			runs = append(runs, Run{int64(v.start), int64(from), int64(v.end - v.start)})
			done, shift, open = v.end, from-v.start, v.list
		}
	}
	for least := int64(minRun); least == minRun || len(runs) > MaxRuns; least *= 2 {
		runs = slices.DeleteFunc(runs, func(run Run) bool { return run.Size < least })
	}
	return runs
}

func (r Run) placeholder() []byte { return fmt.Appendf(nil, `{"cce_omitted_bytes":%d}`, r.Size) }

// Size returns how many bytes runs leave out.
func Size(runs []Run) (size int64) {
	for _, run := range runs {
		size += run.Size
	}
	return size
}

// Valid reports whether runs could be those of two texts of at most limit bytes.
func Valid(runs []Run, limit int64) bool {
	var end int64
	for _, run := range runs {
		if run.Size < minRun || run.Size > limit || run.At < end || run.From < 0 || max(run.At, run.From) > limit-run.Size {
			return false
		}
		end = run.At + run.Size
	}
	return len(runs) <= MaxRuns
}

// Thin returns the pieces of a text with a placeholder for each run.
func Thin(text []byte, runs []Run) (pieces [][]byte) {
	var done int64
	for _, run := range runs {
		pieces, done = append(pieces, text[done:run.At], run.placeholder()), run.At+run.Size
	}
	return append(pieces, text[done:])
}

// Fill returns the text that was thinned, and then whatever follows in thin. Pieces has the bytes of all runs, in order.
func Fill(thin io.Reader, runs []Run, pieces [][]byte) io.Reader {
	readers := make([]io.Reader, len(pieces))
	for i, piece := range pieces {
		readers[i] = bytes.NewReader(piece)
	}
	omitted := io.MultiReader(readers...)
	var parts []io.Reader
	var done int64
	for _, run := range runs {
		placeholder := skipped{io.LimitReader(thin, int64(len(run.placeholder())))}
		parts = append(parts, io.LimitReader(thin, run.At-done), placeholder, io.LimitReader(omitted, run.Size))
		done = run.At + run.Size
	}
	return io.MultiReader(append(parts, thin)...)
}

// Omitted returns the bytes of each run in a later text, or false if that is too short for them.
func Omitted(later []byte, runs []Run) (pieces [][]byte, found bool) {
	if !Valid(runs, math.MaxInt64) {
		return nil, false
	}
	for _, run := range runs {
		if run.From+run.Size > int64(len(later)) {
			return nil, false
		}
		pieces = append(pieces, later[run.From:run.From+run.Size])
	}
	return pieces, true
}

// skipped uses a reader up, and gives nothing.
type skipped struct{ io.Reader }

func (s skipped) Read([]byte) (int, error) {
	if _, err := io.Copy(io.Discard, s.Reader); err != nil {
		return 0, err
	}
	return 0, io.EOF
}

// Place is where some bytes are: in the thin text or, if Later, in the one that it was thinned against.
type Place struct {
	Offset, Size int64
	Later        bool
}

// Locate returns the places of some bytes of the text that was thinned, in order.
func Locate(runs []Run, offset, size int64) (places []Place) {
	end := offset + size
	take := func(upTo, shift int64, later bool) {
		if upTo = min(upTo, end); upTo > offset {
			places, offset = append(places, Place{offset + shift, upTo - offset, later}), upTo
		}
	}
	var shift int64
	for _, run := range runs {
		take(run.At, shift, false)
		take(run.At+run.Size, run.From-run.At, true)
		if offset == end {
			break
		}
		shift += int64(len(run.placeholder())) - run.Size
	}
	take(end, shift, false)
	return places
}

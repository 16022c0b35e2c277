package redact

import (
	"bytes"
	"slices"
)

// streamedKeys name the strings in which a text may come a piece at a time.
var streamedKeys = [...]string{"value", "text", "content", "delta", "thinking"}

// Sizes of values that are found across strings, in bytes.
const (
	// maxScanned is that of the longest for which all the text around a seam is scanned.
	maxScanned  = 512
	maxStreamed = 16 << 10
)

// chunks is the end of the strings that one key has had, put together.
type chunks struct {
	tail []byte
	// parts are those of tail that can still be edited. They are in order, and end with it.
	parts []edit
}

// add takes the string from start to end of text, and adds the edits for a value that begins before it and ends in it.
// What an earlier line has of the value is left to Pieces.
func (c *chunks) add(edits []edit, f *finder, text []byte, start, end int) []edit {
	reach, seam := min(f.longest, maxStreamed), len(c.tail)
	// The byte after a value tells whether it is a word of its own.
	c.tail = append(c.tail, text[start:min(end, start+reach+1)]...)
	f.scanSeam(c.tail, seam, func(w *wanted, from int) {
		to := from + w.Size
		if !w.Start && !w.of.Labelled && standsAlone(c.tail, from, to) && bytes.IndexByte(c.tail[from:to], '\\') < 0 {
			f.found(w, c.tail[from:to])
			edits = c.remove(edits, seam-from, edit{start: start, end: start + to - seam})
		}
	})
	c.tail = c.tail[:seam]
	c.push(text[start:end], start, reach+1)
	return edits
}

// scanSeam visits each place at which text has a piece that begins before seam and ends after it.
func (r *Redactor) scanSeam(text []byte, seam int, visit func(w *wanted, start int)) {
	near := max(0, seam-maxScanned)
	r.scan(text[near:min(len(text), seam+maxScanned)], func(w *wanted, start int) {
		if start += near; w.Size <= maxScanned && start < seam && start+w.Size > seam {
			visit(w, start)
		}
	})
	// A long piece is tried only where it would end after the seam, so that a short string costs little.
	for _, w := range r.long {
		for start := max(0, seam+1-w.Size); start < seam && start+w.Size <= len(text); start++ {
			if probe := probeAt(text, start+w.At); r.probed[probe] && slices.Contains(r.byProbe[probe], w) && w.isAt(text, start) {
				visit(w, start)
			}
		}
	}
}

// standsAlone reports whether a value in JSON starts in no escape and, if it is short, is in no longer word.
func standsAlone(text []byte, start, end int) bool {
	afterEscape := start > 1 && text[start-2] == '\\'
	return !inEscape(text, start) && (end-start >= minUnique || ((afterEscape || !inWord(text, start)) && !inWord(text, end)))
}

// inEscape reports whether an offset in JSON follows the backslash of an escape.
func inEscape(text []byte, at int) bool { return (at-len(bytes.TrimRight(text[:at], `\`)))%2 == 1 }

// push adds a string that lies at an offset, and keeps the last bytes up to reach.
func (c *chunks) push(content []byte, at, reach int) {
	c.tail = append(c.tail, content[max(0, len(content)-reach):]...)
	c.tail = c.tail[:copy(c.tail, c.tail[max(0, len(c.tail)-reach):])]
	if len(content) > 0 {
		c.parts = append(c.parts[max(0, len(c.parts)-reach):], edit{start: at, end: at + len(content)})
	}
}

// remove adds the edits for a value's last piece and some bytes before it. Its first piece becomes the placeholder.
func (c *chunks) remove(edits []edit, before int, last edit) []edit {
	edits = append(edits, last)
	for i := len(c.parts) - 1; i >= 0 && before > 0; i-- {
		part := c.parts[i]
		part.start = max(part.start, part.end-before)
		edits, before = append(edits, part), before-(part.end-part.start)
	}
	edits[len(edits)-1].with = Placeholder
	return edits
}

package redact

import "bytes"

// streamedKeys name the strings in which a text may come a piece at a time.
var streamedKeys = [...]string{"value", "text", "content", "delta", "thinking"}

// maxStreamed is the size of the longest value that is found across strings, in bytes.
const maxStreamed = 512

// chunks is the end of the strings that one key has had, put together.
type chunks struct {
	tail []byte
	// parts are those of tail that lie in the text being redacted. They are in order, and end with it.
	parts []edit
}

// add takes the string from start to end of text, and adds the edits for a value that begins before it and ends in it.
// What an earlier line has of the value is beyond reach.
func (c *chunks) add(edits []edit, r *Redactor, text []byte, start, end int) []edit {
	reach := min(r.longest, maxStreamed)
	seam := len(c.tail)
	c.tail = append(c.tail, text[start:min(end, start+reach)]...)
	r.scan(c.tail, func(w *wanted, from int) {
		to := from + w.Size
		inEscape := bytes.IndexByte(c.tail[max(0, from-1):to], '\\') >= 0
		if from < seam && to > seam && w.Size >= minUnique && !w.Start && !w.of.Labelled && !inEscape {
			edits = c.remove(edits, seam-from, edit{start: start, end: start + to - seam})
		}
	})
	c.tail = append(c.tail[:seam], text[max(start, end-reach):end]...)
	c.tail = c.tail[:copy(c.tail, c.tail[max(0, len(c.tail)-reach):])]
	if end > start {
		c.parts = append(c.parts[max(0, len(c.parts)-reach):], edit{start: start, end: end})
	}
	return edits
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

package redact

import (
	"bytes"
	"io"
	"iter"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Values holds the redacted values that some files had in full. A hash tells nothing of a value's
// start, so it takes these to find what was saved of one while it was being streamed. They are never stored.
type Values struct {
	redactor *Redactor
	// spelt has each as the content of a JSON string.
	spelt   [][]byte
	longest int
}

// Values returns a set that has none yet.
func (r *Redactor) Values() *Values { return &Values{redactor: r} }

// Empty reports whether none has been met.
func (v *Values) Empty() bool { return len(v.spelt) == 0 }

// Learn adds the values that a file has.
func (v *Values) Learn(file io.Reader) error {
	stream := v.redactor.Stream()
	if stream == nil {
		return nil
	}
	stream.met = func(w *wanted, value []byte) {
		quoted, _ := jsontext.AppendQuote(nil, value) // the only error is invalid UTF-8, which is replaced
		spelt := quoted[1 : len(quoted)-1]
		known := slices.ContainsFunc(v.spelt, func(other []byte) bool { return bytes.Equal(other, spelt) })
		if !known && !w.Start && !w.of.Labelled {
			v.spelt, v.longest = append(v.spelt, spelt), max(v.longest, len(spelt))
		}
	}
	_, err := filterLines(io.Discard, file, stream.Line)
	return err
}

// Pieces are the edits that take the pieces of values out of one file, by their offsets in it.
type Pieces []edit

// PiecesIn finds the values that a file has over several strings, also where the last
// of those is redacted already, and the strings that break off in a value.
func (v *Values) PiecesIn(file io.Reader) (Pieces, error) {
	var edits []edit
	var earlier [len(streamedKeys)]chunks
	offset := 0
	_, err := filterLines(io.Discard, file, func(line []byte) ([]byte, bool) {
		for s := range stringsIn(line, 0) {
			if s.streamed < 0 {
				continue
			}
			before, content := &earlier[s.streamed], line[s.start:s.end]
			for _, value := range v.spelt {
				edits = before.removeEnded(edits, value, content, offset+s.start)
				edits = removeBrokenOff(edits, value, content, offset+s.start)
			}
			before.push(content, offset+s.start, v.longest+len(Placeholder))
		}
		offset += len(line)
		return nil, false
	})
	return joined(edits), err
}

// removeEnded adds the edits for a value that began in the chunks, and ends in the string at an offset.
func (c *chunks) removeEnded(edits []edit, value, content []byte, at int) []edit {
	for size := range startsOf(value, c.tail) {
		from, rest := len(c.tail)-size, value[size:]
		switch {
		case bytes.HasPrefix(content, rest):
			if standsAlone(slices.Concat(c.tail, content[:min(len(content), len(rest)+1)]), from, from+len(value)) {
				return c.remove(edits, size, edit{start: at, end: at + len(rest)})
			}
		// Fewer bytes may be the end of another text, before one that started with the whole value.
		case size >= MinSize && bytes.HasPrefix(content, []byte(Placeholder)):
			return c.remove(edits, size, edit{start: at, end: at + len(Placeholder)})
		}
	}
	if size := c.middleOf(value); size > 0 && bytes.HasPrefix(content, []byte(Placeholder)) {
		edits = c.remove(edits, size, edit{start: at, end: at + len(Placeholder)})
		edits[len(edits)-1].with = ""
	}
	return edits
}

// middleOf returns the size of the last strings, if they follow one that ends in the placeholder and are a part of a value.
// That is how a value is left whose first piece was long enough to be redacted by itself.
func (c *chunks) middleOf(value []byte) (size int) {
	for _, part := range slices.Backward(c.parts) {
		if size += part.end - part.start; size >= len(c.tail) || !bytes.Contains(value, c.tail[len(c.tail)-size:]) {
			break
		}
		if bytes.HasSuffix(c.tail[:len(c.tail)-size], []byte(Placeholder)) {
			return size
		}
	}
	return 0
}

// removeBrokenOff adds the edit for a string at an offset that ends in the start of a value, unless that is an ordinary word.
func removeBrokenOff(edits []edit, value, content []byte, at int) []edit {
	for size := range startsOf(value, content) {
		if from := len(content) - size; !IsOrdinary(string(value[:size])) && standsAlone(content, from, len(content)) {
			return append(edits, edit{at + from, at + len(content), Placeholder})
		}
	}
	return edits
}

// startsOf yields the size of each start of a value, short of all of it, in which a string's content ends. The longest is first.
func startsOf(value, content []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := max(0, len(content)-len(value)+1); from < len(content); from++ {
			if content[from] == value[0] && bytes.HasPrefix(value, content[from:]) && !inEscape(content, from) && !yield(len(content)-from) {
				return
			}
		}
	}
}

// Filter is Redactor.Filter for the file that the pieces were found in, and removes them first. The redactor may be nil.
func (p Pieces) Filter(r *Redactor) func(to io.Writer, from io.Reader) (changed bool, err error) {
	if len(p) == 0 {
		return r.Filter()
	}
	stream, offset := r.Stream(), 0
	return func(to io.Writer, from io.Reader) (bool, error) {
		return filterLines(to, from, func(line []byte) ([]byte, bool) {
			var edits []edit
			for ; len(p) > 0 && p[0].end <= offset+len(line); p = p[1:] {
				edits = append(edits, edit{p[0].start - offset, p[0].end - offset, p[0].with})
			}
			offset += len(line)
			clean, changed := stream.Line(apply(line, edits))
			return clean, changed || len(edits) > 0
		})
	}
}

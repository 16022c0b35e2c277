package redact

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"slices"

	"cce/engine/textfile"
)

// Stream redacts one file of JSON or JSON lines, in order. The file need not be valid. A nil one changes nothing.
type Stream struct {
	finder
	// plain is room for a string's text.
	plain []byte
	// chunks has the latest text of each of streamedKeys.
	chunks [len(streamedKeys)]chunks
}

// Stream starts a file.
func (r *Redactor) Stream() *Stream {
	if r == nil {
		return nil
	}
	return &Stream{finder: finder{Redactor: r}}
}

// Filter returns a function that copies the parts of one file, in order, and reports whether it redacted any of a part.
// It keeps the count of lines. With no redactions it copies every byte as it is.
func (r *Redactor) Filter() func(to io.Writer, from io.Reader) (changed bool, err error) {
	stream := r.Stream()
	return func(to io.Writer, from io.Reader) (changed bool, err error) {
		if stream == nil {
			_, err := io.Copy(to, from)
			return false, err
		}
		return filterLines(to, from, stream.Line)
	}
}

// filterLines copies what change makes of each line.
func filterLines(to io.Writer, from io.Reader, change func(line []byte) ([]byte, bool)) (changed bool, err error) {
	for lines := textfile.NewLines(textfile.Decode(from)); ; {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return changed, nil
		} else if err != nil {
			return changed, err
		}
		line, redacted := change(line)
		changed = changed || redacted
		if _, err := to.Write(line); err != nil {
			return changed, err
		}
	}
}

// Line redacts the next line, or several. It returns text itself if nothing changes.
func (s *Stream) Line(text []byte) (clean []byte, changed bool) {
	if s == nil {
		return text, false
	}
	var edits []edit
	at := 0
	for line := range bytes.Lines(text) {
		edits = s.editLine(edits, text[:at+len(line)], at)
		at += len(line)
	}
	for i := range s.chunks {
		s.chunks[i].parts = s.chunks[i].parts[:0]
	}
	if len(text) >= textfile.Huge {
		s.plain, s.json, s.rooms = nil, nil, [maxDepth][]byte{}
		textfile.Reclaim(len(text))
	}
	return apply(text, joined(edits)), len(edits) > 0
}

// editLine adds the edits of the line that text has from an offset on.
func (s *Stream) editLine(edits []edit, text []byte, at int) []edit {
	for next := range stringsIn(text, at) {
		edits = s.editString(s.editBetween(edits, text, at, next.start-1), text, next.start, next.end)
		at = min(next.end+1, len(text))
		if next.streamed >= 0 {
			edits = s.chunks[next.streamed].add(edits, &s.finder, text, next.start, next.end)
		}
	}
	return s.editBetween(edits, text, at, len(text))
}

// quoted is where the content of a string lies.
type quoted struct {
	start, end int
	// streamed is the place of its key among streamedKeys, or -1.
	streamed int
}

// stringsIn yields the strings of the line that text has from an offset on.
func stringsIn(text []byte, at int) iter.Seq[quoted] {
	return func(yield func(quoted) bool) {
		var key []byte
		for at < len(text) {
			next := quoted{start: at + stringSize(text[at:]) + 1, streamed: -1}
			if next.start > len(text) {
				return
			}
			next.end = next.start + stringSize(text[next.start:])
			if at = next.end + 1; at < len(text) && text[at] == ':' {
				key = text[next.start:next.end]
			} else {
				next.streamed = slices.Index(streamedKeys[:], string(key))
			}
			if !yield(next) {
				return
			}
		}
	}
}

func (s *Stream) editString(edits []edit, text []byte, start, end int) []edit {
	if end-start < s.shortest {
		return edits
	}
	s.json, s.start, s.end = text, start, end
	plain, escaped := unescape(s.plain, text[start:end], jsonEscape)
	found := s.find(plain, 0)
	if escaped {
		s.plain, found = plain, inSource(found, text[start:end], jsonEscape)
	}
	for _, e := range found {
		edits = append(edits, edit{start + e.start, start + e.end, e.with})
	}
	return edits
}

// editBetween looks outside the strings, where JSON has numbers and a damaged file anything.
func (s *Stream) editBetween(edits []edit, text []byte, start, end int) []edit {
	const punctuation = ":,[]{} \t\r\n"
	between := text[start:end]
	if len(between) < s.shortest {
		return edits
	}
	if !slices.ContainsFunc(between, isLetter) {
		// A number that is a secret becomes a string, and one that only has its digits stays.
		number := bytes.Trim(between, punctuation)
		start += bytes.Index(between, number)
		s.json, s.start, s.end = text, start, start+len(number)
		if found := s.find(number, maxDepth); len(found) == 1 && found[0].end-found[0].start == len(number) {
			edits = append(edits, edit{start, start + len(number), `"` + Placeholder + `"`})
		}
		return edits
	}
	s.json = nil
	for _, e := range s.find(between, 0) {
		edits = append(edits, edit{start + e.start, start + e.end, e.with})
	}
	return edits
}

func isLetter(c byte) bool { return c > '9' && isAlphanumeric(c) }

// stringSize measures the text up to the next quote that is not escaped, or else all of it.
func stringSize(text []byte) (size int) {
	for {
		next := bytes.IndexByte(text[size:], '"')
		if next < 0 {
			return len(text)
		}
		size += next
		if backslashes := size - len(bytes.TrimRight(text[:size], `\`)); backslashes%2 == 0 {
			return size
		}
		size++
	}
}

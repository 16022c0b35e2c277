package redact

import (
	"bytes"
	"errors"
	"io"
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
		for lines := textfile.NewLines(textfile.Decode(from)); ; {
			line, err := lines.Next()
			if errors.Is(err, io.EOF) {
				return changed, nil
			} else if err != nil {
				return changed, err
			}
			line, redacted := stream.Line(line)
			changed = changed || redacted
			if _, err := to.Write(line); err != nil {
				return changed, err
			}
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
	return apply(text, joined(edits)), len(edits) > 0
}

// editLine adds the edits of the line that text has from an offset on.
func (s *Stream) editLine(edits []edit, text []byte, at int) []edit {
	var key []byte
	for at < len(text) {
		start := at + stringSize(text[at:]) + 1
		edits = s.editBetween(edits, text, at, min(start-1, len(text)))
		if start >= len(text) {
			break
		}
		end := start + stringSize(text[start:])
		at = end + 1
		edits = s.editString(edits, text, start, end)
		if at < len(text) && text[at] == ':' {
			key = text[start:end]
		} else if streamed := slices.Index(streamedKeys[:], string(key)); streamed >= 0 {
			edits = s.chunks[streamed].add(edits, s.Redactor, text, start, end)
		}
	}
	return edits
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

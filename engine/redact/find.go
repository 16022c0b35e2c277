package redact

import (
	"bytes"
	"slices"

	"cce/engine/secrets"
)

// finder looks through one text at a time.
type finder struct {
	*Redactor
	// json is what the text is a value of, from start to end, if it is one. It may have the text's label.
	json       []byte
	start, end int
	// met, if set, is told of each piece that is found, with its text.
	met func(w *wanted, text []byte)
	// rooms holds a buffer for each depth of decoding.
	rooms [maxDepth][]byte
}

// maxDepth is how many decodings, of escapes or of Base64, can lie over a value: its own escapes, and as many again.
const maxDepth = 2 * maxLayers

// find returns the edits that a text needs, in order and apart.
func (f *finder) find(text []byte, depth int) (edits []edit) {
	if len(text) < f.shortest {
		return nil
	}
	f.scan(text, func(w *wanted, start int) {
		if end, counts := f.extent(w, text, start); counts {
			edits = append(edits, edit{start, end, Placeholder})
			f.found(w, text[start:start+w.Size])
		}
	})
	if depth == maxDepth {
		return joined(edits)
	}
	plain, escaped := unescape(f.rooms[depth], text, anyEscape)
	if !escaped {
		return joined(append(edits, f.findEncoded(text, depth)...))
	}
	f.rooms[depth] = plain
	return joined(append(edits, inSource(f.find(plain, depth+1), text, anyEscape)...))
}

func (f *finder) found(w *wanted, text []byte) {
	if f.met != nil {
		f.met(w, text)
	}
}

// scan visits each place at which text has a piece.
func (r *Redactor) scan(text []byte, visit func(w *wanted, start int)) {
	for at := 0; at+MinSize <= len(text); at++ {
		probe := probeAt(text, at)
		if !r.probed[probe] {
			continue
		}
		for _, w := range r.byProbe[probe] {
			if start := at - w.At; start >= 0 && w.Size <= len(text)-start && w.isAt(text, start) {
				visit(w, start)
			}
		}
	}
}

func (w *wanted) isAt(text []byte, start int) bool {
	return hashOf(w.of.Salt, text[start:start+w.Size]) == w.Hash
}

// extent returns where a secret ends that starts with a piece, unless the piece is none in this place.
func (f *finder) extent(w *wanted, text []byte, start int) (end int, counts bool) {
	end = start + w.Size
	switch {
	case w.Start:
		return cutEnd(text, end, start+w.of.Pieces[0].Size)
	case w.of.Labelled || (w.Size < minUnique && (inWord(text, start) || inWord(text, end))):
		return end, f.standsAsSecret(text, start, end)
	}
	return end, true
}

// cutEnd returns where a word that goes on at text[from] is cut off, if it is before limit.
func cutEnd(text []byte, from, limit int) (end int, cut bool) {
	for end = from; end < limit; end++ {
		rest := text[end:]
		if len(rest) == 0 || bytes.HasPrefix(rest, []byte("…")) || bytes.HasPrefix(rest, []byte("...")) {
			return end, true
		}
		if rest[0] <= ' ' || rest[0] == '"' {
			break
		}
	}
	return 0, false
}

// labelReach is how far from a value its label can be, in bytes.
const labelReach = 256

func (f *finder) standsAsSecret(text []byte, start, end int) bool {
	return isDetected(text, start, end) || (end-start == len(text) && f.json != nil && isDetected(f.json, f.start, f.end))
}

func isDetected(text []byte, start, end int) bool {
	from := max(0, start-labelReach)
	return slices.ContainsFunc(secrets.Find(string(text[from:min(len(text), end+labelReach)])), func(found secrets.Found) bool {
		return found.Start == start-from && found.End == end-from
	})
}

// inWord reports whether an offset lies between two ASCII letters or digits.
func inWord(text []byte, at int) bool {
	return at > 0 && at < len(text) && isAlphanumeric(text[at-1]) && isAlphanumeric(text[at])
}

func isAlphanumeric(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }

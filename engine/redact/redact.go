// Package redact removes secrets from text, knowing only their sizes, their salted hashes and a few bits of each.
// It finds one as it is, behind the escapes of JSON, links, HTML and terminals, in Base64, and in pieces that were streamed.
package redact

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"cce/engine/chat"
	"cce/engine/private"
	"cce/engine/secrets"
)

// Placeholder stands where a secret was.
const Placeholder = private.Placeholder

// Redactor removes the values of some redactions. A nil one removes nothing. It is safe for concurrent use.
type Redactor struct {
	version string
	// probed is a filter in front of byProbe.
	probed  [1 << 16]bool
	byProbe map[uint16][]*wanted
	// long holds the pieces that are too long to scan for around each seam of a streamed text.
	long []*wanted
	// shortest and longest are sizes of pieces.
	shortest, longest int
}

// wanted is a piece with the redaction that it belongs to.
type wanted struct {
	chat.Piece
	of *chat.Redaction
}

// New returns the redactor of those of marks that are redactions, or nil if none is.
func New(marks []chat.Mark) *Redactor {
	var redactions []chat.Redaction
	for _, mark := range marks {
		if mark.Kind == chat.RedactMark && mark.Redaction != nil {
			redactions = append(redactions, *mark.Redaction)
		}
	}
	return Of(redactions...)
}

// Of returns the redactor of some redactions, or nil if there is none. It passes over a piece that no text could be.
func Of(redactions ...chat.Redaction) *Redactor {
	if len(redactions) == 0 {
		return nil
	}
	r := &Redactor{byProbe: map[uint16][]*wanted{}}
	var salts []string
	for _, d := range redactions {
		salts = append(salts, d.Salt)
		for _, piece := range d.Pieces {
			r.add(&wanted{piece, &d})
		}
	}
	slices.Sort(salts)
	r.version = hashOf(strings.Join(slices.Compact(salts), " "), nil)
	return r
}

func (r *Redactor) add(w *wanted) {
	bits, err := strconv.ParseUint(w.Probe, 16, 16)
	if err != nil || len(w.Probe) < 3 || len(w.Probe) > 4 || w.At < 0 || w.Size < MinSize || w.At > w.Size-MinSize {
		return
	}
	unknown := 4 * (4 - len(w.Probe))
	for rest := range uint16(1) << unknown {
		probe := uint16(bits)<<unknown | rest
		r.probed[probe], r.byProbe[probe] = true, append(r.byProbe[probe], w)
	}
	if w.Size > maxScanned && w.Size <= maxStreamed {
		r.long = append(r.long, w)
	}
	r.shortest, r.longest = min(cmp.Or(r.shortest, w.Size), w.Size), max(r.longest, w.Size)
}

// Version changes with the set of redactions, and is empty if there is none.
func (r *Redactor) Version() string {
	if r == nil {
		return ""
	}
	return r.version
}

// Text redacts plain text.
func (r *Redactor) Text(text string) string {
	if r == nil {
		return text
	}
	content := []byte(text)
	return string(apply(content, (&finder{Redactor: r}).find(content, 0)))
}

// Mask is Text for a text that is shown while the values are still stored.
func (r *Redactor) Mask(text string) string {
	if r == nil {
		return text
	}
	content := []byte(text)
	edits := (&finder{Redactor: r}).find(content, 0)
	for i := range edits {
		edits[i].with = secrets.Placeholder
	}
	return string(apply(content, edits))
}

// Each visits the redaction of each whole value in plain text, once or more.
func (r *Redactor) Each(text string, visit func(chat.Redaction)) {
	if r == nil {
		return
	}
	met := func(w *wanted, _ []byte) {
		if w.Hash == w.of.Pieces[0].Hash {
			visit(*w.of)
		}
	}
	(&finder{Redactor: r, met: met}).find([]byte(text), 0)
}

// JSON redacts JSON or JSON lines, which stay as valid as they were. It returns text itself if nothing changes.
func (r *Redactor) JSON(text []byte) (clean []byte, changed bool) { return r.Stream().Line(text) }

// edit replaces some bytes of a text.
type edit struct {
	start, end int
	with       string
}

// joined sorts edits, and makes one of those that overlap.
func joined(edits []edit) (apart []edit) {
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end)) })
	for _, next := range edits {
		switch last := len(apart) - 1; {
		case last < 0 || next.start >= apart[last].end:
			apart = append(apart, next)
		case next != apart[last]:
			apart[last].end, apart[last].with = max(apart[last].end, next.end), Placeholder
		}
	}
	return apart
}

// apply makes edits, which are in order and apart.
func apply(text []byte, edits []edit) []byte {
	if len(edits) == 0 {
		return text
	}
	var clean bytes.Buffer
	clean.Grow(len(text))
	copied := 0
	for _, e := range edits {
		clean.Write(text[copied:e.start])
		clean.WriteString(e.with)
		copied = e.end
	}
	clean.Write(text[copied:])
	return clean.Bytes()
}

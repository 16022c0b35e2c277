package forget

import (
	"context"
	"path"
	"reflect"

	"cce/engine/capture"
	"cce/engine/journal"
	"cce/engine/private"
	"cce/engine/recent"
)

// checkedFrames is the start of a generation that has no repeat of what is known.
type checkedFrames struct {
	known private.Known
	// count says how many frames that is, last is the hash of the last, and filter has seen them all.
	count  int
	last   string
	filter journal.Filter
}

// maxChecked is how many generations are remembered so.
const maxChecked = 32

// NewChecked returns a cache, in memory alone, by which one more turn has only its own frame looked through.
func NewChecked() *recent.Cache[*checkedFrames] { return recent.New[*checkedFrames](maxChecked) }

// DropChecked drops what is remembered of private text, once text has left the archive.
func (s *Scrubber) DropChecked(context.Context) error {
	s.Checked.Clear()
	return nil
}

// mayRepeat reports whether a generation may hold private text or a repeat of what is known.
func (s *Scrubber) mayRepeat(folder string, generation journal.Generation, known private.Known) bool {
	name, frames := path.Join(folder, generation.File), generation.Frames
	c := s.Checked.Take(name)
	if c == nil || c.count > len(frames) || frames[c.count-1].SHA256 != c.last || !reflect.DeepEqual(c.known, known) {
		c = &checkedFrames{known: known, filter: capture.Redaction(known)}
	}
	for ; c.count < len(frames); c.count++ {
		if changed, err := s.Journal.Frames.Affects(folder, generation.Frame(c.count), c.filter); changed || err != nil {
			return true
		}
	}
	c.last = generation.Last().SHA256
	s.Checked.Put(name, c, 1)
	return false
}

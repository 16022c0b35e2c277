package capture

import (
	"cce/engine/discover"
	"cce/engine/journal"
	"cce/engine/private"
	"cce/engine/recent"
)

// Redactors keeps, in memory alone, what the logs that are being worked in have hidden, so that one more turn does not scan them again.
type Redactors struct{ byPath *recent.Cache[*redactorAt] }

// redactorAt is a redactor that has seen its source up to a frame's end.
type redactorAt struct {
	to       int64
	hash     string
	redactor private.Redactor
}

// maxRedactors is how many logs are remembered.
const maxRedactors = 16

// NewRedactors returns an empty set.
func NewRedactors() *Redactors { return &Redactors{recent.New[*redactorAt](maxRedactors)} }

// Clear drops them all.
func (r *Redactors) Clear() { r.byPath.Clear() }

// take returns the redactor that has seen a source up to the end of a frame, or nil.
func (r *Redactors) take(path string, frame journal.Frame) *private.Redactor {
	if known := r.byPath.Take(path); known != nil && known.to == frame.To && known.hash == frame.Hash {
		return &known.redactor
	}
	return nil
}

func (r *Redactors) put(path string, frame journal.Frame, redactor private.Redactor) {
	if frame.Private {
		r.byPath.Put(path, &redactorAt{frame.To, frame.Hash, redactor}, 1)
	}
}

// addTo adds to known what a source has hidden, if that is remembered for all that it now holds.
func (r *Redactors) addTo(known *private.Known, archive journal.Archive, path string) bool {
	head, _ := archive.Head(path)
	last := head.Last()
	if stamp, err := discover.StampOf(path); err != nil || stamp != (discover.Stamp{Size: last.To, ModTime: last.ModTime}) {
		return false
	}
	redactor := r.take(path, last.Frame)
	if redactor != nil {
		known.Add(redactor)
		r.put(path, last.Frame, *redactor)
	}
	return redactor != nil
}

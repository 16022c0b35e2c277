package wire

import "sync"

// maxScratch is the size of the largest buffer that is kept for another use.
const maxScratch = 1 << 20

var scratches = sync.Pool{New: func() any { return new([]byte) }}

// Scratch returns an empty buffer, which Release takes back.
func Scratch() *[]byte { return scratches.Get().(*[]byte) }

// Release ends the use of a buffer from Scratch.
func Release(scratch *[]byte) {
	if cap(*scratch) <= maxScratch {
		*scratch = (*scratch)[:0]
		scratches.Put(scratch)
	}
}

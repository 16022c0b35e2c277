package textfile

import (
	"runtime/debug"
	"sync"
	"time"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

// Huge is the size from which a line, or a value in it, decides how much memory the process takes, in bytes.
// Such a text is never held more than twice: whoever copies it calls Reclaim first.
const Huge = 32 << 20

// For a while after that, the collector lets the heap grow by only this many percent.
const (
	tightPercent = 10
	tightFor     = 30 * time.Second
)

var tight struct {
	sync.Mutex
	until *time.Timer
}

// Reclaim gives the memory of dead copies back before another is made, if they are huge. Left to
// itself, the collector would wait for the next copy, and then leave room for as much again.
func Reclaim(size int) {
	if size < Huge {
		return
	}
	debug.FreeOSMemory()
	tight.Lock()
	defer tight.Unlock()
	if tight.until != nil {
		tight.until.Reset(tightFor)
		return
	}
	usual := debug.SetGCPercent(tightPercent)
	tight.until = time.AfterFunc(tightFor, func() {
		tight.Lock()
		defer tight.Unlock()
		debug.SetGCPercent(usual)
		tight.until = nil
	})
}

// UnquoteHuge returns the text of a sound JSON string in one allocation, where a decoder takes two.
func UnquoteHuge(quoted []byte) string {
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(quoted)), quoted) // the only error is invalid UTF-8, which is replaced
	return unsafe.String(unsafe.SliceData(text), len(text))                 //nolint:gosec // nothing else has the bytes
}

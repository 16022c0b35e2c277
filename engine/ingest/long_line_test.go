//go:build !race

package ingest_test

import (
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	. "cce/engine/enginetest"
	"cce/engine/textfile"
)

// The line is copied four times, two at a time: as it is gathered and joined, as its request is put together, and as that is decoded.
func TestAHugeLineIsCopiedFourTimes(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	w := New(t, nil)
	const piece, quoted = "An \"é\" 😀 of output\n", `An \"\u00e9\" 😀 of output\n`
	count := textfile.Huge/len(quoted) + 1
	call := Obj{"kind": "toolInvocationSerialized", "toolId": "fetch", "resultDetails": Obj{"output": []Obj{{"isText": true, "value": "…"}}}}
	before, after, _ := strings.Cut(Push(With(w.Turn("apple"), "response", []Obj{call})), "…")
	w.Write(w.LogPath("s"), Opening("s"), before, strings.Repeat(quoted, count), after)

	var start, end runtime.MemStats
	runtime.ReadMemStats(&start)
	w.Sync()
	runtime.ReadMemStats(&end)
	if copies := float64(end.TotalAlloc-start.TotalAlloc) / textfile.Huge; copies > 5.5 {
		t.Errorf("a sync allocates %.1f times the line", copies)
	}
	w.Equal("the output is whole", w.Show("s").Turns[0].Parts[0].Output == strings.Repeat(piece, count), true)
}

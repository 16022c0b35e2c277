package store_test

import (
	"testing"

	. "cce/engine/enginetest"
)

func TestAReaderThatWasOvertakenLeavesTheLaterReading(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	path := w.Save("s", "apple")
	w.Sync()
	before := Must(w.Journal.Archives.Get("s")).Generations[0]
	w.Extend(path, Push(w.Turn("banana")))
	w.Sync()
	w.Archives.Recent.Expect("s", before)
	w.Equal("the reading", Prompts(w.Archives.Recent.Ahead("s", before, nil, true).Reading.Turns), []string{"apple", "banana"})
}

package engine_test

import (
	"os"
	"strings"
)

// restartAsFormat1 makes the journal one that release 1.0.0 could have left, and opens it.
func (w *world) restartAsFormat1() {
	w.t.Helper()
	w.shut()
	w.write(w.journal("journal.json"), strings.Replace(read(w.journal("journal.json")), `"format_version": 2`, `"format_version": 1`, 1))
	w.ok(os.Remove(w.journal("checksums.txt")))
	w.ok(os.RemoveAll(w.journal("cache")))
	w.open()
}

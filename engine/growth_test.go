package engine_test

import (
	"os"
	"strings"
	"testing"
)

func TestLogThatGrowsStepByStepReadsAsAWhole(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	path := w.save("s", "apple")
	w.sync()
	for _, gained := range []string{
		push(w.turn("banana")), push(w.turn("cherry")), resend(2, w.turn("damson")),
		strings.TrimSpace(push(w.turn("elder"))), "\n" + set("Fruit", "customTitle"), push(w.turn("fig")),
	} {
		w.extend(path, gained)
		w.sync()
	}
	grown := w.show("s")
	w.wantTurns("s", "apple", "banana", "damson", "elder", "fig")
	w.wantSuperseded("cherry")
	w.dropCache()
	w.equal("the session from the archive alone", w.show("s"), grown)
}

func TestDamageToAGrowingLogsArchiveIsMended(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	path := w.save("growing", "apple")
	w.sync()
	w.extend(path, push(w.turn("banana")))
	w.sync()
	stored := w.generations("growing")[0]
	damaged := []byte(read(stored))
	damaged[40] ^= 0xff
	w.ok(os.WriteFile(stored, damaged, 0o600))
	w.extend(path, push(w.turn("cherry")))
	must(w.Syncer.Sync(t.Context()))

	w.ok(os.Remove(path))
	w.dropCache()
	w.wantTurns("growing", "apple", "banana", "cherry")
}

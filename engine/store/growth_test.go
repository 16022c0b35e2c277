package store_test

import (
	"os"
	"strings"
	"testing"

	. "cce/engine/enginetest"
)

func TestLogThatGrowsStepByStepReadsAsAWhole(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	path := w.Save("s", "apple")
	w.Sync()
	for _, gained := range []string{
		Push(w.Turn("banana")), Push(w.Turn("cherry")), Resend(2, w.Turn("damson")),
		strings.TrimSpace(Push(w.Turn("elder"))), "\n" + Set("Fruit", "customTitle"), Push(w.Turn("fig")),
	} {
		w.Extend(path, gained)
		w.Sync()
	}
	grown := w.Show("s")
	w.WantTurns("s", "apple", "banana", "damson", "elder", "fig")
	w.WantSuperseded("cherry")
	w.DropCache()
	w.Equal("the session from the archive alone", w.Show("s"), grown)
}

func TestDamageToAGrowingLogsArchiveIsMended(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	path := w.Save("growing", "apple")
	w.Sync()
	w.Extend(path, Push(w.Turn("banana")))
	w.Sync()
	stored := w.Generations("growing")[0]
	damaged := []byte(w.Read(stored))
	damaged[40] ^= 0xff
	w.OK(os.WriteFile(stored, damaged, 0o600))
	w.Extend(path, Push(w.Turn("cherry")))
	Must(w.Syncer.Sync(t.Context()))

	w.OK(os.Remove(path))
	w.DropCache()
	w.WantTurns("growing", "apple", "banana", "cherry")
}

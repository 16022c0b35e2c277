package ingest

import (
	"slices"
	"testing"
	"time"

	"cce/engine/chat"
	"cce/engine/discover"
)

func TestADatabaseIsReadLessOftenUntilAChatChanges(t *testing.T) {
	t.Parallel()
	file := func(name, key string) discover.File {
		return discover.File{Path: name, Workspace: chat.Workspace{Key: key}}
	}
	backoff, start := newDatabaseBackoff(), time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)
	var reads []int
	for second := range 2030 {
		now := start.Add(time.Duration(second) * time.Second)
		backoff.admits(file("b.jsonl", "blog"), now)
		if second == 2000 {
			backoff.admits(file("s.jsonl", "shop"), now)
		}
		if backoff.admits(file("state.vscdb", "shop"), now) {
			reads = append(reads, second)
		}
	}
	if want := []int{0, 5, 25, 105, 425, 1325, 2000, 2005, 2025}; !slices.Equal(reads, want) {
		t.Errorf("read at %v, want %v", reads, want)
	}
}

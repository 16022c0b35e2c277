package search_test

import (
	"testing"
	"time"

	. "cce/engine/enginetest"
)

func TestFindingInASessionReportsNoProgress(t *testing.T) {
	w, ctx := New(t, nil), t.Context()
	w.Chat("locks", "shop", time.Hour, Said("Which lock?", "The row lock."))
	changes := w.Activity.Changes(ctx)
	<-changes
	Must(w.Search.FindIn(ctx, "locks", "row"))
	w.Equal("changes that open pages hear of", len(changes), 0)
}

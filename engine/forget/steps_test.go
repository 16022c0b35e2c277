package forget_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	. "cce/engine/enginetest"
	"cce/engine/query"
)

// afterEachWrite calls a function after each write to the catalog, while the writer still has its other locks.
func afterEachWrite(w *World, after func()) {
	inTurn := w.Catalog.InTurn
	w.Catalog.InTurn = func(ctx context.Context, write func() error) error {
		defer after()
		return inTurn(ctx, write)
	}
}

func TestManySessionsAreForgottenInShortSteps(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	ids := []string{"a", "b", "c"}
	for n, id := range ids {
		prompts := make([]string, []int{200, 60, 60}[n])
		for i := range prompts {
			prompts[i] = fmt.Sprint(id, i, " regretword")
		}
		w.Save(id, prompts...)
	}
	w.Save("kept", "apple")
	w.Sync()
	before := Must(w.Catalog.State(t.Context()))
	var left []int
	afterEachWrite(w, func() {
		left = append(left, Must(w.Snapshots.Current(t.Context())).Totals.Turns)
	})
	w.SameSet("forgotten", Must(w.Forget.Several(t.Context(), ids, true)).SessionIDs, ids)
	w.Equal("turns left after each step", slices.Compact(left), []int{321, 171, 61, 1})
	w.Equal("the epoch, with which all is indexed again", Must(w.Catalog.State(t.Context())).Epoch, before.Epoch)
	w.WantNowhere("regretword")
	w.WantHits("apple", "r-apple")
}

func TestASessionThatIsMergedAgainBetweenTheStepsIsStillForgotten(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.StartWindow("")
	w.Save("s", "regretword")
	w.CloseWindow()
	Must(w.Marks.Bookmark(t.Context(), query.Ref{Session: "s"}, nil, false))
	var merged chan error
	cameBack := false
	afterEachWrite(w, func() {
		if merged != nil {
			cameBack = cameBack || Must(w.Catalog.Sessions.Summary(t.Context(), "s")) != nil
		} else if len(Must(w.Catalog.Marks.OfKind(t.Context(), "bookmark"))) == 0 {
			// The archive goes in the next step, and this writer is ahead of that.
			merged = make(chan error, 1)
			go func() { merged <- w.Pipeline.Rederive(t.Context(), []string{"s"}) }()
			for w.Store.Deriving.Waiting() == 0 {
				time.Sleep(time.Millisecond)
			}
		}
	})
	Must(w.Forget.Session(t.Context(), "s", true))
	w.OK(<-merged)
	w.Equal("it came back", cameBack, true)
	w.WantSessions()
	w.WantNowhere("regretword")
}

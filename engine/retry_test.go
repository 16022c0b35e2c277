package engine_test

import (
	"errors"
	"os"
	"testing"
	"time"

	"cce/engine"
	. "cce/engine/enginetest"
	"cce/engine/knowledge"
	"cce/engine/reply"
)

func TestRetryRepeatsOnlyWhatIsSafeToRepeat(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Chat("first", "shop", 2*time.Hour, Said("One?", "Yes."))
	w.Chat("second", "shop", time.Hour, Said("Two?", "Yes."))
	ctx := reply.Begin(t.Context(), "test", "")
	for _, c := range []struct {
		name string
		runs int
		do   func()
	}{
		{"a read", 2, func() { Must(w.Actions(ctx, true)) }},
		{"a tag", 2, func() { Must(w.Tag(ctx, engine.Ref{Session: "first"}, "keep", false)) }},
		{"a new action", 1, func() { Must(w.AddAction(ctx, engine.Ref{}, engine.ActionChange{Title: new("Once")})) }},
		{"deleting the last action", 1, func() { Must(w.DeleteAction(ctx, engine.Last)) }},
		{"a new card", 1, func() { Must(w.Knowledge.AddCard(ctx, knowledge.CardChange{Title: new("Once")})) }},
		{"a new window", 1, func() { Must(w.StartWindow(ctx, "Once", "all")) }},
		{"closing it", 1, func() { Must(w.CloseWindow(ctx, "")) }},
		{"a past window", 1, func() { Must(w.AddWindow(ctx, engine.PastWindow{From: "4h", To: "3h"})) }},
		{"deleting the last window", 1, func() { Must(w.DeleteWindow(ctx, engine.Last)) }},
		{"forgetting the last session", 1, func() { Must(w.Forget(ctx, engine.Last, true)) }},
	} {
		runs := 0
		err := w.Retry(ctx, func() error {
			if runs++; runs > 1 {
				return nil
			}
			c.do()
			return errors.Join(os.RemoveAll(w.Journal().CachePath()), errors.New("the cache has gone"))
		})
		if runs != c.runs || (err == nil) != (c.runs == 2) {
			t.Errorf("%s ran %d times, and gave %v", c.name, runs, err)
		}
	}
}

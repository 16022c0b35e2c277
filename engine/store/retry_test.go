package store_test

import (
	"errors"
	"os"
	"testing"
	"time"

	"cce/engine/catalog"
	. "cce/engine/enginetest"
	"cce/engine/knowledge"
	"cce/engine/marks"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/window"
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
		{"a read", 2, func() { Must(w.Marks.Actions(ctx, true)) }},
		{"a tag", 2, func() { Must(w.Marks.Tag(ctx, query.Ref{Session: "first"}, "keep", false)) }},
		{"a new action", 1, func() { Must(w.Marks.AddAction(ctx, query.Ref{}, marks.ActionChange{Title: new("Once")})) }},
		{"deleting the last action", 1, func() { Must(w.Marks.DeleteAction(ctx, query.Last)) }},
		{"a new card", 1, func() { Must(w.Knowledge.Cards.Add(ctx, knowledge.CardChange{Title: new("Once")})) }},
		{"a new window", 1, func() { Must(w.Windows.Start(ctx, "Once", "all")) }},
		{"closing it", 1, func() { Must(w.Windows.Close(ctx, "")) }},
		{"a past window", 1, func() { Must(w.Windows.Add(ctx, window.PastWindow{From: "4h", To: "3h"})) }},
		{"deleting the last window", 1, func() { Must(w.Windows.Delete(ctx, query.Last)) }},
		{"forgetting the last session", 1, func() { Must(w.Forget.Session(ctx, query.Last, true)) }},
	} {
		runs := 0
		err := w.Store.Retry(ctx, func() error {
			if runs++; runs > 1 {
				return nil
			}
			c.do()
			return errors.Join(os.RemoveAll(w.Journal.Cache.Path()), errors.New("the cache has gone"))
		})
		if runs != c.runs || (err == nil) != (c.runs == 2) {
			t.Errorf("%s ran %d times, and gave %v", c.name, runs, err)
		}
	}
}

func TestASessionIsNamedRightlyWhileAnotherProcessRebuilds(t *testing.T) {
	t.Parallel()
	w, ctx := New(t, nil), t.Context()
	w.Chat("first", "shop", 2*time.Hour, Said("One?", "Yes."))
	w.Chat("second", "shop", time.Hour, Said("Two?", "Yes."))
	w.Sync()
	for _, name := range []string{"second", "sec", query.Last} {
		w.OK(w.Store.Update(ctx, (*catalog.Tx).Clear))
		w.OK(w.Pipeline.Rederive(ctx, []string{"first"}))
		w.OK(w.Store.Retry(ctx, func() error {
			found, err := w.Sessions.Find(ctx, name)
			if err == nil {
				w.Equal(name, found.ID, "second")
			}
			return err
		}))
	}
}

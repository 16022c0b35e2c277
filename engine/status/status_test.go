package status_test

import (
	"testing"

	. "cce/engine/enginetest"
	"cce/engine/result"
)

func TestStatusCountsWhatIsStoredAndNamesWhatIsNot(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Save("s", "apple", "banana")
	broken := w.Write(w.Storage("shop", "chatSessions", "broken.json"), `{"requests":[{`)
	window := w.StartWindow("work")
	Must(w.Syncer.Sync(t.Context()))
	w.Save("unread", "cherry")
	status := Must(w.Status.Get(t.Context()))
	w.Equal("turns", status.Turns, 2)
	w.Equal("open windows", len(status.Open), 1)
	w.Equal("the open window", status.Open[0].ID, window)
	w.SameSet("errors", Each(status.Errors, func(p result.Problem) string { return p.Path }), []string{broken})
}

func TestLagCountsChangedFilesButNoForgottenOne(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	wantLag := func(want int) {
		t.Helper()
		files, turns, err := w.Status.Lag(t.Context())
		w.OK(err)
		w.Equal("files and turns behind", []int{files, turns}, []int{want, 0})
	}
	kept, forgotten := w.Save("kept", "apple"), w.Save("forgotten", "banana")
	wantLag(2)
	w.Sync()
	wantLag(0)
	Must(w.Forget.Session(t.Context(), "forgotten", true))
	w.Sync()
	w.Extend(kept, Push(w.Turn("cherry")))
	w.Extend(forgotten, Push(w.Turn("damson")))
	wantLag(1)
}

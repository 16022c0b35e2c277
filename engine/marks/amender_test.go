package marks_test

import (
	"strings"
	"testing"

	. "cce/engine/enginetest"
	"cce/engine/query"
)

func TestAServersBookmarkDoesNotWaitForAnotherWriter(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	window := w.StartWindow("")
	w.Save("s", "apple")
	w.CloseWindow()
	defer w.Marks.Amender.Start(t.Context())()
	changes := w.Activity.Changes(t.Context())
	amended := func() bool { return strings.Contains(w.Read(w.WindowFile(window, "s.json")), "ripe") }
	w.OK(w.Store.Deriving.Do(t.Context(), func() error {
		marked, err := w.Marks.Bookmark(t.Context(), query.Ref{Session: "s", Turn: "1"}, new("ripe"), false)
		w.Equal("the note, and whether the window has it", []any{marked.Note, amended()}, []any{"ripe", false})
		return err
	}))
	for !amended() {
		<-changes
	}
}

package marks_test

import (
	"testing"

	"cce/engine/chat"
	. "cce/engine/enginetest"
	"cce/engine/query"
)

func TestRenameChangesOnlyTheTagsThatExist(t *testing.T) {
	t.Parallel()
	w, ctx := New(t, nil), t.Context()
	turns := w.Turns("apple *tag: old*", "banana *tag: old* *tag: new*", "cherry *tag: new*")
	w.Write(w.LogPath("s"), Opening("s", turns...))
	w.Sync()
	Must(w.Marks.Tag(ctx, query.Ref{Session: "s"}, "old", false))
	renamed := Must(w.Marks.RenameTag(ctx, "old", "new"))
	w.Extend(w.LogPath("s"), Push(w.Turn("damson *tag: old*")))
	w.Sync()
	w.Always(func() {
		wantMoments(w, "old", "old@r-damson")
		wantMoments(w, "new", "new@", "new@r-apple", "new@r-banana", "new@r-cherry")
		w.WantHits("tag:old", "r-damson")
	})
	w.OK(w.Marks.UndoRenameTag(ctx, renamed.ID))
	w.Always(func() { wantMoments(w, "old", "old@", "old@r-apple", "old+new@r-banana", "old@r-damson") })
}

func TestRenameOfRelease1KeepsItsEffectAndGetsNoMore(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	path := w.Save("s", "apple *tag: old*")
	w.Sync()
	w.OK(w.Store.AddMarks(t.Context(), []chat.Mark{{Kind: chat.TagRenameMark, Name: "old", To: "new"}}))
	w.Extend(path, Push(w.Turn("banana *tag: old*")))
	w.Sync()
	w.RestartAsFormat1()
	w.Extend(path, Push(w.Turn("cherry *tag: old*")))
	w.Sync()
	w.Always(func() { wantMoments(w, "*", "new@r-apple", "new@r-banana", "old@r-cherry") })
}

package window_test

import (
	"os"
	"testing"
	"time"

	"cce/engine/chat"
	. "cce/engine/enginetest"
	"cce/engine/journal"
	"cce/engine/marks"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/window"
)

func minute(t time.Time) *string { return new(t.Format("2006-01-02T15:04")) }

func saveIn(w *World, project, id string, prompts ...string) {
	w.Write(w.Storage(project, "chatSessions", id+".jsonl"), Opening(id, w.Turns(prompts...)...))
}

func windowIDs(w *World) []string {
	return Each(Must(w.Windows.List(w.T.Context())).Windows, func(w result.Window) string { return w.ID })
}

func TestPastWindowHasItsLastMinute(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	at := minute(w.Pass(30 * time.Second))
	path := w.Save("s", "apple")
	w.Pass(time.Minute)
	w.Extend(path, Push(w.Turn("after")))
	w.WantMembers(Must(w.Windows.Add(t.Context(), window.PastWindow{From: *at, To: *at})).Window.ID, "r-apple")
}

func TestSpanIsMovedAndTheMoveUndone(t *testing.T) {
	t.Parallel()
	w, ctx := New(t, nil), t.Context()
	early := minute(w.Pass(0))
	path := w.Save("s", "before")
	w.Pass(time.Hour)
	unsaved := w.Turn("unsaved")
	id := w.StartWindow("")
	w.Extend(path, Push(unsaved, w.Turn("apple")))
	middle := minute(w.Pass(time.Hour))
	w.Pass(time.Hour)
	w.Save("t", "banana *tag: yellow*")
	w.CloseWindow()

	narrowed := Must(w.Windows.Edit(ctx, id, window.Changes{From: middle}))
	w.WantMembers(id, "r-banana")
	w.OK(narrowed.Undo(ctx))
	w.Always(func() { w.WantMembers(id, "r-unsaved", "r-apple", "r-banana") })

	Must(w.Windows.Edit(ctx, id, window.Changes{From: early, To: middle}))
	w.Always(func() { w.WantMembers(id, "r-before", "r-unsaved", "r-apple") })
	w.Equal("the export is gone", os.IsNotExist(ErrOf(os.Stat(w.WindowFile(id, "t.md")))), true)
	w.WantNowhere(`"tag":"yellow"`)
	w.Refused(reply.BadRequest, ErrOf(w.Windows.Edit(ctx, id, window.Changes{From: middle, To: early})), "start before it ends")
	w.Refused(reply.BadRequest, ErrOf(w.Windows.Edit(ctx, id, window.Changes{To: new("soon")})), "soon")
}

func TestSpanOfAnOpenWindowIsMoved(t *testing.T) {
	t.Parallel()
	w, ctx := New(t, nil), t.Context()
	path := w.Save("s", "history")
	early := minute(w.Pass(time.Hour))
	w.Extend(path, Push(w.Turn("before")))
	w.Pass(time.Hour)
	id := w.StartWindow("")
	w.Extend(path, Push(w.Turn("apple")))
	middle := minute(w.Pass(time.Hour))
	w.Pass(time.Hour)
	w.Extend(path, Push(w.Turn("banana")))

	Must(w.Windows.Edit(ctx, id, window.Changes{From: middle}))
	w.Always(func() { w.WantHits("window:"+id, "r-banana") })
	Must(w.Windows.Edit(ctx, id, window.Changes{From: early}))
	w.Always(func() { w.WantHits("window:"+id, "r-before", "r-apple", "r-banana") })
	w.Equal("open", Must(w.Windows.Edit(ctx, id, window.Changes{To: middle})).Window.IsOpen, false)
	w.Always(func() { w.WantMembers(id, "r-before", "r-apple") })
}

func TestSessionIsLeftOutAndPutBack(t *testing.T) {
	t.Parallel()
	w, ctx := New(t, nil), t.Context()
	w.Save("older", "history")
	unsaved := w.Turn("unsaved")
	id := w.StartWindow("")
	w.Save("s", "apple")
	path := w.LogPath("aside")
	w.Write(path, Opening("aside", unsaved, w.Turn("lunch *tag: food*")))
	w.Sync()
	Must(w.Windows.LeaveOut(ctx, id, "aside", false))
	w.Extend(path, Push(w.Turn("dinner")))
	w.Sync()
	w.Always(func() { w.WantHits("window:"+id, "r-apple") })
	w.CloseWindow()
	w.Always(func() { w.WantMembers(id, "r-apple") })

	Must(w.Windows.LeaveOut(ctx, id, "aside", true))
	w.Always(func() { w.WantMembers(id, "r-apple", "r-unsaved", "r-lunch", "r-dinner") })
	Must(w.Windows.LeaveOut(ctx, id, "aside", false))
	w.Always(func() { w.WantMembers(id, "r-apple") })
	w.Equal("the export is gone", os.IsNotExist(ErrOf(os.Stat(w.WindowFile(id, "aside.json")))), true)
	w.WantNowhere(`"tag":"food"`)
	w.Refused(reply.NotFound, ErrOf(w.Windows.LeaveOut(ctx, id, "older", false)), "has no turn")
}

func TestWindowCoversEveryFolderOfItsProject(t *testing.T) {
	t.Parallel()
	w, ctx := New(t, nil), t.Context()
	for _, project := range []string{"shop", "till", "stock", "blog"} {
		saveIn(w, project, "old-"+project, "old"+project)
	}
	w.Sync()
	Must(w.Marks.ChangeProject(ctx, "shop", marks.ProjectChange{Merge: "till"}))
	from := minute(w.Pass(time.Hour))
	id := w.StartWindow("")
	for _, project := range []string{"shop", "till", "stock", "blog"} {
		saveIn(w, project, project, project)
	}
	saveIn(w, "blog", "moved-in", "in")
	saveIn(w, "shop", "moved-out", "out")
	w.Sync()
	Must(w.Marks.ChangeProject(ctx, "shop", marks.ProjectChange{Merge: "stock"}))
	Must(w.Marks.Bind(ctx, "moved-in", "shop", false))
	Must(w.Marks.Bind(ctx, "moved-out", "blog", false))
	want := []string{"r-shop", "r-till", "r-stock", "r-in"}
	w.Always(func() { w.WantHits("window:"+id, want...) })

	w.Equal("closed by a start in another of its folders", Must(w.Windows.Start(ctx, "", "till")).Replaced.ID, id)
	past := Must(w.Windows.Add(ctx, window.PastWindow{From: *from, Workspace: "till"})).Window.ID
	w.Always(func() { w.WantMembers(id, want...); w.WantMembers(past, want...) })
}

func TestStartCloseAndDeleteAreUndone(t *testing.T) {
	t.Parallel()
	w, ctx := New(t, nil), t.Context()
	unsaved := w.Turn("unsaved")
	id := w.StartWindow("first")
	w.Write(w.LogPath("s"), Opening("s", unsaved, w.Turn("apple *tag: fruit*")))
	w.OK(Must(w.Windows.Start(ctx, "second", "shop")).Undo(ctx))
	w.OK(Must(w.Windows.Close(ctx, id)).Undo(ctx))
	w.OK(Must(w.Windows.Delete(ctx, id)).Undo(ctx))
	w.Extend(w.LogPath("s"), Push(w.Turn("banana")))
	w.Sync()
	w.Always(func() {
		w.Equal("windows", windowIDs(w), []string{id})
		w.WantHits("window:"+id, "r-unsaved", "r-apple", "r-banana")
	})
	w.WantNowhere(`"tag":"fruit"`)

	closed := Must(w.Windows.Close(ctx, id))
	Must(w.Windows.Edit(ctx, id, window.Changes{Note: new("went well")}))
	w.Refused(reply.StaleEdit, closed.Undo(ctx), "has changed")
	w.OK(Must(w.Windows.Delete(ctx, id)).Undo(ctx))
	w.Always(func() {
		w.WantMembers(id, "r-unsaved", "r-apple", "r-banana")
		w.Equal("note", w.Manifest(id).Window.Note, "went well")
		w.Holds("export", w.Read(w.WindowFile(id, "s.md")), "About banana.")
	})

	w.StartWindow("third")
	closed = Must(w.Windows.Close(ctx, ""))
	w.StartWindow("fourth")
	w.Refused(reply.StaleEdit, closed.Undo(ctx), "fourth")
}

func TestChangesAndRemovalsAreOrderedThoughTheClockGoesBack(t *testing.T) {
	t.Parallel()
	w, ctx := New(t, nil), t.Context()
	id := w.StartWindow("")
	w.Save("s", "apple")
	w.Pass(3 * time.Hour)
	var last chat.Time
	after := func(what string, at chat.Time) {
		t.Helper()
		if at <= last {
			t.Errorf("%s is at %s, not after %s", what, at, last)
		}
		last = at
		w.Pass(-time.Hour)
	}
	removal := func() chat.Time { return chat.WindowRemovals(Must(w.Journal.Marks.All()))[id] }
	changed := func() chat.Time { return w.Manifest(id).Window.LastChange() }

	closed := Must(w.Windows.Close(ctx, id))
	after("the close", changed())
	w.OK(closed.Undo(ctx))
	after("the reopening", removal())
	w.CloseWindow()
	after("the second close", changed())
	Must(w.Windows.Edit(ctx, id, window.Changes{Name: new("Fruit")}))
	after("the rename", changed())
	Must(w.Marks.Tag(ctx, query.Ref{Session: "s"}, "ripe", false))
	w.Equal("after a tag", changed(), last)
	Must(w.Windows.LeaveOut(ctx, id, "s", false))
	after("leaving out", changed())
	deleted := Must(w.Windows.Delete(ctx, id))
	after("the deletion", removal())
	w.OK(deleted.Undo(ctx))
	after("its undoing", changed())
}

func TestReopeningThatACrashInterruptedLeavesTheWindowClosed(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	id := w.StartWindow("")
	w.Save("s", "apple")
	open := w.CloseWindow().Window.Window
	open.Closed = 0
	w.OK(w.Journal.Locked(t.Context(), func() error { return w.Journal.Windows.Start(journal.OpenWindow{Window: open}, nil) }))
	w.Always(func() { w.WantMembers(id, "r-apple") })
}

func TestANamedSpanTakesInTurnsWithNoTime(t *testing.T) {
	t.Parallel()
	w, ctx := New(t, nil), t.Context()
	early := minute(w.Pass(0))
	w.Write(w.LogPath("s"), Opening("s", w.Turn("apple"), With(w.Turn("timeless"), "timestamp", 0)))
	w.Write(w.Storage("other", "chatSessions", "o.jsonl"), Opening("o", w.Turn("there"), With(w.Turn("elsewhere"), "timestamp", 0)))
	middle := minute(w.Pass(time.Hour))
	w.Pass(time.Hour)
	w.Save("t", "banana")
	w.Pass(time.Hour)

	whole := Must(w.Windows.Add(ctx, window.PastWindow{Workspace: "shop", From: *early})).Window.ID
	w.Always(func() { w.WantMembers(whole, "r-apple", "r-timeless", "r-banana") })

	id := Must(w.Windows.Add(ctx, window.PastWindow{Workspace: "shop", From: *middle})).Window.ID
	w.WantMembers(id, "r-banana")
	widened := Must(w.Windows.Edit(ctx, id, window.Changes{From: early}))
	w.WantMembers(id, "r-apple", "r-timeless", "r-banana")
	w.OK(widened.Undo(ctx))
	w.Always(func() { w.WantMembers(id, "r-banana") })
}

func TestAnOpenWindowMovedEarlierTakesInTurnsWithNoTime(t *testing.T) {
	t.Parallel()
	w, ctx := New(t, nil), t.Context()
	early := minute(w.Pass(0))
	w.Write(w.LogPath("s"), Opening("s", w.Turn("apple"), With(w.Turn("timeless"), "timestamp", 0)))
	middle := minute(w.Pass(time.Hour))
	w.Pass(time.Hour)
	id := w.StartWindow("")
	w.Save("t", "banana")
	Must(w.Windows.Edit(ctx, id, window.Changes{From: early}))
	w.Always(func() { w.WantHits("window:last", "r-apple", "r-timeless", "r-banana") })
	narrowed := Must(w.Windows.Edit(ctx, id, window.Changes{From: middle}))
	w.WantHits("window:last", "r-banana")
	w.OK(narrowed.Undo(ctx))
	w.CloseWindow()
	w.Always(func() { w.WantMembers(id, "r-apple", "r-timeless", "r-banana") })
}

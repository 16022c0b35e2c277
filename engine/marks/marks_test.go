package marks_test

import (
	"strings"
	"testing"

	"cce/engine/chat"
	. "cce/engine/enginetest"
	"cce/engine/marks"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
)

func wantMoments(w *World, pattern string, want ...string) {
	w.T.Helper()
	moments := Must(w.Timeline.Moments(w.T.Context(), []string{pattern}, query.Scope{}, query.Page{})).Moments
	w.SameSet("moments", Each(moments, func(m result.Moment) string { return strings.Join(m.Tags, "+") + "@" + m.TurnID }), want)
}

func TestMarksAreUndoneAndTagsRenamed(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Save("s", "apple *TAG: Fruit* `*tag: code*`", "banana *tag: wrong*")
	w.Sync()
	second := query.Ref{Session: "s", Turn: "2"}
	Must(w.Marks.Tag(w.T.Context(), second, " Yellow ", false))
	Must(w.Marks.Tag(w.T.Context(), second, "wrong", true))
	Must(w.Marks.Bookmark(w.T.Context(), second, new("peel first"), false))
	w.Equal("kept note", Must(w.Marks.Bookmark(w.T.Context(), second, nil, false)).Note, "peel first")
	w.Always(func() { wantMoments(w, "*", "fruit@r-apple", "yellow@r-banana"); w.WantHits("peel", "r-banana") })
	Must(w.Marks.RenameTag(w.T.Context(), "yellow", "fruit"))
	Must(w.Marks.Bookmark(w.T.Context(), second, nil, true))
	w.Always(func() {
		wantMoments(w, "fr*", "fruit@r-apple", "fruit@r-banana")
		w.WantHits("peel")
		w.Equal("bookmarks", len(Must(w.Timeline.Bookmarks(w.T.Context(), query.Scope{})).Bookmarks), 0)
	})
	w.Refused(reply.BadRequest, ErrOf(w.Marks.Tag(w.T.Context(), second, "  ", false)))
	w.Refused(reply.NotFound, ErrOf(w.Marks.Tag(w.T.Context(), query.Ref{Session: "s", Turn: "3"}, "x", false)))
}

func TestMarkStaysOnTheAnswerThatARetryReplaced(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	turn := w.Turn("apple")
	w.Write(w.LogPath("s"), Opening("s", Answered(turn, "Crisp.")))
	w.Sync()
	Must(w.Marks.Bookmark(w.T.Context(), query.Ref{Session: "s", Turn: "1"}, nil, false))
	w.Extend(w.LogPath("s"), Resend(0, Answered(turn, "Mealy.")))
	w.Sync()
	w.Always(func() {
		var marked []string
		for _, turn := range w.Show("s").AllTurns() {
			if turn.Bookmarked {
				marked = append(marked, turn.Answer)
			}
		}
		w.Equal("bookmarked answers", marked, []string{"Crisp."})
		w.Equal("answer", w.Show("s").Turns[0].Answer, "Mealy.")
	})
}

func TestActions(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Save("s", "apple", "banana")
	w.Sync()
	listed := func(all bool) []string {
		return Each(Must(w.Marks.Actions(w.T.Context(), all)).Actions, func(a chat.Action) string { return a.Title })
	}
	water := Must(w.Marks.AddAction(w.T.Context(), query.Ref{Session: "last"}, marks.ActionChange{Title: new("water")})).Action.ID
	prune := Must(w.Marks.AddAction(w.T.Context(), query.Ref{}, marks.ActionChange{Title: new("prune"), Priority: new("High")})).Action.ID
	w.Always(func() { w.Equal("to do", listed(false), []string{"prune", "water"}); w.WantHits("water", "r-banana") })
	Must(w.Marks.ChangeAction(w.T.Context(), prune, marks.ActionChange{Status: new("done")}))
	Must(w.Marks.DeleteAction(w.T.Context(), water))
	w.Always(func() {
		w.Equal("to do", len(listed(false)), 0)
		w.Equal("all", listed(true), []string{"prune"})
		w.WantHits("water")
	})
	w.Refused(reply.BadRequest, ErrOf(w.Marks.AddAction(w.T.Context(), query.Ref{}, marks.ActionChange{Title: new(strings.Repeat("x", 501))})))
}

func TestCommasPartTags(t *testing.T) {
	t.Parallel()
	w, ctx, ref := New(t, nil), t.Context(), query.Ref{Session: "s", Turn: "1"}
	w.Save("s", "apple *tag: red, ripe*")
	w.Sync()
	added := Must(w.Marks.Tag(ctx, ref, "a, B,,a", false))
	w.SameSet("tags", added.Tags, []string{"red, ripe", "a", "b"})
	w.Holds("message", added.Message, "Added the tags “a”, “b” on turn 1")
	w.Refused(reply.NotFound, ErrOf(w.Marks.Tag(ctx, ref, "a,c", true)), "“c”")
	w.Refused(reply.BadRequest, ErrOf(w.Marks.Tag(ctx, ref, " , ", false)))
	w.SameSet("without the written one", Must(w.Marks.Tag(ctx, ref, "red, ripe", true)).Tags, []string{"a", "b"})
	w.Equal("without both", len(Must(w.Marks.Tag(ctx, ref, "a,b", true)).Tags), 0)

	Must(w.Marks.TagSessions(ctx, []string{"s"}, "old", false))
	batch := Must(w.Marks.TagSessions(ctx, []string{"s"}, "old,new", false))
	w.SameSet("a session's", w.Show("s").Tags, []string{"old", "new"})
	w.OK(batch.Undo(ctx))
	w.SameSet("undone", w.Show("s").Tags, []string{"old"})
}

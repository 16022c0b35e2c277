package engine_test

import (
	"strings"
	"testing"

	"cce/engine/chat"
	"cce/engine/marks"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
)

func (w *world) wantMoments(pattern string, want ...string) {
	w.t.Helper()
	moments := must(w.Timeline.Moments(w.t.Context(), []string{pattern}, query.Page{})).Moments
	w.sameSet("moments", each(moments, func(m result.Moment) string { return m.Tag + "@" + m.TurnID }), want)
}

func TestMarksAreUndoneAndTagsRenamed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.save("s", "apple *TAG: Fruit* `*tag: code*`", "banana *tag: wrong*")
	w.sync()
	second := query.Ref{Session: "s", Turn: "2"}
	must(w.Marks.Tag(w.t.Context(), second, " Yellow ", false))
	must(w.Marks.Tag(w.t.Context(), second, "wrong", true))
	must(w.Marks.Bookmark(w.t.Context(), second, new("peel first"), false))
	w.equal("kept note", must(w.Marks.Bookmark(w.t.Context(), second, nil, false)).Note, "peel first")
	w.always(func() { w.wantMoments("*", "fruit@r-apple", "yellow@r-banana"); w.wantHits("peel", "r-banana") })
	must(w.Marks.RenameTag(w.t.Context(), "yellow", "fruit"))
	must(w.Marks.Bookmark(w.t.Context(), second, nil, true))
	w.always(func() {
		w.wantMoments("fr*", "fruit@r-apple", "fruit@r-banana")
		w.wantHits("peel")
		w.equal("bookmarks", len(must(w.Timeline.Bookmarks(w.t.Context())).Bookmarks), 0)
	})
	w.refused(reply.BadRequest, errOf(w.Marks.Tag(w.t.Context(), second, "  ", false)))
	w.refused(reply.NotFound, errOf(w.Marks.Tag(w.t.Context(), query.Ref{Session: "s", Turn: "3"}, "x", false)))
}

func TestMarkStaysOnTheAnswerThatARetryReplaced(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	turn := w.turn("apple")
	w.write(w.log("s"), opening("s", answered(turn, "Crisp.")))
	w.sync()
	must(w.Marks.Bookmark(w.t.Context(), query.Ref{Session: "s", Turn: "1"}, nil, false))
	w.extend(w.log("s"), resend(0, answered(turn, "Mealy.")))
	w.sync()
	w.always(func() {
		var marked []string
		for _, turn := range w.show("s").AllTurns() {
			if turn.Bookmarked {
				marked = append(marked, turn.Answer)
			}
		}
		w.equal("bookmarked answers", marked, []string{"Crisp."})
		w.equal("answer", w.show("s").Turns[0].Answer, "Mealy.")
	})
}

func TestActions(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.save("s", "apple", "banana")
	w.sync()
	listed := func(all bool) []string {
		return each(must(w.Marks.Actions(w.t.Context(), all)).Actions, func(a chat.Action) string { return a.Title })
	}
	water := must(w.Marks.AddAction(w.t.Context(), query.Ref{Session: "last"}, marks.ActionChange{Title: new("water")})).Action.ID
	prune := must(w.Marks.AddAction(w.t.Context(), query.Ref{}, marks.ActionChange{Title: new("prune"), Priority: new("High")})).Action.ID
	w.always(func() { w.equal("to do", listed(false), []string{"prune", "water"}); w.wantHits("water", "r-banana") })
	must(w.Marks.ChangeAction(w.t.Context(), prune, marks.ActionChange{Status: new("done")}))
	must(w.Marks.DeleteAction(w.t.Context(), water))
	w.always(func() {
		w.equal("to do", len(listed(false)), 0)
		w.equal("all", listed(true), []string{"prune"})
		w.wantHits("water")
	})
	w.refused(reply.BadRequest, errOf(w.Marks.AddAction(w.t.Context(), query.Ref{}, marks.ActionChange{Title: new(strings.Repeat("x", 501))})))
}

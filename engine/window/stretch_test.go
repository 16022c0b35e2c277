package window_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "cce/engine/enginetest"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/window"
)

func stretches(w *World) []result.Stretch {
	return Must(w.Timeline.Stretches(w.T.Context(), query.Scope{}, query.Page{})).Stretches
}

func wantStretches(w *World, want ...string) {
	w.T.Helper()
	w.Equal("stretches", Each(stretches(w), func(s result.Stretch) string {
		return fmt.Sprint(s.Workspace.Name, " ", s.SessionIDs, " ", s.TurnCount)
	}), want)
}

func TestStretchBecomesAWindowOfJustItsTurns(t *testing.T) {
	t.Parallel()
	w, ctx := New(t, nil), t.Context()
	early := minute(w.Pass(0))
	path := w.Save("s", "morning")
	w.Pass(time.Hour)
	w.Save("t", "apple")
	w.Pass(10 * time.Minute)
	w.StartWindow("between")
	w.Extend(path, Push(w.Turn("taken")))
	w.CloseWindow()
	saveIn(w, "blog", "b", "post")
	w.Pass(30 * time.Minute)
	w.Extend(path, Push(w.Turns("banana", "cherry")...))
	w.Sync()
	wantStretches(w, "shop [t s] 3", "blog [b] 1", "shop [s] 1")

	w.OK(Must(w.Windows.Add(ctx, window.PastWindow{Stretch: "last"})).Undo(ctx))
	chosen := stretches(w)[0].ID
	made := Must(w.Windows.Add(ctx, window.PastWindow{Stretch: chosen})).Window
	w.Equal("name", made.Name, "morning")
	w.Always(func() {
		w.WantMembers(made.ID, "r-apple", "r-banana", "r-cherry")
		wantStretches(w, "blog [b] 1", "shop [s] 1")
	})
	w.Refused(reply.NotFound, ErrOf(w.Windows.Add(ctx, window.PastWindow{Stretch: chosen})))
	w.Refused(reply.BadRequest, ErrOf(w.Windows.Add(ctx, window.PastWindow{Stretch: "last", From: "2h"})))

	Must(w.Windows.Edit(ctx, made.ID, window.Changes{From: early}))
	w.Always(func() { w.WantMembers(made.ID, "r-morning", "r-apple", "r-banana", "r-cherry") })
}

func TestForgottenSessionTakesItsTitleOutOfAWindowsName(t *testing.T) {
	t.Parallel()
	w, ctx := New(t, nil), t.Context()
	w.Save("s", "regretword", "more")
	w.Save("t", "apple")
	w.Sync()
	Must(w.Windows.Add(ctx, window.PastWindow{Stretch: "last"}))
	deleted := Must(w.Windows.Delete(ctx, "regretword"))
	id := Must(w.Windows.Add(ctx, window.PastWindow{Stretch: "last"})).Window.ID
	Must(w.Forget.Session(ctx, "s", true))
	w.OK(deleted.Undo(ctx))
	w.WantMembers(id, "r-apple")
	w.WantMembers(deleted.Window.ID, "r-apple")
	w.WantNowhere("regretword")
}

func TestTimelineShowsWorkOnEachOfItsDays(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.StartWindow("overnight")
	path := w.Save("s", "apple")
	w.Pass(11*time.Hour + 50*time.Minute)
	saveIn(w, "blog", "b", "late")
	w.Pass(20 * time.Minute)
	saveIn(w, "blog", "c", "later")
	w.Pass(9 * time.Hour)
	w.Extend(path, Push(w.Turns("one", "two *tag: a* *tag: b*", "three", "four", "five")...))
	w.Sync()
	shown := func(filter query.TimelineFilter) (lines []string) {
		for _, day := range Must(w.Timeline.List(t.Context(), filter)).Days {
			for _, entry := range day.Entries {
				turns := Each(entry.Parts[0].Shown, func(turn result.TurnRef) string { return turn.TurnID })
				lines = append(lines, fmt.Sprint(day.Date, " ", entry.Window != nil, " ", strings.Join(turns, " ")))
			}
		}
		return lines
	}
	w.Equal("the timeline", shown(query.TimelineFilter{}), []string{
		"2026-03-11 true r-one r-two r-five", "2026-03-11 false r-later", "2026-03-10 false r-late", "2026-03-10 true r-apple",
	})
	w.Equal("one day", shown(query.TimelineFilter{Day: "2026-03-11"})[0], "2026-03-11 true r-one r-two r-three r-four r-five")
	wantStretches(w, "blog [b c] 2")

	Must(w.Marks.Hide(t.Context(), []string{"b", "s"}, false))
	wantStretches(w, "blog [c] 1")
	w.Equal("with hidden sessions", shown(query.TimelineFilter{Day: "2026-03-10"}), []string{"2026-03-10 true r-apple"})
}

package forget_test

import (
	"os"
	"strings"
	"testing"
	"time"

	. "cce/engine/enginetest"
	"cce/engine/query"
)

// forked is a session "s" and its fork, which both write to the transcript of "s".
type forked struct {
	*World
	events int
}

func newForked(t *testing.T) *forked {
	f := &forked{World: New(t, nil)}
	f.Write(f.TranscriptPath("s"))
	f.event("session.start", Obj{"sessionId": "s", "vscodeVersion": "1.110.0"})
	first := f.ask("apple")
	f.Write(f.LogPath("s"), Opening("s", first))
	f.Pass(time.Hour)
	f.Write(f.LogPath("fork"), Opening("fork", first), Set(f.Pass(time.Second).UnixMilli(), "creationDate"), Set("Forked: apple", "customTitle"))
	return f
}

func (f *forked) event(kind string, data Obj) {
	f.events++
	id := func(n int) string { return "e" + strings.Repeat("x", n) }
	f.Extend(f.TranscriptPath("s"), Line(Obj{"type": kind, "data": data, "id": id(f.events), "parentId": id(f.events - 1), "timestamp": f.Pass(0).UTC().Format(time.RFC3339Nano)}))
}

// ask writes a turn to the transcript, and returns it as a log would have it.
func (f *forked) ask(prompt string) Obj {
	f.Pass(10 * time.Minute)
	turn := With(f.Turn(prompt), "result", Obj{"metadata": Obj{"sessionId": "s"}})
	f.event("user.message", Obj{"content": prompt})
	f.event("assistant.message", Obj{"content": "About " + prompt + "."})
	return turn
}

func TestAForgottenForkLeavesItsOriginalsTranscript(t *testing.T) {
	t.Parallel()
	f := newForked(t)
	window := f.StartWindow("")
	f.Extend(f.LogPath("fork"), Push(f.ask("regretword")))
	f.Sync()
	f.Extend(f.LogPath("s"), Push(f.ask("banana")))
	f.Extend(f.LogPath("fork"), Push(f.ask("regretwords")))
	f.CloseWindow()
	f.Equal("transcripts", Must(f.Forget.Session(t.Context(), "fork", true)).SharedWith, []string{"s"})
	f.WantNowhere("regretword")

	// The answer goes on, and then the transcript is stored anew with the fork's own file gone.
	f.event("assistant.message", Obj{"content": "More on regretword."})
	f.Sync()
	f.WantNowhere("regretword")
	f.OK(os.Remove(f.LogPath("fork")))
	f.ask("cherry")
	f.Write(f.TranscriptPath("s"), "\n", f.Read(f.TranscriptPath("s")))
	f.Sync()
	f.WantNowhere("regretword")
	f.Always(func() {
		f.WantTurns("s", "apple", "banana", "cherry")
		f.Holds("the window's export", f.Read(f.WindowFile(window, "s.md")), "banana")
	})
}

func TestAForgottenForkThatGoesOnLeavesNoTurn(t *testing.T) {
	t.Parallel()
	f := newForked(t)
	f.Extend(f.LogPath("fork"), Push(f.ask("regretword")))
	f.Sync()
	Must(f.Forget.Session(t.Context(), "fork", true))
	f.StartWindow("")
	// The transcript is written first, so until the fork's log is saved the turn passes for the original's.
	later := f.ask("regretwords")
	f.CloseWindow()
	Must(f.Marks.Bookmark(t.Context(), query.Ref{Session: "s", Turn: "2"}, new("regretword"), false))
	f.Extend(f.LogPath("fork"), Push(later))
	f.Sync()
	f.WantNowhere("regretword")
	f.Always(func() { f.WantTurns("s", "apple") })
}

func TestAForkForgottenOnAnotherMachineLeavesTheTranscript(t *testing.T) {
	t.Parallel()
	f, laptop := newForked(t), New(t, nil)
	f.Extend(f.LogPath("fork"), Push(f.ask("regretword")))
	f.Sync()
	Must(laptop.Importer.Import(t.Context(), []string{f.HomeDir}, false))
	Must(f.Forget.Session(t.Context(), "fork", true))
	Must(laptop.Importer.Import(t.Context(), []string{f.HomeDir}, true))
	laptop.WantNowhere("regretword")
	laptop.Always(func() { laptop.WantTurns("s", "apple") })
}

package engine_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"cce/engine/query"
)

// forked is a session "s" and its fork, which both write to the transcript of "s".
type forked struct {
	*world
	events int
}

func newForked(t *testing.T) *forked {
	f := &forked{world: newWorld(t)}
	f.write(f.transcript("s"))
	f.event("session.start", obj{"sessionId": "s", "vscodeVersion": "1.110.0"})
	first := f.ask("apple")
	f.write(f.log("s"), opening("s", first))
	f.pass(time.Hour)
	f.write(f.log("fork"), opening("fork", first), set(f.pass(time.Second).UnixMilli(), "creationDate"), set("Forked: apple", "customTitle"))
	return f
}

func (f *forked) event(kind string, data obj) {
	f.events++
	id := func(n int) string { return "e" + strings.Repeat("x", n) }
	f.extend(f.transcript("s"), line(obj{"type": kind, "data": data, "id": id(f.events), "parentId": id(f.events - 1), "timestamp": f.pass(0).UTC().Format(time.RFC3339Nano)}))
}

// ask writes a turn to the transcript, and returns it as a log would have it.
func (f *forked) ask(prompt string) obj {
	f.pass(10 * time.Minute)
	turn := with(f.turn(prompt), "result", obj{"metadata": obj{"sessionId": "s"}})
	f.event("user.message", obj{"content": prompt})
	f.event("assistant.message", obj{"content": "About " + prompt + "."})
	return turn
}

func TestAForgottenForkLeavesItsOriginalsTranscript(t *testing.T) {
	t.Parallel()
	f := newForked(t)
	window := f.startWindow("")
	f.extend(f.log("fork"), push(f.ask("regretword")))
	f.sync()
	f.extend(f.log("s"), push(f.ask("banana")))
	f.extend(f.log("fork"), push(f.ask("regretwords")))
	f.closeWindow()
	f.equal("transcripts", must(f.Forget.Session(t.Context(), "fork", true)).SharedWith, []string{"s"})
	f.wantNowhere("regretword")

	// The answer goes on, and then the transcript is stored anew with the fork's own file gone.
	f.event("assistant.message", obj{"content": "More on regretword."})
	f.sync()
	f.wantNowhere("regretword")
	f.ok(os.Remove(f.log("fork")))
	f.ask("cherry")
	f.write(f.transcript("s"), "\n", read(f.transcript("s")))
	f.sync()
	f.wantNowhere("regretword")
	f.always(func() {
		f.wantTurns("s", "apple", "banana", "cherry")
		f.contains("the window's export", read(f.windowFile(window, "s.md")), "banana")
	})
}

func TestAForgottenForkThatGoesOnLeavesNoTurn(t *testing.T) {
	t.Parallel()
	f := newForked(t)
	f.extend(f.log("fork"), push(f.ask("regretword")))
	f.sync()
	must(f.Forget.Session(t.Context(), "fork", true))
	f.startWindow("")
	// The transcript is written first, so until the fork's log is saved the turn passes for the original's.
	later := f.ask("regretwords")
	f.closeWindow()
	must(f.Marks.Bookmark(t.Context(), query.Ref{Session: "s", Turn: "2"}, new("regretword"), false))
	f.extend(f.log("fork"), push(later))
	f.sync()
	f.wantNowhere("regretword")
	f.always(func() { f.wantTurns("s", "apple") })
}

func TestAForkForgottenOnAnotherMachineLeavesTheTranscript(t *testing.T) {
	t.Parallel()
	f, laptop := newForked(t), newWorld(t)
	f.extend(f.log("fork"), push(f.ask("regretword")))
	f.sync()
	must(laptop.Importer.Import(t.Context(), []string{f.home}, false))
	must(f.Forget.Session(t.Context(), "fork", true))
	must(laptop.Importer.Import(t.Context(), []string{f.home}, true))
	laptop.wantNowhere("regretword")
	laptop.always(func() { laptop.wantTurns("s", "apple") })
}

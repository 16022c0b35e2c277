package engine_test

import (
	"os"
	"strings"
	"testing"

	"cce/engine/marks"
	"cce/engine/query"
)

const secret = "<private>hushhush</private>"

func TestPrivateTextReachesNoByte(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.storage("shop")
	must(w.Windows.Start(w.t.Context(), "name "+secret, ""))
	path := w.save("s", "apple "+secret+" pie")
	w.sync()
	next := push(answered(w.turn("banana"), secret))
	cut := strings.Index(next, "</private>")
	w.extend(path, set("draft <private>hushhush", "inputState", "inputText"), set("<private>hushhush", "customTitle"), next[:cut])
	w.sync()
	w.extend(path, next[cut:])
	w.write(w.log("wide"), utf16LE(opening("wide", w.turn("cherry "+secret))))
	w.write(w.log("escaped"), strings.ReplaceAll(opening("escaped", w.turn("date "+secret)), "<", `\u003c`))
	half := line(snapshot("half", w.turn("elder "+secret)))
	half, _, _ = strings.Cut(half, "</private>")
	w.write(w.storage("shop", "chatSessions", "half.json"), half)
	w.write(w.transcript("t"), w.events("t", "fig "+secret, secret))
	w.stateDB(titled("wide", secret))
	w.stateDB(obj{"interactive.sessions": []obj{snapshot("old", w.turn("grape "+secret))}})
	must(w.Windows.Close(w.t.Context(), ""))
	ref := query.Ref{Session: "s", Turn: "1"}
	must(w.Marks.Bookmark(w.t.Context(), ref, new(secret), false))
	must(w.Marks.Tag(w.t.Context(), ref, secret, false))
	must(w.Marks.Rename(w.t.Context(), "s", secret))
	must(w.Marks.AddAction(w.t.Context(), ref, marks.ActionChange{Title: new(secret), Details: new(secret), Tags: new(secret)}))
	must(w.Windows.Edit(w.t.Context(), "last", nil, new(secret)))
	w.wantNowhere("hushhush")
	w.always(func() { w.wantTurns("s", "apple [REDACTED] pie", "banana") })
}

func TestAnUnclosedTagHidesTheRestOfWhatWasTyped(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const unclosed = "<private>hushhush"
	w.save("s", "apple "+unclosed)
	w.write(w.transcript("t"), w.events("t", "fig "+unclosed, "done"))
	w.sync()
	ref := query.Ref{Session: "s", Turn: "1"}
	must(w.Marks.Bookmark(w.t.Context(), ref, new("a note\n"+unclosed), false))
	must(w.Marks.AddAction(w.t.Context(), ref, marks.ActionChange{Title: new("do"), Details: new(unclosed)}))
	w.wantNowhere("hushhush")
	w.always(func() {
		w.wantTurns("s", "apple [REDACTED]")
		w.wantTurns("t", "fig [REDACTED]")
	})
}

func TestAnAnswerThatIsSavedLaterDoesNotRepeatWhatWasHidden(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	path := w.log("s")
	w.write(path, opening("s", with(w.turn("apple"), "message", obj{"text": "apple " + secret})))
	w.sync()
	w.extend(path, push(w.turn("banana")))
	w.sync()
	w.restart()
	w.extend(path, push(answered(w.turn("cherry"), "You said hushhush before.")))
	w.sync()
	w.wantNowhere("hushhush")
	w.wantHits("\"You said\"", "r-cherry")
}

func TestRepeatsLeaveATitleAndATranscriptInEitherOrder(t *testing.T) {
	t.Parallel()
	for _, chatFirst := range []bool{true, false} {
		w := newWorld(t)
		if chatFirst {
			w.extend(w.save("s", "fig"), set("apple hushhush", "inputState", "inputText"))
			w.sync()
			w.extend(w.log("s"), push(w.turn("apple "+secret)))
			w.sync()
		}
		w.write(w.transcript("s"), w.events("s", "", "I have reset hushhush."))
		w.stateDB(titled("s", "Resetting hushhush"))
		w.sync()
		w.save("s", "apple "+secret)
		w.sync()
		w.wantNowhere("hushhush")
		w.ok(os.Remove(w.log("s")))
		w.stateDB(obj{"another.key": 1})
		w.sync()
		w.wantNowhere("hushhush")
		w.always(func() { w.equal("the title", w.show("s").Title, "Resetting [REDACTED]") })
	}
}

func TestDraftIsNeverShown(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.extend(w.save("s", "apple"), set(obj{"inputText": "unsentdraft"}, "inputState"))
	w.sync()
	w.wantHits("unsentdraft")
	w.wantHits("/unsentdraft/")
	w.equal("shown", strings.Contains(line(w.show("s")), "unsentdraft"), false)
}

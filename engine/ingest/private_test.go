package ingest_test

import (
	"os"
	"strings"
	"testing"

	. "cce/engine/enginetest"
	"cce/engine/marks"
	"cce/engine/query"
	"cce/engine/window"
)

func TestPrivateTextReachesNoByte(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Storage("shop")
	Must(w.Windows.Start(w.T.Context(), "name "+PrivateText, ""))
	path := w.Save("s", "apple "+PrivateText+" pie")
	w.Sync()
	next := Push(Answered(w.Turn("banana"), PrivateText))
	cut := strings.Index(next, "</private>")
	w.Extend(path, Set("draft <private>hushhush", "inputState", "inputText"), Set("<private>hushhush", "customTitle"), next[:cut])
	w.Sync()
	w.Extend(path, next[cut:])
	w.Write(w.LogPath("wide"), UTF16LE(Opening("wide", w.Turn("cherry "+PrivateText))))
	w.Write(w.LogPath("escaped"), strings.ReplaceAll(Opening("escaped", w.Turn("date "+PrivateText)), "<", `\u003c`))
	half := Line(Snapshot("half", w.Turn("elder "+PrivateText)))
	half, _, _ = strings.Cut(half, "</private>")
	w.Write(w.Storage("shop", "chatSessions", "half.json"), half)
	w.Write(w.TranscriptPath("t"), w.Events("t", "fig "+PrivateText, PrivateText))
	w.StateDB(Titled("wide", PrivateText))
	w.StateDB(Obj{"interactive.sessions": []Obj{Snapshot("old", w.Turn("grape "+PrivateText))}})
	Must(w.Windows.Close(w.T.Context(), ""))
	ref := query.Ref{Session: "s", Turn: "1"}
	Must(w.Marks.Bookmark(w.T.Context(), ref, new(PrivateText), false))
	Must(w.Marks.Tag(w.T.Context(), ref, PrivateText, false))
	Must(w.Marks.Rename(w.T.Context(), "s", PrivateText))
	Must(w.Marks.AddAction(w.T.Context(), ref, marks.ActionChange{Title: new(PrivateText), Details: new(PrivateText), Tags: new(PrivateText)}))
	Must(w.Windows.Edit(w.T.Context(), "last", window.Changes{Note: new(PrivateText)}))
	w.WantNowhere("hushhush")
	w.Always(func() { w.WantTurns("s", "apple [REDACTED] pie", "banana") })
}

func TestAnUnclosedTagHidesTheRestOfWhatWasTyped(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	const unclosed = "<private>hushhush"
	w.Save("s", "apple "+unclosed)
	w.Write(w.TranscriptPath("t"), w.Events("t", "fig "+unclosed, "done"))
	w.Sync()
	ref := query.Ref{Session: "s", Turn: "1"}
	Must(w.Marks.Bookmark(w.T.Context(), ref, new("a note\n"+unclosed), false))
	Must(w.Marks.AddAction(w.T.Context(), ref, marks.ActionChange{Title: new("do"), Details: new(unclosed)}))
	w.WantNowhere("hushhush")
	w.Always(func() {
		w.WantTurns("s", "apple [REDACTED]")
		w.WantTurns("t", "fig [REDACTED]")
	})
}

func TestAnAnswerThatIsSavedLaterDoesNotRepeatWhatWasHidden(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	path := w.LogPath("s")
	w.Write(path, Opening("s", With(w.Turn("apple"), "message", Obj{"text": "apple " + PrivateText})))
	w.Sync()
	w.Extend(path, Push(w.Turn("banana")))
	w.Sync()
	w.Restart()
	w.Extend(path, Push(Answered(w.Turn("cherry"), "You said hushhush before.")))
	w.Sync()
	w.WantNowhere("hushhush")
	w.WantHits("\"You said\"", "r-cherry")
}

func TestRepeatsLeaveATitleAndATranscriptInEitherOrder(t *testing.T) {
	t.Parallel()
	for _, chatFirst := range []bool{true, false} {
		w := New(t, nil)
		if chatFirst {
			w.Extend(w.Save("s", "fig"), Set("apple hushhush", "inputState", "inputText"))
			w.Sync()
			w.Extend(w.LogPath("s"), Push(w.Turn("apple "+PrivateText)))
			w.Sync()
		}
		w.Write(w.TranscriptPath("s"), w.Events("s", "", "I have reset hushhush."))
		w.StateDB(Titled("s", "Resetting hushhush"))
		w.Sync()
		w.Save("s", "apple "+PrivateText)
		w.Sync()
		w.WantNowhere("hushhush")
		w.OK(os.Remove(w.LogPath("s")))
		w.StateDB(Obj{"another.key": 1})
		w.Sync()
		w.WantNowhere("hushhush")
		w.Always(func() { w.Equal("the title", w.Show("s").Title, "Resetting [REDACTED]") })
	}
}

func TestRepeatsLeaveTheEarlierVersionsOfARewrittenFile(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	// The first turn is long enough for the earlier versions to be thinned.
	first := Answered(w.Turn("apple"), "It is hushhush. "+strings.Repeat("And so on. ", 1000))
	for _, last := range []Obj{w.Turn("banana"), w.Turn("cherry"), With(w.Turn("date"), "message", Obj{"text": "date " + PrivateText})} {
		w.Write(w.Storage("shop", "chatSessions", "s.json"), Line(Snapshot("s", first, last)))
		w.Sync()
	}
	w.WantNowhere("hushhush")
	w.Always(func() {
		w.WantTurns("s", "apple", "date [REDACTED]")
		w.Equal("replaced turns", len(w.Show("s").Superseded), 2)
	})
}

func TestDraftIsNeverShown(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Extend(w.Save("s", "apple"), Set(Obj{"inputText": "unsentdraft"}, "inputState"))
	w.Sync()
	w.WantHits("unsentdraft")
	w.WantHits("/unsentdraft/")
	w.Equal("shown", strings.Contains(Line(w.Show("s")), "unsentdraft"), false)
}

package ingest_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"cce/engine"
	"cce/engine/chat"
	. "cce/engine/enginetest"
)

func TestTurnByTurnInTwoProcessesEqualsARebuild(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	other := Must(engine.Open(t.Context(), w.Config()))
	random := rand.New(rand.NewPCG(5, 5))
	path, live := w.LogPath("s"), w.Turns("first")
	w.Write(path, Opening("s", live...))
	transcript := w.Write(w.TranscriptPath("s"), w.Events("s", "first", "About first."))
	for step := range 32 {
		word, at := fmt.Sprint("word", step), random.IntN(len(live))
		switch next := w.Turn(word); {
		case step == 8:
			w.Write(w.LogPath("fork"), Opening("fork", live...))
		case step == 12:
			export := w.Write("chat.json", Line(Obj{"requests": append(live[:len(live):len(live)], next)}))
			Must(w.Importer.Import(t.Context(), []string{export}, false))
		case step%8 == 3:
			live = append(live[:max(at, len(live)-2)], next)
			w.Extend(path, Resend(len(live)-1, next))
		case step%8 == 5:
			w.Extend(path, Set(random.IntN(2), "requests", at, "vote"))
		default:
			live = append(live, next)
			w.Extend(path, Push(next))
			_, events, _ := strings.Cut(w.Events(word, word, "About "+word+"."), "\n")
			w.Extend(transcript, events)
		}
		if random.IntN(5) == 0 {
			Must(other.Syncer.Sync(t.Context()))
		} else {
			w.Sync()
		}
	}
	w.OK(other.Close())
	state := func() (shown []string) {
		for _, session := range Must(w.Catalog.Overview(t.Context())).Sessions {
			copies := Each(session.Turns, func(turn chat.TurnSummary) string { return fmt.Sprint(turn.IsCopy()) })
			shown = append(shown, Line(w.Show(session.ID))+Line(copies))
		}
		return shown
	}
	synced := state()
	w.Equal("sessions", len(synced), 2)
	w.DropCache()
	w.Equal("the rebuilt sessions", state(), synced)
}

func TestDamageToRecordsThatAreRememberedIsFound(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	path, seen := w.Save("s", "first"), w.InJournal("archive", "s", "seen.jsonl")
	w.Sync()
	frames := 1
	for ; len(w.Read(seen)) < 10<<10; frames++ {
		w.Extend(path, Push(w.Turn(fmt.Sprint("word", frames))))
		w.Sync()
	}
	remembered := Must(w.Journal.Archives.Get("s"))
	w.Equal("frames", len(remembered.Generations[0].Frames), frames)
	w.OK(os.RemoveAll(w.InJournal("cache", "spares")))
	w.Flip(seen, 0)
	w.Equal("damage is found", len(Must(w.Journal.Archives.Get("s")).Damage) > 0, true)
	w.Flip(seen, 0)
	w.Restart()
	w.Equal("the archive read afresh", Must(w.Journal.Archives.Get("s")), remembered)
}

func TestPrivateTextIsRemovedFromEachLaterFrameOfAnyFile(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	path := w.Save("s", "first <private>hushhush42</private>")
	transcript := w.Write(w.TranscriptPath("s"), w.Events("s", "first", "The code is latersecret77."))
	w.Sync()
	for i, gained := range [][2]string{
		{"Nothing.", "Nothing."}, {"Nothing.", "Nothing."}, {"It is hushhush42.", "Nothing."}, {"Nothing.", "It is hushhush42."},
	} {
		word := fmt.Sprint("word", i)
		w.Extend(path, Push(Answered(w.Turn(word), gained[0])))
		w.Extend(transcript, w.Events(word, word, gained[1]))
		w.Sync()
		w.Holds("the archive", w.Stored("journals/archive"), "!hushhush42", "latersecret77", word)
	}
	w.Extend(path, Push(w.Turn("last")))
	w.Sync()
	w.Extend(path, Push(w.Turn("hide <private>latersecret77</private>")))
	w.Sync()
	w.WantNowhere("latersecret77")
}

func TestALogOutsideAllWindowsIsTakenInOnceItMovesIntoOne(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Write(w.HomeDir+"/config.json", `{"capture": "windows"}`)
	w.StartWindow("work")
	w.SaveCLI("s", w.ProjectDir("garden"))
	path := w.Path(".copilot/session-state/s/events.jsonl")
	for _, word := range []string{"two", "three"} {
		w.Sync()
		w.Extend(path, Line(Obj{"type": "user.message", "id": word, "data": Obj{"content": word}}))
	}
	w.Sync()
	w.WantSessions()
	w.Extend(path, Line(Obj{"type": "session.context_changed", "data": Obj{"cwd": w.ProjectDir("shop")}}))
	w.Sync()
	w.WantTurns("s", "about s", "two", "three")
}

func TestSyncsAtOnceStoreEachTurnOnce(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	prompts, path := []string{"first"}, w.Save("s", "first")
	w.Sync()
	for i := range 5 {
		prompts = append(prompts, fmt.Sprint("word", i))
		w.Extend(path, Push(w.Turn(prompts[i+1])))
		var syncs errgroup.Group
		for range 3 {
			syncs.Go(func() error { return ErrOf(w.Syncer.Sync(t.Context())) })
		}
		w.OK(syncs.Wait())
	}
	w.WantTurns("s", prompts...)
	w.Equal("frames", len(Must(w.Journal.Archives.Get("s")).Generations[0].Frames), len(prompts))
}

package ingest_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"cce/engine/chat"
	. "cce/engine/enginetest"
)

// TestMain makes the property test quick and repeatable, unless flags say otherwise.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "7", "rapid.checks": "12", "rapid.nofailfile": "true", "rapid.shrinktime": "10s"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func TestSyncingStepByStepEqualsRebuildingAndLosesNothing(t *testing.T) {
	t.Parallel()
	steps := rapid.SampledFrom([]string{"append", "append", "edit", "retry", "compact", "blank", "trim", "delete"})
	rapid.Check(t, func(rt *rapid.T) {
		w := New(t, nil)
		defer w.Shut()
		path, live := w.LogPath("s"), w.Turns("first")
		w.Write(path, Opening("s", live...))
		w.Sync()
		answers, conversation := []string{"About first."}, []string{"first"}
		for i, step := range rapid.SliceOfN(steps, 4, 12).Draw(rt, "steps") {
			keep, next, answer := len(live), w.Turn(fmt.Sprint("word", i)), fmt.Sprintf("%d is the answer.", i)
			switch {
			case step == "compact":
				w.Write(path, Opening("s", live...))
			case step == "trim" && keep > 1:
				live = live[1:]
				w.Write(path, Opening("s", live...))
			case step == "delete":
				w.OK(os.Remove(path))
				w.Sync()
				fallthrough
			case step == "blank":
				live = nil
				w.Write(path, Opening("s"))
			case step == "edit" && keep > 0:
				keep = rapid.IntRange(0, keep-1).Draw(rt, "keep")
			case step == "retry" && keep > 0:
				keep, next = keep-1, live[keep-1]
			}
			if step == "append" || step == "edit" || step == "retry" {
				lost := len(conversation) - len(live)
				live, answers = append(live[:keep], Answered(next, answer)), append(answers, answer)
				conversation = append(conversation[:lost+keep], promptOf(next))
				w.Extend(path, Resend(keep, live[keep]))
			}
			w.Sync()
			session := w.Show("s")
			got := Each(session.AllTurns(), func(turn chat.Turn) string { return turn.Answer })
			if !slices.Equal(Prompts(session.Turns), conversation) || !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(answers))) {
				rt.Fatalf("after step %d: %q with the answers %q, want %q with %q", i, Prompts(session.Turns), got, conversation, answers)
			}
		}
		synced := Line(w.Show("s"))
		w.DropCache()
		if rebuilt := Line(w.Show("s")); rebuilt != synced {
			rt.Fatalf("synced:  %srebuilt: %s", synced, rebuilt)
		}
	})
}

func promptOf(request Obj) string {
	message, _ := request["message"].(Obj)
	return fmt.Sprint(message["text"])
}

package engine_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"cce/engine/chat"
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
		w := newWorld(t)
		defer w.shut()
		path, live := w.log("s"), w.turns("first")
		w.write(path, opening("s", live...))
		w.sync()
		answers, conversation := []string{"About first."}, []string{"first"}
		for i, step := range rapid.SliceOfN(steps, 4, 12).Draw(rt, "steps") {
			keep, next, answer := len(live), w.turn(fmt.Sprint("word", i)), fmt.Sprintf("%d is the answer.", i)
			switch {
			case step == "compact":
				w.write(path, opening("s", live...))
			case step == "trim" && keep > 1:
				live = live[1:]
				w.write(path, opening("s", live...))
			case step == "delete":
				w.ok(os.Remove(path))
				w.sync()
				fallthrough
			case step == "blank":
				live = nil
				w.write(path, opening("s"))
			case step == "edit" && keep > 0:
				keep = rapid.IntRange(0, keep-1).Draw(rt, "keep")
			case step == "retry" && keep > 0:
				keep, next = keep-1, live[keep-1]
			}
			if step == "append" || step == "edit" || step == "retry" {
				lost := len(conversation) - len(live)
				live, answers = append(live[:keep], answered(next, answer)), append(answers, answer)
				conversation = append(conversation[:lost+keep], promptOf(next))
				w.extend(path, resend(keep, live[keep]))
			}
			w.sync()
			session := w.show("s")
			got := each(session.AllTurns(), func(turn chat.Turn) string { return turn.Answer })
			if !slices.Equal(prompts(session.Turns), conversation) || !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(answers))) {
				rt.Fatalf("after step %d: %q with the answers %q, want %q with %q", i, prompts(session.Turns), got, conversation, answers)
			}
		}
		synced := line(w.show("s"))
		w.dropCache()
		if rebuilt := line(w.show("s")); rebuilt != synced {
			rt.Fatalf("synced:  %srebuilt: %s", synced, rebuilt)
		}
	})
}

func promptOf(request obj) string {
	message, _ := request["message"].(obj)
	return fmt.Sprint(message["text"])
}

package merge

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cce/engine/chat"
)

// anyInput draws a reading of any format and session, with the oddities that readers give.
func anyInput(t *rapid.T, generation int) Input {
	format := rapid.SampledFrom([]chat.Format{
		chat.FormatTranscript, chat.FormatTranscript, chat.FormatLog, chat.FormatCLI, chat.FormatRaven,
		chat.FormatSnapshot, chat.FormatLegacy, chat.FormatExport,
	}).Draw(t, "format")
	sessions := rapid.SampledFrom([]string{"s", "t", "u", derived})
	session := sessions.Draw(t, "session")
	path := fmt.Sprint(format, rapid.IntRange(0, 1).Draw(t, "folder"))
	in := input(format, session, path, generation, rapid.StringMatching(`f?[aA]?[bB]?c?d?e?`).Draw(t, "turns"))
	sometimes := func(label string) bool { return rapid.IntRange(0, 4).Draw(t, label) == 4 }
	for i := range in.Turns {
		turn := &in.Turns[i]
		if turn.Prompt == "" {
			turn.ID = "reply-" + turn.ID // it begins with another event than the whole turn does
		}
		if sometimes("no id") {
			turn.ID = ""
		}
		if sometimes("no time") {
			turn.Time = 0
		}
		if sometimes("unfinished") {
			turn.State, turn.Parts = chat.Running, nil
		} else if sometimes("retried") {
			turn.Parts = []chat.Part{{Type: chat.TextPart, Text: "another " + turn.Answer}}
		}
		if format == chat.FormatLog && sometimes("placed") {
			turn.Trace.Place = rapid.IntRange(1, 4).Draw(t, "place")
		}
		turn.Trace.Line, turn.Trace.Replayed = i+1, format == chat.FormatTranscript && sometimes("replayed")
	}
	if len(in.Turns) > 0 && sometimes("a turn twice") {
		in.Turns = append(in.Turns, rapid.SampledFrom(in.Turns).Draw(t, "repeated"))
	}
	chat.Identify(in.Turns)
	in.Torn, in.FirstLines = sometimes("torn"), rapid.IntRange(0, 3).Draw(t, "first lines")
	if format == chat.FormatTranscript {
		return in
	}
	in.Conversations = rapid.SliceOfN(sessions, 0, 2).Draw(t, "conversations")
	if sometimes("forked") {
		in.Title = "Forked: ask"
	}
	if format == chat.FormatLog && len(in.Turns) > 0 {
		in.Headless, in.Emptied = sometimes("headless"), sometimes("emptied")
		in.Dropped = logOf(path, 1, rapid.StringMatching(`a?c?g?`).Draw(t, "dropped")).Turns
		if in.Emptied {
			in.Dropped = append(in.Dropped, in.Turns...)
		}
		for i := range in.Dropped {
			in.Dropped[i].Trace.Overwritten = rapid.IntRange(0, 2).Draw(t, "overwritten")
		}
	}
	return in
}

func TestAnyMixOfReadingsMergesWithoutLoss(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			var inputs []Input
			for i := range rapid.IntRange(1, 7).Draw(t, "inputs") {
				inputs = append(inputs, anyInput(t, i+1))
			}
			if rapid.Bool().Draw(t, "a file twice") {
				copied := rapid.SampledFrom(inputs).Draw(t, "copied")
				copied.Machine = "other"
				inputs = append(inputs, copied)
			}
			before := fmt.Sprint(inputs)
			sessions := Sessions(inputs, nil)
			if fmt.Sprint(inputs) != before {
				t.Fatal("merging changed its inputs")
			}
			if again := Sessions(rapid.Permutation(inputs).Draw(t, "order"), nil); !reflect.DeepEqual(again, sessions) {
				t.Fatalf("reordered: %s, want %s", outline(again), outline(sessions))
			}
			checkNothingIsLost(t, inputs, sessions)
		}
	})
}

func checkNothingIsLost(t *rapid.T, inputs []Input, sessions []chat.Session) {
	var all []chat.Turn
	for _, session := range sessions {
		ids := map[string]bool{}
		for _, turn := range session.AllTurns() {
			if ids[turn.ID] {
				t.Fatalf("%s is there twice in %s", turn.ID, outline(sessions))
			}
			ids[turn.ID], all = true, append(all, turn)
		}
	}
	for _, in := range inputs {
		for _, turn := range slices.Concat(in.Turns, in.Dropped) {
			// A transcript's answer gives way to the chat's own.
			answer := turn.Answer
			if in.Format == chat.FormatTranscript {
				answer = ""
			}
			found := slices.ContainsFunc(all, func(kept chat.Turn) bool {
				return strings.Contains(kept.Prompt, turn.Prompt) && strings.Contains(kept.Answer, answer)
			})
			if !found {
				t.Fatalf("%q, %q of %s is not in %s", turn.Prompt, turn.Answer, in.Path, outline(sessions))
			}
		}
	}
}

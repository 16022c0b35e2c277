package vscode

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cce/engine/chat"
	"cce/engine/source/internal/wire"
)

// TestMain fixes the seed; -rapid.seed overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestReplayEqualsNaiveModelAtAnyCut(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		type modelled struct {
			id    string
			parts []string
		}
		var state []modelled
		log := opening
		ends, wants := []int{0}, []string{""}
		for step := range rapid.IntRange(1, 20).Draw(t, "steps") {
			word := rapid.StringMatching(`[a-zé日]{1,4}`).Draw(t, "word")
			if at := rapid.IntRange(0, len(state)).Draw(t, "at"); at == len(state) || rapid.Bool().Draw(t, "resend") {
				state = append(state[:at], modelled{fmt.Sprint("r", step), []string{word}})
				log += fmt.Sprintf(`{"kind":2,"k":["requests"],"i":%d,"v":[%s]}`+"\n", at, finished(state[at].id, word))
			} else {
				keep := rapid.IntRange(0, len(state[at].parts)).Draw(t, "keep")
				state[at].parts = append(state[at].parts[:keep], word)
				log += fmt.Sprintf(`{"kind":2,"k":["requests",%d,"response"],"i":%d,"v":[{"value":%q}]}`+"\n", at, keep, word)
			}
			var turns []chat.Turn
			for _, request := range state {
				turns = append(turns, chat.Turn{ID: request.id, Answer: strings.Join(request.parts, "")})
			}
			ends, wants = append(ends, len(log)-1), append(wants, answers(turns))
		}
		cut, want := rapid.IntRange(0, len(log)).Draw(t, "cut"), ""
		for i, end := range ends {
			if end <= cut {
				want = wants[i]
			}
		}
		got, err := ReadLog(strings.NewReader(log[:cut]), wire.Options{})
		if err != nil || answers(got.Turns) != want || len(got.Warnings) > 0 {
			t.Fatalf("got %q, %v, %v; want %q", answers(got.Turns), got.Warnings, err, want)
		}
	})
}

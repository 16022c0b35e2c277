package demo_test

import (
	"strings"
	"testing"
	"time"

	"cce/engine/demo"
	. "cce/engine/enginetest"
)

func TestAChatSavedAgainOnlyGrows(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	chat, now := demo.Chat{ID: "s", Project: "shop", Ago: time.Hour, Turns: []demo.Turn{Said("One?", "Yes.")}}, w.Pass(0)
	before := w.Read(Must(chat.Write(w.Path(".config/Code/User"), now)))
	chat.Turns = append(chat.Turns, Said("Two?", "No."))
	after := w.Read(Must(chat.Write(w.Path(".config/Code/User"), now)))
	w.Equal("the log kept its start", strings.HasPrefix(after, before), true)
	w.Sync()
	w.WantTurns("s", "One?", "Two?")
}

func TestStepsAndEditsReadAsTheEditorsDo(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	edited := demo.Turn{Prompt: "Run the tests", Edited: true, Steps: []demo.Step{
		{Run: "go test", Exit: 1, Output: "FAIL"}, {Edit: "retry.go", Old: "tries := 1", New: "tries := 3"}, {Say: "Mended."},
	}}
	w.Chat("s", "shop", time.Hour, Said("Run it", "What?"), edited)
	w.WantTurns("s", "Run the tests")
	w.WantSuperseded("Run it")
	w.Holds("the turn", Line(w.Show("s").Turns[0]), "go test", "FAIL", "retry.go", "tries := 3", "Mended.")
}

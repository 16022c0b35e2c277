package window_test

import (
	"strings"
	"testing"
	"time"

	"cce/engine/demo"
	. "cce/engine/enginetest"
	"cce/engine/usage"
	"cce/engine/window"
)

func TestALogOverSeveralDaysHasItsDates(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Chat("old", "shop", 72*time.Hour, Said("Add a cart", "Added a cart."))
	w.Chat("new", "shop", 24*time.Hour, Said("Add a feed", "Added a feed."))
	made := Must(w.Windows.Add(t.Context(), window.PastWindow{From: "5d"})).Window
	log := Must(w.Windows.WorkLog(t.Context(), made.ID))
	w.Holds("the log", log.Markdown, made.Started.Local().Format("2006-01-02 15:04")+" to "+made.Closed.Local().Format("2006-01-02 15:04"))
	w.Equal("sessions", len(log.Sessions), 2)
	for _, part := range log.Sessions {
		w.Holds("the log", log.Markdown, "### "+part.Session.Title+" · Copilot · "+part.Turns[0].Time.Day()+"\n")
	}
}

func TestAWindowCostsWhatUsageSays(t *testing.T) {
	t.Parallel()
	w, ctx := New(t, nil), t.Context()
	paid := func(prompt string) Obj {
		return With(With(With(w.Turn(prompt), "modelId", "gpt-4o"), "promptTokens", 1_000_000), "completionTokens", 100_000)
	}
	id := w.StartWindow("work")
	path := w.Write(w.LogPath("s"), Opening("s", paid("regretted")))
	w.Sync()
	w.Extend(path, Resend(0, paid("apple")))
	w.CloseWindow()
	log, total := Must(w.Windows.WorkLog(ctx, id)), Must(w.Usage.Report(ctx, usage.Request{})).Total
	w.Equal("cost", log.Cost, total)
	w.Equal("turns and replaced ones", []int{log.Cost.Turns, log.Cost.Replaced}, []int{1, 1})
	w.Equal("tokens out", *log.Usage.OutputTokens, int64(200_000))
	w.Holds("the log", log.Markdown, "1 turn · about $7.00", "(estimated)")
}

func TestALogNamesEachFailureOnceAndNoHomeFolder(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	fails := demo.Step{Run: "go test ./pay", Exit: 1}
	w.Chat("s", "shop", time.Hour, demo.Turn{Prompt: "Mend it", Steps: []demo.Step{fails, {Edit: "main.go", New: "a\n"}, fails, fails}})
	w.Chat("t", "blog", time.Hour, demo.Turn{Prompt: "Mend that", Steps: []demo.Step{{Edit: "main.go", New: "a\n"}}})
	w.Write(w.LogPath("u"), Opening("u", Editing(w.Turn("And my notes"), "/home/alice/notes/todo.md", "a\n")))
	w.Pass(time.Hour)
	log := Must(w.Windows.WorkLog(t.Context(), Must(w.Windows.Add(t.Context(), window.PastWindow{From: "1d"})).Window.ID))
	w.Holds("the log", log.Markdown, "- `main.go` (shop)\n", "- `main.go` (blog)\n", "- `todo.md` (shop)\n",
		"### Commands that failed\n\n- `go test ./pay` (3 times, exit 1)\n")
	w.Equal("the log names the user", strings.Contains(log.Markdown, "alice"), false)
	w.Equal("failures in the API", len(log.Failed), 3)
}

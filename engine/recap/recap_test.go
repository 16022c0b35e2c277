package recap_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"cce/engine/chat"
	"cce/engine/demo"
	. "cce/engine/enginetest"
	"cce/engine/model/modeltest"
	"cce/engine/query"
	"cce/engine/recap"
	"cce/engine/reply"
	"cce/engine/window"
)

func did(prompt, answer string, steps ...demo.Step) demo.Turn {
	return demo.Turn{Prompt: prompt, Steps: append(steps, demo.Step{Say: answer})}
}

func edited(name string) demo.Step { return demo.Step{Edit: name, Old: "a\n", New: "b\nc\n"} }

func write(w *World, request recap.Request) string {
	w.T.Helper()
	return Must(w.Recaps.Write(w.T.Context(), request)).Markdown
}

func lacks(w *World, text string, words ...string) {
	w.T.Helper()
	for _, word := range words {
		if strings.Contains(text, word) {
			w.T.Errorf("the recap has %q:\n%s", word, text)
		}
	}
}

func refunds(w *World) {
	w.Chat("s", "shop", 3*time.Hour,
		Said("Should the handler check the key before or after taking the lock? *tag: decision* *tag: locks*",
			"Good question. There are two ways.\n\nI recommend checking after the lock. Shall I change it?"),
		did("yes", "Done! I've moved the key check under the lock.", demo.Step{Say: "Let me look."}, edited("pay.go"),
			demo.Step{Run: "go test ./pay", Exit: 1, Output: "FAIL"}),
		did("continue", "Added a test for the race.", edited("pay_test.go"), demo.Step{Run: "go test ./...", Output: "ok"},
			demo.Step{Run: "git commit -am 'Lock first'", Output: "[main 1234567] Lock first"},
			demo.Step{Run: "npm test", Exit: 1, Output: "2 failed, 5 passed"}),
		Said("thanks", "You're welcome!"),
		demo.Turn{Prompt: "Document the new rule", Error: "Sorry, your request failed."})
}

func TestARecapOfAWindow(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	refunds(w)
	w.Chat("earlier", "shop", 9*time.Hour, did("Add a cart", "Added a cart.", edited("cart.go")))
	Must(w.Windows.Add(t.Context(), window.PastWindow{Name: "Double refunds", Workspace: chat.AllKey, From: "4h"}))
	got, cost, _ := strings.Cut(write(w, recap.Request{Window: "last"}), "\n### Cost\n\n")
	w.Equal("recap", strings.Split(got, "\n"), []string{
		"## Double refunds", "",
		"### Done", "", "- Moved the key check under the lock.", "- Added a test for the race.", "",
		"### Decided", "", "- Should the handler check the key before or after taking the lock? → I recommend checking after the lock.", "",
		"### Changed", "", "- `pay.go` (+2 −1)", "- `pay_test.go` (+2 −1)", "- Commit 1234567: Lock first",
		"- `go test ./pay` failed, then passed.", "",
		"### Still open", "", "- `npm test` still fails (2 failed, 5 passed).", "- Not finished: Document the new rule", "",
	})
	w.Holds("cost", cost, "5 turns in 1 session")

	Must(w.Marks.Tag(t.Context(), query.Ref{Session: "s"}, "payments", false))
	log := Must(w.Windows.WorkLog(t.Context(), "last")).Markdown
	w.Holds("log", log, "- yes\n  - → Moved the key check under the lock.\n  - pay.go +2 −1 · `go test ./pay` failed\n",
		"- **payments**: About s (the whole session)\n- **decision**, **locks**: Should the handler")
	moments := Must(w.Timeline.Moments(t.Context(), []string{"lock*"}, query.Scope{}, query.Page{})).Moments
	w.Equal("moment", []any{len(moments), moments[0].Tag, moments[0].Tags, moments[0].Outcome.Gist},
		[]any{1, "locks", []string{"decision", "locks"}, "I recommend checking after the lock."})
}

func TestATagGivenLaterShowsWhatWasDecided(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Chat("s", "shop", time.Hour,
		Said("Look into queues", "Three queues are in use across the services today, and none retries.\n\nGo with NATS."))
	Must(w.Marks.Tag(t.Context(), query.Ref{Session: "s", Turn: "1"}, "decision", false))
	w.Equal("gist", Must(w.Timeline.Moments(t.Context(), nil, query.Scope{}, query.Page{})).Moments[0].Outcome.Gist, "Go with NATS.")
	w.Holds("recap", write(w, recap.Request{Since: "2h"}), "### Decided\n\n- Look into queues → Go with NATS.")
}

func TestWhichTurnsARecapHas(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Chat("old", "shop", 9*24*time.Hour, did("Add a cart", "Added a cart.", edited("cart.go")))
	w.Chat("last", "blog", 4*24*time.Hour, did("Add a feed", "Added a feed.", edited("feed.go")))
	plain := write(w, recap.Request{})
	w.Holds("the last day of work", plain, "Added a feed.")
	lacks(w, plain, "cart")
	w.Holds("two projects", write(w, recap.Request{Since: "30d"}), "- **shop**: Added a cart.", "- **blog**: `feed.go` (+2 −1)")
	lacks(w, write(w, recap.Request{Since: "30d", Project: "shop"}), "feed")
	lacks(w, write(w, recap.Request{Since: "30d", Until: "6d"}), "feed")
	day := w.Show("last").Turns[0].Time.Local()
	oneDay := write(w, recap.Request{Since: day.Format(time.DateOnly), Until: day.Format(time.DateOnly)})
	w.Holds("a day from its start to its end", oneDay, "Added a feed.", day.Format("2 January")+"\n")
	w.Holds("the last day up to an end", write(w, recap.Request{Until: day.Format(time.DateOnly)}), "Added a feed.")
	w.Holds("no turn", write(w, recap.Request{Branch: "nowhere"}), "No chats.")
	w.Refused(reply.BadRequest, ErrOf(w.Recaps.Write(t.Context(), recap.Request{Since: "soonish"})), "soonish")
	w.Refused(reply.NotFound, ErrOf(w.Recaps.Write(t.Context(), recap.Request{Window: "nope"})))
}

func TestACopyCountsOnce(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	first := With(Answered(Editing(w.Turn("Add a cart"), "/src/shop/cart.go", "a\n"), "Added a cart."), "responseId", "response_1")
	w.Write(w.LogPath("s"), Opening("s", first))
	w.Write(w.LogPath("fork"), Opening("fork", first, w.Turn("And a feed")))
	w.Sync()
	w.Equal("turns", Must(w.Recaps.Write(t.Context(), recap.Request{Since: "2000"})).Turns, 2)
}

func TestARecapStaysShort(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	for project := range 8 {
		var turns []demo.Turn
		for i := range 12 {
			name := fmt.Sprintf("file%d.go", i)
			turns = append(turns, did("Which way for "+name+"? *tag: decision*", "Rewrote "+name+strings.Repeat(" and more", 60)+".",
				edited(name), demo.Step{Run: "pytest " + name, Exit: 1}))
		}
		w.Chat(fmt.Sprint("s", project), fmt.Sprint("project", project), 5*time.Hour, turns...)
	}
	got := write(w, recap.Request{Since: "1d"})
	if lines := strings.Count(got, "\n"); lines > 55 || len(got) > 5000 {
		t.Errorf("%d lines and %d bytes:\n%s", lines, len(got), got)
	}
	w.Holds("what is left out", got, "And 86 more changes.", "And 90 earlier decisions.", "And 3 more projects.")
}

func TestSecretsAndMarkupStayOut(t *testing.T) {
	t.Parallel()
	server := modeltest.Start(t, modeltest.Step{Text: "```markdown\n## Polished\n```"})
	w := New(t, server.Env())
	token := "ghp_" + strings.Repeat("aB3dE6gH9", 4)
	w.Chat("s", "shop", time.Hour,
		Said("Log in with password=Zq81xLm04pWv <private>walrus</private>", "ok"),
		did("Store it", "Stored Zq81xLm04pWv in the vault, as @alice asked.", edited("vault.go")),
		did(strings.Repeat("a", 160)+"="+token, "Done.", edited("key.go"), demo.Step{Run: "TOKEN=1 pytest --key " + token, Exit: 1}),
		did("Escape <img src=x> and a*b*c in _names_ and ~~these~~ &amp; snake_case", "Done.", edited("html.go")))
	got := write(w, recap.Request{Session: "s"})
	lacks(w, got, "Zq81", "ghp_", "walrus")
	w.Holds("recap", got, "Stored [MASKED] in the vault, as `@alice` asked.", `\<img src=x> and a\*b\*c`, `\~\~these\~\~ \&amp; snake_case`)
	w.Equal("requests unasked", len(server.Requests()), 0)

	polished := Must(w.Recaps.Polish(t.Context(), recap.Request{Session: "s"}))
	w.Equal("polished", []string{polished.Markdown, polished.PolishedBy}, []string{"## Polished\n", modeltest.Name})
	w.Holds("the request", server.Requests()[0], "in the vault")
	lacks(w, server.Requests()[0], "Zq81", "ghp_", "walrus")
}

func TestPolishNeedsAModel(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Refused(reply.NoModel, ErrOf(w.Recaps.Polish(t.Context(), recap.Request{})))
}

func TestAnAnswerThatCannotStandAloneFollowsItsRequest(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Chat("s", "shop", time.Hour,
		did("A timeout makes us send the refund again. Make it safe to retry.\nKey refunds on the order *tag: decision*",
			"Old rows need a backfill.", edited("pay.go")),
		did("Boxes should start closed", "Boxes now start closed.", edited("box.go")))
	w.Holds("recap", write(w, recap.Request{Session: "s"}),
		"- A timeout makes us send the refund again. Make it safe to retry → Old rows need a backfill.\n- Boxes now start closed.\n",
		"### Decided\n\n- Key refunds on the order\n")
}

func TestNoFailingTestGoesUnmentioned(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	fails := func(command string) demo.Step { return demo.Step{Run: command, Exit: 1} }
	token := "ghp_" + strings.Repeat("aB3dE6gH9", 4)
	w.Chat("s", "shop", time.Hour,
		did("Run them all", "Some fail.", fails("cargo test"), fails("npm test"), fails("pytest a.py --key "+token), fails("pytest b.py"),
			fails("go test ./a"), fails("go test ./b"), fails("go test ./mended")),
		did("Try again", "Some still fail.", demo.Step{Run: "go test ./mended", Output: "ok"}, fails("go test ./b"), fails("go test ./c")))
	got := write(w, recap.Request{Session: "s"})
	w.Holds("recap", got, "- `go test ./c` still fails, as do `go test ./b` and 1 more test command.\n",
		"- `pytest b.py` still fails, as does `pytest a.py", "- `npm test` still fails.\n- And 1 more open item.\n")
	lacks(w, got, "ghp_")
}

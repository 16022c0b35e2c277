package web_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"

	"cce/engine/demo"
)

func TestBrowserReaderShowsEveryKindOfPart(t *testing.T) {
	t.Parallel()
	b := newDemoSite(t).open("/sessions/5d2e")
	b.until(`document.querySelector(".diagram img")?.naturalWidth > 100`)
	b.sees(".t-keyword", "func")
	b.sees(".diff .removed", "time.Now()")
	b.sees(".ansi1", "error:")
	b.sees(".bad", "exit 2")
	b.sees("td", "waiting")
	b.click("summary", "Thought for")
	b.sees(".thinking .prose", "Nine seconds")
	b.click("summary", "Read 2 files")
	b.click(".nested summary", "client.go")
	b.sees("pre", "requestTimeout")
	b.click(".code:not(.diagram) button", "Copy")
	b.copied("func refundKey")

	b.click(".versions a", "‹")
	b.sees(".replaced", "Redis")
	b.click(".versions a", "›")
	b.sees(".versions", "version 2 of 2")
	b.click("a", "Focus")
	b.lacks(".step", "")
	b.sees(".prose", "need a backfill")
	b.until(finder("a", "Open in VS Code") + `.href.startsWith("vscode://file/home/dev/src/billing?session=vscode-chat-session%3A%2F%2Flocal%2F")`)

	b.visit("/sessions/a7c4")
	b.sees(".notice.question", "Answer: One transaction")
	b.sees(".todos .done", "Add the column")
	b.click("summary", "Find every reader")
	b.sees(".nested summary", "nightly.sql")

	b.visit("/sessions/91be")
	b.sees(".math.display .katex", "")
	b.sees(".prose li:has(input:checked)", "Exact titles")
	b.visit("/sessions/68f1")
	b.sees(".prose", "At $5 and $6 per million")
	b.sees(".notice.error", "rate limited")
	b.until(`!window.katex && !window.mermaid`)
}

func TestBrowserMarksATurnAndUndoesIt(t *testing.T) {
	t.Parallel()
	b := newSite(t, refundChat()).open("/sessions/refunds")
	b.press(input.KeyJ, input.KeyB)
	b.sees(".turn .bookmark", "★")
	b.press(input.KeyT)
	b.submit("Slow")
	b.sees(".turn .chip.tag", "slow")
	b.until(`document.querySelector("#tag-names option")?.value === "slow"`)
	b.click(".turn .chip.tag button", "×")
	b.lacks(".turn .chip.tag", "")

	b.click(".turn summary", "Note")
	b.write("ask the provider")
	b.click(".turn button", "Save note")
	b.sees(".turn .note", "ask the provider")
	b.click(".turn .bookmark", "★")
	b.lacks(".turn .note", "")
	b.click(".turn .bookmark", "☆")
	b.sees(".turn .note", "ask the provider")

	b.click(".turn button", "Copy")
	b.copied("The queue is polled")
	b.click(".turn a", "Link")
	b.copied("/sessions/refunds?turn=request_refunds-1#turn-")
	b.click("#session-head summary", "⋯")
	b.submit("Slow refunds")
	b.sees("h1", "Slow refunds")

	b.click(".turn summary", "Action")
	b.submit("Poll faster")
	b.sees("#toasts", "Added action")
	b.click(".side a", "Moments")
	b.click(".tabs a", "Actions")
	b.click(".tick", "")
	b.sees(".struck", "Poll faster")
	b.click("main a", "Slow refunds")
	b.sees(".turn", "Why are refunds slow?")
}

func TestBrowserOpensALongSessionAnywhere(t *testing.T) {
	t.Parallel()
	chat := demo.Chat{ID: "long", Project: "p", Ago: 300 * time.Hour}
	for n := 1; n <= 3000; n++ {
		chat.Turns = append(chat.Turns, said(fmt.Sprintf("prompt %d.", n), "ok"))
	}
	chat.Turns[2899].Steps = []demo.Step{{Read: "big.txt", Output: strings.Repeat("filler line\n", 900) + "the Buried: \"treasure\"\n"}}
	b := newSite(t, chat).open("/sessions/long?turn=1500")
	b.sees(".turn", "prompt 1500.")
	b.until(`document.querySelectorAll(".turn").length < 50`)
	b.until(`document.querySelector(".outline [aria-current]").offsetTop - document.querySelector(".outline").offsetTop - document.querySelector(".outline").scrollTop > 0`)
	b.press(input.KeyJ, input.KeyK)
	b.sees(".turn.current", "prompt 1499.")
	b.click("a", "Show earlier turns")
	b.sees(".turn", "prompt 1490.")
	b.eval(`scrollTo(0, document.body.scrollHeight)`)
	b.sees(".turn", "prompt 1525.")

	b.click("input[name=find]", "")
	b.write(`buried: "TREASURE"`)
	b.click("#found a", "Turn 2900")
	b.until(`((box) => box.top > 0 && box.bottom < innerHeight && box.width > 0)([...CSS.highlights.get("found")][0].getBoundingClientRect())`)

	// Enter does not follow a hit of what was typed before.
	b.click("input[name=find]", "")
	b.write("treasure")
	b.sees("#found a", "Turn 2900")
	b.eval(`((box) => { box.value = "absent"; box.form.requestSubmit() })(document.querySelector("input[name=find]"))`)
	b.sees("#found", "Not in this session")
}

func TestBrowserFollowsALiveSession(t *testing.T) {
	t.Parallel()
	var picture bytes.Buffer
	must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 7, 5))))
	chat := refundChat()
	s := newSite(t, chat)
	b := s.open("/sessions/refunds")
	chat.Turns = append(chat.Turns, demo.Turn{Prompt: "Look at this", Image: picture.Bytes()})
	s.save(chat)
	b.sees(".outline", "Look at this")
	b.until(`document.querySelector(".attachments img")?.naturalWidth === 7`)
	chat.Turns = append(chat.Turns, demo.Turn{Prompt: "No, at that", Edited: true})
	s.save(chat)
	b.sees(".turn", "version 2 of 2")
	b.until(`document.querySelectorAll(".turn").length === 2`)
}

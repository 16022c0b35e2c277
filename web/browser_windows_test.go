package web_test

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"

	"cce/engine/demo"
)

func TestBrowserMainJob(t *testing.T) {
	t.Parallel()
	chat := refundChat()
	s := newSite(t, chat)
	b := s.open("/")
	b.sees(".loose", "Refund questions")

	b.click("button", "Start window")
	b.sees(".running", "All projects · 0 turns")
	chat.Turns = append(chat.Turns, said("Poll every second instead *tag: Decision*", "Done: see `computeIdempotencyKeyV2`."))
	s.save(chat)
	b.sees(".running", "1 turn")
	b.click("button", "Close window")
	b.lacks(".running", "")

	b.click(".window .name", "Refund questions")
	b.sees("#turns > .turn:first-of-type", "Poll every second instead")
	b.click("#session-head .bookmark", "☆")
	b.sees("#session-head .bookmark", "★")
	b.click(".side a", "Moments")
	b.click(".tabs a", "Bookmarks")
	b.sees("main .card", "Refund questions")

	b.press(input.Slash)
	b.submit("tag:decision window:last")
	b.sees("h1", "1 turn in 1 session")
	b.click(".side a", "Moments")
	b.sees("main .card", "Poll every second instead")
	b.click("main .card a", "Window of")

	b.click("summary", "Edit")
	b.submit("Faster polling")
	b.sees("h1", "Faster polling")
	b.click("button", "Copy log")
	b.copied("**decision**: Poll every second instead")
	b.click("button", "Delete")
	b.sees(".loose", "Poll every second instead")
	b.click("#toasts button", "Undo")
	b.sees("h1", "Faster polling")
}

func TestBrowserStartsANamedWindowInAChosenProject(t *testing.T) {
	t.Parallel()
	b := newSite(t, refundChat()).open("/usage")
	b.click(".split summary", "")
	b.write("Refunds")
	b.eval(`document.querySelector(".split select").selectedIndex = 1`)
	b.press(input.Enter)
	b.click(".running a", "Refunds")
	b.sees("main .chip", "billing")
	b.until(`/^\d\d:\d\d$/.test(document.querySelector(".timer").textContent)`)
}

func TestBrowserMakesAWindowOfAStretchAndLeavesASessionOut(t *testing.T) {
	t.Parallel()
	tagged, other := refundChat(), refundChat()
	other.ID, other.Title, other.Turns = "lunch", "Where to eat", []demo.Turn{said("Where shall we eat?", "The noodle bar is open.")}
	for i := range 30 {
		tagged.Turns[0].Prompt += fmt.Sprintf(" *tag: a-rather-long-name-%d*", i)
	}
	other.Ago -= time.Minute
	b := newSite(t, tagged, other).open("/")
	const fits = `[...document.querySelectorAll("main .chip")].every((chip) => chip.getBoundingClientRect().right <=
		chip.closest(".entry, .card, aside, main").getBoundingClientRect().right)`
	b.until(fits)
	b.click("button", "Make window")
	b.lacks(".loose", "")
	b.click("#toasts button", "Undo")
	b.click("button", "Make window")
	b.click(".window h3 a", "Refund questions")
	b.until(fits + ` && document.querySelectorAll(".prompt-entry").length === 2`)
	b.sees(".prompt-entry .gist", "The noodle bar is open.")
	b.click(".card:last-of-type button", "Leave out")
	b.sees(".listed", "Where to eat")
	b.lacks(".card", "Where to eat")
	b.click("button", "Put back")
	b.sees(".card", "Where to eat")
}

func TestBrowserTimelineFiltersAndScrolls(t *testing.T) {
	t.Parallel()
	var chats []demo.Chat
	for day := range 40 {
		name := "day" + string(rune('A'+day/26)) + string(rune('a'+day%26))
		chats = append(chats, demo.Chat{ID: name, Title: name, Project: "old", Ago: time.Duration(day+2) * 24 * time.Hour, Turns: []demo.Turn{said("hello", "hi")}})
	}
	tagged := refundChat()
	tagged.Turns[0].Prompt += " *tag: perf*"
	b := newSite(t, append(chats, tagged)...).open("/")
	b.lacks(".entry", "dayBn")
	b.eval(`scrollTo(0, document.body.scrollHeight)`)
	b.sees(".entry", "dayBn")

	onlyOne := func(title string) {
		t.Helper()
		b.until(`document.querySelectorAll(".entry").length === 1`)
		b.sees(".entry", title)
		b.eval(`history.back()`)
		b.sees(".entry", "dayAb")
	}
	b.click("aside .chip", "perf")
	onlyOne("Refund questions")
	b.click(".projects a", "billing")
	onlyOne("Refund questions")
	b.click(".heat a", "1 turn")
	onlyOne("dayBn")
}

func TestBrowserKeepsItsPlaceInALongList(t *testing.T) {
	t.Parallel()
	var chats []demo.Chat
	for i := range 60 {
		name := fmt.Sprint("chat-", i+1)
		chats = append(chats, demo.Chat{ID: name, Title: name, Project: "old", Ago: time.Duration(i+1) * time.Hour, Turns: []demo.Turn{said("hello", "hi")}})
	}
	b := newSite(t, chats...).open("/sessions")
	b.eval(`scrollTo(0, document.body.scrollHeight)`)
	b.sees("#list > tr", "chat-60")
	b.eval(`document.querySelector("#list > tr:last-child button").click()`)
	b.until(`document.querySelector("#list > tr:nth-child(60) [aria-pressed=true]") !== null`)
	b.until(`history.state?.place !== undefined`)
	b.click("#list a", "chat-60")
	b.sees("h1", "chat-60")
	b.eval(`history.back()`)
	b.until(`document.querySelector("#list > tr:nth-child(60)")?.getBoundingClientRect().top < innerHeight`)
}

func TestBrowserFillsAnEmptyDashboard(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.open("/")
	b.sees("td", filepath.Join(s.home, ".config", "Code", "User"))
	b.click("button", "Open the demo")
	b.until(`location.search === "?the-demo"`)
	s.save(refundChat())
	b.sees(".entry", "Refund questions")
}

func TestBrowserSaysWhenTheServerHasGone(t *testing.T) {
	t.Parallel()
	s := newSite(t, refundChat())
	b := s.open("/")
	s.stop()
	b.sees("#failure", "not answering")
	b.click("button", "Start window")
	b.sees("#toasts .failed", "not answering")
	b.visit("about:blank")
	b.takeComplaints()
}

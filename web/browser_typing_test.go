package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"cce/engine/demo"
	"cce/engine/model/modeltest"
)

func (b *tab) holds(selector, value string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`document.readyState === "complete" && document.querySelector(%q)?.value === %q`, selector, value))
}

// settled waits until every form that was sent has been answered, and returns how many there were.
func (b *tab) settled() string {
	b.t.Helper()
	b.until(`!document.querySelector("form.htmx-request")`)
	return b.eval(`window.sent`)
}

func (b *tab) countForms() {
	b.t.Helper()
	b.eval(`(window.sent = 0, addEventListener("htmx:beforeSend", (event) => { window.sent += event.target.matches("form") }))`)
}

// clickAgain is the second click of a double click, wherever the first was.
func (b *tab) clickAgain() {
	b.t.Helper()
	must(b.t, b.Mouse.Click(proto.InputMouseButtonLeft, 2))
}

// stillDown is what a keyboard sends while a key is held.
func (b *tab) stillDown(key input.Key) {
	b.t.Helper()
	event := key.Encode(proto.InputDispatchKeyEventTypeKeyDown, 0)
	event.AutoRepeat = true
	must(b.t, event.Call(b))
}

func threeChats() (chats []demo.Chat) {
	for i, name := range []string{"alpha", "bravo", "delta"} {
		chats = append(chats, demo.Chat{ID: name, Title: name, Project: "shop", Ago: time.Duration(i+1) * time.Hour, Turns: []demo.Turn{said(name+"? *tag: keep*", "Yes.")}})
	}
	return chats
}

func TestBrowserRefusesAStaleEditAndKeepsIt(t *testing.T) {
	t.Parallel()
	s := newSite(t, refundChat())
	s.api("/actions", `{"title":"Poll faster"}`)
	b := s.open("/settings")
	b.click("textarea[name=exclude]", "")
	b.write("diary")
	s.api("/settings", `{"exclude":["payroll"],"capture":"windows"}`)
	b.click("button", "Save settings")
	b.sees(".conflicts .dropped", "payroll")
	b.clickAgain()
	b.holds("[name=exclude]", "diary")
	b.click(".conflicts button", "Use this")
	b.lacks(".conflicts", "")
	b.holds("[name=exclude]", "payroll")
	b.write("payroll\ndiary")
	b.click("button", "Save settings")
	b.sees("#toasts", "Saved the settings")
	b.until(`document.querySelector("[value=windows]").checked`)
	b.click("textarea[name=exclude]", "")
	b.write("payroll\ndiary\ntaxes")
	b.click("button", "Save settings")
	b.until(`document.querySelector("[name=exclude]").defaultValue.includes("taxes")`)
	if got, err := s.engine.Home.Settings(); err != nil || len(got.Exclude) != 3 || got.Capture != "windows" {
		t.Errorf("settings = %+v, %v", got, err)
	}

	b.click(".side a", "Moments")
	b.click(".tabs a", "Actions")
	b.click("summary", "Edit")
	b.write("Mine")
	s.api("/actions/last", `{"title":"Theirs","status":"done"}`)
	b.press(input.Enter)
	b.sees(".conflicts", "Theirs")
	b.click("button", "Save mine instead")
	b.sees(".struck", "Mine")
	b.expectComplaints("409")
}

func TestBrowserActsOnceOnADoubleClick(t *testing.T) {
	t.Parallel()
	s := newSite(t, threeChats()...)
	for _, chat := range threeChats() {
		s.api("/bookmark", `{"session":"`+chat.ID+`"}`)
		s.api("/actions", `{"title":"`+chat.ID+`"}`)
	}
	b := s.open("/")
	for _, c := range []struct{ page, button, text, then string }{
		{"/bookmarks", ".bookmark", "", `document.querySelectorAll("main .card").length === 2`},
		{"/", "aside .tick", "", `document.querySelectorAll("aside .tick").length === 2`},
		{"/actions", ".tick", "", `document.querySelectorAll(".struck").length === 2`},
		{"/knowledge/queue", ".card button", "Reject", `document.querySelectorAll("#list .card").length === 2`},
		{"/usage", "button", "Start window", `document.querySelector(".running")`},
		{"/usage", "button", "Close window", `!document.querySelector(".running")`},
	} {
		b.visit(c.page)
		b.countForms()
		b.click(c.button, c.text)
		b.clickAgain()
		// However late the second click is, it finds something else under it by now.
		b.until(c.then)
		b.clickAgain()
		if sent := b.settled(); sent != "1" || b.eval("location.pathname") != c.page {
			t.Errorf("%s: a double click sent %s forms, and led to %s", c.page, sent, b.eval("location.pathname"))
		}
	}

	// A finger's two taps are not counted by the browser. The clock is stopped, so that they are always quick.
	b.visit("/bookmarks")
	b.countForms()
	b.eval(`performance.now = () => 0`)
	b.click(".bookmark", "")
	b.sees("main .meta", "1 bookmark")
	must(t, b.Mouse.Click(proto.InputMouseButtonLeft, 1))
	if sent := b.settled(); sent != "1" {
		t.Errorf("two taps sent %s forms", sent)
	}
	b.eval(`performance.now = () => 1000`)
	must(t, b.Mouse.Click(proto.InputMouseButtonLeft, 1))
	b.sees("h2", "No bookmarks")
}

func TestBrowserActsOnceOnAHeldKey(t *testing.T) {
	t.Parallel()
	s := newSite(t, threeChats()...)
	for _, chat := range threeChats() {
		s.api("/bookmark", `{"session":"`+chat.ID+`"}`)
	}
	b := s.open("/bookmarks")
	for _, c := range []struct {
		page, focus string
		keys        []input.Key
		then        string
	}{
		{"/bookmarks", "main", []input.Key{input.KeyJ, input.KeyB}, `document.querySelectorAll("main .card").length === 2`},
		{"/knowledge/queue", `[action$="/reject"] button`, []input.Key{input.Enter}, `document.querySelectorAll("#list .card").length === 2`},
		{"/usage", ".split button", []input.Key{input.Enter}, `document.querySelector(".running")`},
	} {
		b.visit(c.page)
		b.countForms()
		b.eval(fmt.Sprintf(`document.querySelector(%q).focus()`, c.focus))
		b.press(c.keys...)
		b.until(c.then)
		b.eval(`performance.now = () => Infinity`)
		b.stillDown(c.keys[len(c.keys)-1])
		if sent := b.settled(); sent != "1" || b.eval("location.pathname") != c.page {
			t.Errorf("%s: a held key sent %s forms, and led to %s", c.page, sent, b.eval("location.pathname"))
		}
	}
	b.visit("/sessions/alpha")
	b.press(input.KeyT)
	b.stillDown(input.KeyT)
	b.holds(".pop[open] [name=name]", "")
}

func TestBrowserKeepsADraft(t *testing.T) {
	t.Parallel()
	chat := refundChat()
	s := newSite(t, chat)
	b := s.open("/sessions/refunds")
	const note = ".turn [name=note]"
	b.click(".turn summary", "Note")
	b.write("ask the provider")
	b.press(input.Escape)
	chat.Turns[0].Steps = append(chat.Turns[0].Steps, demo.Step{Say: "More of the answer."})
	s.save(chat)
	b.sees(".turn", "More of the answer.")
	b.holds(note, "ask the provider")

	b.click(".side a", "Moments")
	b.click(".tabs a", "Actions")
	b.click("[aria-label='New action']", "")
	b.write("Half a thought")
	b.click(".side a", "Knowledge")
	b.click("a", "New card")
	b.click("textarea", "")
	b.write("A **long** text")
	b.click("label", "Pinned")
	b.click(".side a", "Moments")
	b.click(".tabs a", "Actions")
	b.holds("[aria-label='New action']", "Half a thought")
	b.click(".draft button", "Discard")
	b.holds("[aria-label='New action']", "")
	b.eval(`history.go(-2)`)
	b.sees("#preview strong", "long")
	b.click("[name=title]", "")
	b.submit("Kept")
	b.sees(".chip", "pinned")
	b.visit("/knowledge/new")
	b.holds("textarea", "")

	// A draft remembers what it was typed over, though the page that shows it is new.
	s.api("/bookmark", `{"session":"refunds","turn":"1","note":"Theirs"}`)
	b.visit("/sessions/refunds")
	b.click(".turn summary", "Note")
	b.sees(".draft", "not saved")
	b.click(".turn button", "Save note")
	b.sees(".conflicts", "Theirs")
	b.click("button", "Save mine instead")
	b.sees(".turn .note", "ask the provider")
	b.visit("/")
	b.until(`sessionStorage.getItem("cce-drafts") === null`)
	b.expectComplaints("409")
}

func TestBrowserStoresNoPrivateOrForgottenDraft(t *testing.T) {
	t.Parallel()
	s := newSite(t, threeChats()...)
	s.api("/actions", `{"session":"alpha","title":"On alpha"}`)
	b := s.open("/sessions/alpha")
	const stored = `JSON.stringify([{...sessionStorage}, {...localStorage}, history.state])`
	b.click(".turn summary", "Note")
	b.write("alpha's note <PRIVATE>hunter2\n</private> and <private>hunter3")
	b.click(".side a", "Moments")
	b.click(".tabs a", "Actions")
	b.click("summary", "Edit")
	b.write("alpha's action")
	b.visit("/knowledge/queue")
	b.click(".card a", "Edit")
	b.click("[name=title]", "")
	b.write("alpha's card")
	b.visit("/sessions/bravo")
	b.click(".turn summary", "Note")
	b.write("bravo's note")
	b.click(".side a", "Settings")
	b.click("[type=password]", "")
	b.write("hunter4")
	b.click(".side a", "Usage")
	b.sees("h1", "Usage")
	b.expectComplaints("dialog")
	if got := b.eval(stored); strings.Contains(got, "hunter") || strings.Count(got, "alpha's") != 3 || !strings.Contains(got, "[REDACTED] and [REDACTED]") {
		t.Errorf("the browser stores %s", got)
	}
	s.api("/forget", `{"session":"alpha","yes":true}`)
	b.until(`!` + stored + `.includes("alpha")`)
	b.visit("/sessions/bravo")
	b.holds(".turn [name=note]", "bravo's note")
	b.until(`!` + stored + `.includes("alpha")`)
}

func TestBrowserKeepsAQuestion(t *testing.T) {
	t.Parallel()
	server := modeltest.Start(t, modeltest.Step{Status: http.StatusBadRequest}, modeltest.Step{Text: "It is polled."})
	s := newSiteWith(t, server.Env(), refundChat())
	b := s.open("/ask")
	b.submit("Why were refunds slow?")
	b.click("button", "Retry")
	b.sees(".answer", "It is polled.")
	b.lacks("button", "Cancel")

	b.click("textarea", "")
	b.write("And payouts?")
	s.stop()
	b.press(input.Enter)
	b.sees("#toasts .failed", "not answering")
	b.holds("textarea", "And payouts?")
	b.visit("about:blank")
	b.takeComplaints()
}

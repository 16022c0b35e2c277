package web_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"

	"cce/engine/demo"
)

func longChat(turns int) demo.Chat {
	chat := demo.Chat{ID: "long", Project: "p", Ago: 30 * time.Hour}
	for n := 1; n <= turns; n++ {
		chat.Turns = append(chat.Turns, said(fmt.Sprintf("prompt %d.", n), "ok"))
	}
	return chat
}

// resend edits the prompt of a turn and sends it again, as the editor logs that.
func (s *site) resend(path string, number int, prompt string) {
	s.t.Helper()
	s.extend(path, fmt.Sprintf(`{"kind":2,"k":["requests"],"i":%d,"v":[{"requestId":%q,"timestamp":%d,"message":{"text":%q},`+
		`"response":[{"value":"again"}],"modelState":{"value":1}}]}`+"\n", number-1, prompt, time.Now().UnixMilli(), prompt))
}

func TestBrowserFollowsAnEditFarUpALongSession(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	path := s.save(longChat(80))
	s.submit("/sync", "")
	b := s.open("/sessions/long")
	b.sees(".turn", "prompt 20.")
	b.eval(`window.samePage = true`)

	// The turn that the link to later ones starts at.
	s.resend(path, 21, "first-edit")
	b.sees(".turn", "first-edit")
	s.resend(path, 3, "second-edit")
	b.sees(".turn", "version 2 of 2")
	b.until(`document.querySelectorAll(".turn").length === 3 && window.samePage`)
	s.submit("/tag", "session=long&turn=1&name=elsewhere")
	b.sees(".turn .tag", "elsewhere")

	b.visit("/sessions/long?turn=3")
	s.resend(path, 2, "third-edit")
	b.sees(".turn:not(.replaced)", "third-edit")
}

func TestBrowserKeepsTheFocusAsTurnsLoad(t *testing.T) {
	t.Parallel()
	chat := longChat(80)
	chat.Turns[29].Steps = []demo.Step{{Read: "a.txt", Output: "the text"}}
	b := newSite(t, chat).open("/sessions/long?turn=30")
	focusIn := func(text string) {
		t.Helper()
		b.until(fmt.Sprintf(`document.activeElement.closest(".turn")?.textContent.includes(%q)`, text))
	}
	b.eval(`document.querySelector("[data-earlier]").focus()`)
	b.press(input.Enter)
	focusIn("prompt 29.")
	b.eval(`[...document.querySelectorAll("#turns > .more")].at(-1).focus()`)
	focusIn("prompt 50.")
	b.press(input.KeyJ)
	focusIn("prompt 51.")

	// Focus, which hides the steps, stays at the turn that is being read.
	b.eval(`document.querySelector("[data-stays]").click()`)
	b.until(`location.search.includes("focus=true") && document.querySelector(".turn").textContent.includes("prompt 51.")`)
}

func TestBrowserFindStepsThroughItsHits(t *testing.T) {
	t.Parallel()
	chat := longChat(80)
	for _, at := range []int{4, 5, 69} {
		chat.Turns[at].Steps[0].Say = "a needle here"
	}
	b := newSite(t, chat).open("/sessions/long")
	isAt := func(turn string, marked int) {
		t.Helper()
		b.sees("#found [aria-current]", turn)
		b.until(fmt.Sprintf(`document.activeElement.value === "needle" && CSS.highlights.get("found")?.size === %d`, marked))
	}
	b.click("input[name=find]", "")
	b.write("needle")
	b.sees("#found", "In 3 turns")
	b.press(input.Enter)
	isAt("Turn 5", 2)
	b.press(input.Enter)
	isAt("Turn 6", 1)
	b.eval(`document.querySelector("[data-earlier]").click()`)
	isAt("Turn 6", 2)
	b.press(input.Enter)
	isAt("Turn 70", 1)
}

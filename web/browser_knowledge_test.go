package web_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"

	"cce/engine/demo"
	"cce/engine/hook"
	"cce/engine/knowledge"
	"cce/engine/model/modeltest"
	"cce/engine/source/protocol"
)

// callTool makes an MCP call over HTTP.
func (s *site) callTool(name, arguments string, headers ...string) answer {
	s.t.Helper()
	return s.send(http.MethodPost, "/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"`+name+`","arguments":`+arguments+`}}`,
		append([]string{"Accept", "application/json, text/event-stream"}, headers...)...)
}

func TestMCPIsBehindTheGuards(t *testing.T) {
	t.Parallel()
	s, status := newSite(t), `{"action":"status"}`
	s.callTool("ck3_journal", status).is(t, http.StatusOK, "JRN-ACC-S-001")
	s.callTool("ck3_journal", status, "Authorization", "").is(t, http.StatusUnauthorized, "JRN-WEB-D-001")
	s.callTool("ck3_journal", status, "Host", "example.invalid").is(t, http.StatusForbidden, "JRN-WEB-D-002")
	s.callTool("ck3_journal", status, "Origin", "https://example.invalid").is(t, http.StatusForbidden, "JRN-WEB-D-002")
}

func TestBrowserGoesFromATurnToAPinnedCardThatComesBack(t *testing.T) {
	t.Parallel()
	chat := refundChat()
	chat.Sources = filepath.ToSlash(t.TempDir())
	folder := filepath.Join(chat.Sources, chat.Project)
	must(t, os.Mkdir(folder, 0o700))
	s := newSite(t, chat)
	b := s.open("/sessions/refunds")
	b.click("button", "Card")
	b.sees(".sheet", "The queue is polled once a minute.")
	b.click("a", "Edit")
	b.click("textarea", "")
	b.write("Poll **faster** <private>hunter2</private>")
	b.sees("#preview strong", "faster")
	b.click("button", "Save card")
	b.sees(".sheet", "Poll faster [REDACTED]")
	b.click("button", "Pin")
	b.sees(".chip", "pinned")
	b.click("aside a", "Refund questions")
	b.sees(".prompt", "Why are refunds slow?")

	b.visit("/knowledge/context")
	b.click("label", "copilot-instructions.md")
	b.click("textarea[name=goals]", "")
	b.write("Refund within a second")
	b.click("button", "Save context")
	b.sees("#briefing", "Refund within a second")

	b.visit("/search?q=faster")
	b.sees(".card mark", "faster")
	s.callTool("ck3_ctx", `{"action":"search","params":{"query":"faster"}}`).is(t, http.StatusOK, `"title":"Why are refunds slow?"`)
	var told strings.Builder
	must(t, hook.Run(t.Context(), hook.Call{
		Home: s.engine.Home.Config.Home, Protocol: protocol.Of(""), Event: "SessionStart", Dir: folder,
		Stdin: strings.NewReader("{}"), Stdout: &told,
	}))
	block, err := os.ReadFile(filepath.Join(folder, ".github", "copilot-instructions.md"))
	must(t, err)
	for where, text := range map[string]string{"the hook": told.String(), "the block": string(block)} {
		if !strings.Contains(text, "Why are refunds slow?") || !strings.Contains(text, "Poll **faster** [REDACTED]") {
			t.Errorf("%s lacks the card: %s", where, text)
		}
	}

	b.visit("/knowledge/cards/last/edit")
	_, err = s.knowledge.Cards.Edit(t.Context(), "last", knowledge.CardChange{Content: new("Changed elsewhere")})
	must(t, err)
	b.click("textarea", "")
	b.write("Typed meanwhile")
	b.click("button", "Save card")
	b.sees("#toasts .failed", "changed after you opened it")
	b.until(`document.querySelector("textarea").value === "Typed meanwhile"`)
	b.expectComplaints("409")

	b.click("a", "Cancel")
	b.sees(".sheet", "Changed elsewhere")
	if asked := b.takeComplaints(); len(asked) != 1 || !strings.HasPrefix(asked[0], "dialog") {
		t.Errorf("leaving an unsaved text raised %q, want one dialog", asked)
	}
	b.click("aside a", "refused edit")
	b.click("button", "Use this text")
	b.sees("aside", "earlier version")
	b.sees(".sheet", "Typed meanwhile")
}

func TestBrowserFitsLongNamesOnAPhone(t *testing.T) {
	t.Parallel()
	chat := refundChat()
	chat.Project, chat.Title = strings.Repeat("wide_", 20), strings.Repeat("Wide ", 30)
	chat.Turns[0].Prompt += " *tag: keep*"
	b := newSite(t, chat).open("/")
	b.resize(390)
	for _, path := range []string{"/", "/sessions", "/ask", "/usage", "/knowledge/queue", "/knowledge/sessions", "/knowledge/context", "/knowledge/new"} {
		if b.visit(path); b.eval(`document.documentElement.scrollWidth > innerWidth`) == "true" {
			t.Errorf("%s scrolls sideways", path)
		}
	}
}

func TestBrowserReviewsWhatIsProposed(t *testing.T) {
	t.Parallel()
	b := newDemoSite(t).open("/knowledge/suggestions")
	b.until(`[...document.querySelectorAll(".tabs a")].map((a) => a.textContent.trim()).join() === "Cards,Suggestions,Projects"`)
	b.sees("aside", "A model would also")
	b.click(".card button", "Reject")
	b.lacks("h3", "Does anything else read")
	b.click(".card a", "Edit")
	b.click("input[name=title]", "")
	b.submit("Average field length")
	b.sees("h1", "Suggestions")
	b.sees("#learnings .card", "Run psql billing")
	b.click("#learnings button", "Keep")
	b.lacks("#learnings", "Always make a migration")
	b.click("aside a", "Decision")
	b.until(`location.pathname === "/search"`)

	b.visit("/knowledge")
	b.sees("h2", "Average field length")
	b.click("main a", "Learnings")
	b.sees(".card", "Always make a migration safe to run twice.")
	b.click(".tabs a", "Projects")
	b.click(".listed", "billing")
	b.sees("#briefing", "Always make a migration safe to run twice.")
	b.click("summary", "Move one of")
	b.click(".listed summary", "Move")
	b.eval(`document.querySelector(".pop[open] select").selectedIndex = 2`)
	b.click("button", "Put it there")
	b.sees("#toasts", "Set the project")
}

func TestBrowserLeavesATitleItsRoom(t *testing.T) {
	t.Parallel()
	s, long := newSite(t, refundChat()), strings.Repeat("wide-", 8)
	s.api("/cards", `{"title":"Retry rules","pinned":true,"folder":"`+long+`","tags":["a`+long+`","b`+long+`","c`+long+`","d`+long+`"]}`)
	b := s.open("/knowledge")
	for _, width := range []int{1440, 800, 390} {
		b.resize(width)
		b.until(`document.querySelector(".card h2").clientWidth > 150 && document.documentElement.scrollWidth <= innerWidth`)
	}
}

func TestEarlierAddressesOfKnowledgeLeadToItsTabs(t *testing.T) {
	t.Parallel()
	s := newSite(t, refundChat())
	for path, heading := range map[string]string{
		"queue": "Suggestions", "intelligence": "Suggestions", "workbench": "Learnings", "sessions": "Projects", "context": "billing", "settings": "Settings",
	} {
		s.get("/knowledge/"+path).is(t, http.StatusOK, ">"+heading+"</h1>")
	}
}

func TestWhatFailedCanBeRetried(t *testing.T) {
	t.Parallel()
	refusal := modeltest.Step{Status: http.StatusBadRequest}
	server := modeltest.Start(t, refusal, modeltest.Step{Text: "Fine."}, refusal, modeltest.Step{Text: "It is about a queue."})
	s := newSiteWith(t, server.Env(), refundChat())
	s.send(http.MethodPost, "/api/v1/ask", `{"question":"First"}`)
	s.api("/ask", `{"question":"Second","session":"last"}`)
	s.get("/ask?session=last").is(t, http.StatusOK, `value="First"`, ">Retry<")

	s.api("/tasks", `{"kind":"explain","from":["refunds/1"]}`)
	s.knowledge.Tasks.Finish(t.Context())
	s.formIn(s.get("/knowledge/suggestions"), ">Retry<").send().is(t, http.StatusSeeOther)
	s.knowledge.Tasks.Finish(t.Context())
	s.get("/knowledge/suggestions").is(t, http.StatusOK, "It is about a queue.")
}

func TestBrowserAsks(t *testing.T) {
	t.Parallel()
	call := func(name, arguments string) modeltest.Step {
		return modeltest.Step{Calls: []modeltest.Call{{Name: name, Arguments: arguments}}}
	}
	server := modeltest.Start(t, call("ck3_journal", `{"action":"search","params":{"query":"refunds"}}`), modeltest.Step{Text: "It is **polled**. " + markup},
		call("ck3_save_card", `{"title":"Polling","content":"Once a minute."}`), modeltest.Step{Text: "Saved, and", Hang: true},
		modeltest.Step{Status: http.StatusUnauthorized}, modeltest.Step{Text: "It is about a queue."})
	s := newSiteWith(t, server.Env(), refundChat(), demo.Chat{ID: "other", Project: "blog", Turns: []demo.Turn{said("Hello", "Hi")}})
	b := s.open("/ask")
	b.submit("Why were refunds slow?")
	b.sees(".answer strong", "polled")
	b.sees(".cited a", "Refund questions")
	b.inert()

	b.click("textarea", "")
	b.submit("Keep that")
	b.sees(".pending", "Once a minute.")
	s.get("/api/v1/cards").is(t, http.StatusOK, `"total":0`)
	b.click("button", "Allow")
	b.sees(".answer", "Saved, and")
	b.click("button", "Cancel")
	b.sees(".answer", "Cancelled.")
	s.get("/api/v1/cards").is(t, http.StatusOK, `"title":"Polling"`)

	b.click("textarea", "")
	b.write("Once more")
	b.press(input.Enter)
	b.sees(".notice.error", "Check the key")
	b.lacks("body", modeltest.Key)
	b.click("a", "Open in the reader")
	b.click(".answer a.chip", "source")
	b.sees("h1", "Refund questions")
	b.click("button", "Explain")
	b.sees("#tasks", "It is about a queue.")
	b.click("button", "Save as a card")
	b.sees(".sheet", "It is about a queue.")
}

func TestAskWithNoModelExplainsAndSearches(t *testing.T) {
	t.Parallel()
	newSite(t, refundChat()).get("/ask?q=Why+were+the+refunds+slow%3F").is(t, http.StatusOK, "No model is set", "CCE_MODEL_URL", "<mark>refunds</mark>")
}

func TestTheKeyIsOnNoPageAndSurvivesASave(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	key := func() string { settings, err := s.engine.Home.Settings(); must(t, err); return settings.Model.Key }
	s.send(http.MethodPost, "/api/v1/settings", `{"model":{"url":"http://127.0.0.1:1/v1","key":"`+modeltest.Key+`"}}`).is(t, http.StatusOK)
	for _, path := range []string{"/settings", "/knowledge/settings", "/api/v1/status", "/sources/checks"} {
		if got := s.get(path); got.status != http.StatusOK || strings.Contains(got.body, modeltest.Key) {
			t.Errorf("%s gave %d, or shows the key", path, got.status)
		}
	}
	s.send(http.MethodPost, "/settings", "model.key=&model.name=small").is(t, http.StatusSeeOther)
	kept := key()
	s.send(http.MethodPost, "/settings", "model.key=&forget_key=on").is(t, http.StatusSeeOther)
	if kept != modeltest.Key || key() != "" {
		t.Errorf("a blank field left %q, and removing it %q", kept, key())
	}
}

func TestTheDemoReachesNoFileOrModel(t *testing.T) {
	t.Parallel()
	s := newDemoSite(t)
	for path, body := range map[string]string{
		"/settings": `{"model":{"url":"http://127.0.0.1:1"}}`, "/context": `{"project":"billing","sync_cards":true}`, "/setup": `{"yes":true}`, "/doctor": `{}`,
	} {
		s.send(http.MethodPost, "/api/v1"+path, body).is(t, http.StatusForbidden, "the demo")
	}
	s.send(http.MethodPost, "/api/v1/cards", `{"title":"x","project":"`+filepath.ToSlash(t.TempDir())+`"}`).is(t, http.StatusNotFound)
}
